"""The task of learning from chat exports: catalogue, tracker and rules."""
