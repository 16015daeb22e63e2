"""Encoders and redaction."""
