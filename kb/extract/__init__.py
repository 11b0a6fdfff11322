"""Documents in, statements out. docs/architecture.md follows one sentence through the steps."""
