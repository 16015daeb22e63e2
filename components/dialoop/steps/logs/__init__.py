"""The jobs of learning from chat exports."""
