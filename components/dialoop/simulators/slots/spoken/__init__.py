"""Simulated users who speak and hear words."""
