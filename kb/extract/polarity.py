"""What a statement says of its link. Queries import this, so it imports nothing."""

POLARITIES = ("asserted", "denied", "prevented")
ASSERTED, DENIED, PREVENTED = range(3)
