"""Readers of corpora and chat exports."""
