"""The steps of the bargain task."""
