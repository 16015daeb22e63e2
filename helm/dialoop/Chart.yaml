apiVersion: v2
name: dialoop
description: Serves a dialoop project, and prepares its namespace for the pods that Airflow launches to train it.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [dialogue, mlops, reinforcement-learning]
