# Loads dialoop's DAGs into Airflow's official chart (1.21 or later), in the namespace of a dialoop release named dialoop:
#   helm install airflow airflow --repo https://airflow.apache.org --values helm/airflow-values.yaml \
#     --set images.airflow.repository=REGISTRY/dialoop-airflow
airflowVersion: 3.4.1 # as in uv.lock
images:
  airflow:
    repository: dialoop-airflow
    tag: 0.1.0

# A task only starts a pod and follows its log, so the scheduler can run them all.
executor: LocalExecutor
# dialoop's chart grants this account the little that it needs (jobs.launchers).
allowPodLaunching: false
scheduler:
  serviceAccount:
    name: dialoop-airflow

# For each further project, mount its ConfigMap and add the folder to DIALOOP_PROJECTS.
volumes:
  - name: dialoop-project
    configMap:
      name: dialoop-project
volumeMounts:
  - name: dialoop-project
    mountPath: /projects/dialoop
    readOnly: true
env:
  - name: DIALOOP_PROJECTS
    value: /projects/dialoop
  - name: DIALOOP__PLATFORM__POD_TEMPLATE
    value: pod-template.yaml

# The chart's default, the FAB provider, is not in the image. This one prints each user's password in the API server's log.
config:
  core:
    auth_manager: airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager
    simple_auth_manager_users: admin:admin # name:role
createUserJob:
  enabled: false

# The image has no StatsD client.
statsd:
  enabled: false

# As a hook it would wait for the pods, which wait for it.
migrateDatabaseJob:
  useHelmHooks: false
