"""The networks used at inference."""
