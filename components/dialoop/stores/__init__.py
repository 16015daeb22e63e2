"""Feast, MLflow and the turn journal."""
