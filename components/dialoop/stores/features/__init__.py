"""Dialogue state in Feast: one set of definitions, read online by the server and offline by training."""
