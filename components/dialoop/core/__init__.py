"""Records, protocols, configuration and errors."""
