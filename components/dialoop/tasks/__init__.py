"""Each task's schema, tracker, menu and rules."""
