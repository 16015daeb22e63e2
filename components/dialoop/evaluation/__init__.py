"""Statistics, off-policy estimates and the gate."""
