"""Simulated buyers who speak text, fixed sellers to compare with, and a referee."""
