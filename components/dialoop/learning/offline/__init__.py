"""Learning from fixed logs: Q-learners, and models of the agents and the customers."""
