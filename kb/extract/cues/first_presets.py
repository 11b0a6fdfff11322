"""Presets as extractor version 1 stored them: whole, the bundled part with the user's."""

import zlib
from typing import Any

# A user's items stood first in each list. This many bundled ones followed.
_BUNDLED_ITEMS = {
    "paper": {"cues": 53, "false_friends": 0, "phrases": 0, "stop_words": 0},
    "standard": {"cues": 43, "false_friends": 28, "phrases": 0, "stop_words": 108},
    "broad": {"cues": 51, "false_friends": 28, "phrases": 0, "stop_words": 108},
}
_BUNDLED_VALUES = {
    "paper": {"paper_rules": True, "slot_words": 10, "jargon": False},
    "standard": {"paper_rules": False, "slot_words": 14, "jargon": True},
    "broad": {"paper_rules": False, "slot_words": 25, "jargon": False},
}
# The CRC-32 of each bundled list under [words], joined by spaces.
_BUNDLED_LISTS = {
    *(1306555819, 3256662222, 2232369433, 1160827820, 1224067961, 3542664688, 4275087979),
    *(1591818625, 1278280006, 3519380769, 3046334839, 4066686779, 4008430341, 3562796774),
}


def users_part(stored: dict[str, Any]) -> dict[str, Any]:
    """What the user's file added to the bundled preset."""
    name, stored = stored["name"], stored | {"paper_rules": stored["literal"]}
    own = {key: stored[key][: len(stored[key]) - n] for key, n in _BUNDLED_ITEMS[name].items()}
    own["aliases"] = {a: e for a, e in stored["aliases"].items() if (a, e) != ("datum", "data")}
    own["words"] = {
        list_name: words
        for list_name, words in stored["words"].items()
        if zlib.crc32(" ".join(words).encode()) not in _BUNDLED_LISTS
    }
    changed = {key: stored[key] for key, was in _BUNDLED_VALUES[name].items() if stored[key] != was}
    return {key: value for key, value in own.items() if value} | changed
