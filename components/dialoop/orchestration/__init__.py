"""Airflow DAGs, built from the step declarations. Needs the `airflow` extra, and loads no library of the jobs'."""
