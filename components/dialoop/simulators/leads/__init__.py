"""Made-up local businesses whose customers chat in text, and whose true conversion rates are known."""
