"""The jobs of `dialoop compare`."""
