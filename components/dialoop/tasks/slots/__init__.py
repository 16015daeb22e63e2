"""Slot filling: one engine, driven by a schema and a database."""
