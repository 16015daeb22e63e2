"""The jobs of slot-filling tasks."""
