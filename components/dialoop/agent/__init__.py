"""Tracker, policy and wording as one object, and the bundle that stores it."""
