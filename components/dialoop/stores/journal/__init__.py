"""The turn journal: every served turn and outcome, committed before it is acknowledged."""
