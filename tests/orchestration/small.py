"""The settings of the smallest project whose candidate passes its gate."""

SMALL = {
    "task": "ecommerce",
    "data": {"dialogues": 300},
    "training": {"rounds": 1, "seeds": 2, "turns": 50_000},
    "evaluation": {"dialogues": 500},
    "understanding": {"enabled": False},
    "platform": {"launcher": "local", "retries": 1, "retry_seconds": 0},
}
