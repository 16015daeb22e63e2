"""Simulated users of slot-filling tasks."""
