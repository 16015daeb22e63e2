"""The dialogue graph, skills and action mining."""
