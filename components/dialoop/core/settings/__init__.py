"""The typed form of dialoop.yaml, a module for each group of sections."""
