"""Readers of the chat exports that people have: tables with a row a message, and JSON transcripts."""
