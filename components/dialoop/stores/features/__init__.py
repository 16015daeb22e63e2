"""Dialogue state in Feast: one set of definitions, read online by the server and offline by training."""

# Imported first, Feast would switch this library to keeping every metric in files, for its own multi-process server.
import prometheus_client  # noqa: F401
