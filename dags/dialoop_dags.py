"""Airflow DAGs for each dialoop project in DIALOOP_PROJECTS: training, promotion and live tests."""

from dialoop.orchestration.projects import configured_dags

globals().update(configured_dags())
