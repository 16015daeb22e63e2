"""Step declarations, the artifact store and the local runner."""
