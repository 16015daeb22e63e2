# One release is one dialoop project.
project:
  # The text of dialoop.yaml: --set-file project.settings=DIR/dialoop.yaml. Secrets do not belong in it.
  settings: |
    task: ecommerce
  # Other files of the project folder, by name: --set-file 'project.files.catalogue\.yaml=DIR/catalogue.yaml'.
  files: {}

# The images built from images/, as REGISTRY/NAME:TAG.
images:
  registry: ""
  jobs: dialoop-jobs
  serving: dialoop-serving
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# These replace the stores section of dialoop.yaml.
stores:
  s3:
    # s3://bucket/prefix
    url: ""
    # Only for a service other than AWS.
    endpoint: ""
    region: us-east-1
  mlflow:
    # The tracking server's address.
    url: ""
  redis:
    # An address without a password, or else a Secret whose key "url" holds one with.
    # Redis needs one primary, appendonly yes, appendfsync always and maxmemory-policy noeviction.
    url: ""
    urlSecret: ""

# Small, single-replica stores for a trial. Each is started only if its address above is empty.
trial:
  # If false, an empty address is an error.
  enabled: true
  # The cluster's default if empty.
  storageClass: ""
  redis:
    image: docker.io/library/redis:7.4
    storage: 1Gi
    resources: {requests: {cpu: 25m, memory: 64Mi}, limits: {memory: 1Gi}}
  s3:
    # Versions 4.12 to 4.20 keep a core busy while idle.
    image: docker.io/chrislusf/seaweedfs:4.09
    storage: 20Gi
    resources: {requests: {cpu: 25m, memory: 256Mi}, limits: {memory: 2Gi}}
  # MLflow's database.
  postgres:
    image: docker.io/library/postgres:15
    storage: 2Gi
    resources: {requests: {cpu: 25m, memory: 128Mi}, limits: {memory: 1Gi}}
  # Runs from the jobs image, and keeps the models' files.
  mlflow:
    storage: 10Gi
    resources: {requests: {cpu: 25m, memory: 512Mi}, limits: {memory: 2Gi}}

api:
  # A Secret with the keys DIALOOP_API_TOKEN and DIALOOP_JOURNAL_KEY. If empty, both are generated once and kept.
  # Tools that render without a cluster (helm template, Argo CD) would generate new ones each time: set this for them.
  existingSecret: ""

serving:
  # Used only without autoscaling.
  replicas: 2
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 10
    cpuPercent: 70
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  # A server is one process and uses one core.
  resources: {requests: {cpu: "1", memory: 1536Mi}, limits: {memory: 3Gi}}
  # The size of /tmp, which holds the loaded bundles.
  scratch: 4Gi
  # How long a stopping pod keeps answering while it is taken out of the Service.
  drainSeconds: 5
  # How long a pod may take to load its model.
  startupSeconds: 300
  # Secrets whose keys become variables: MLFLOW_TRACKING_TOKEN, DIALOOP_BOT_TOKEN, ...
  secrets: []
  # Variables, as name: value.
  env: {}
  serviceAccountAnnotations: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # The Secret with the host's certificate. Without TLS the API token travels in the clear.
  tlsSecret: ""
  annotations: {}

# Job pods take no connections, and trial stores only those of this release's pods.
networkPolicy:
  enabled: true
  # Who may reach the HTTP API, as NetworkPolicy peers. Anyone who has the token, if empty.
  clients: []

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# The pods that Airflow launches. Their CPU, memory and GPUs are under platform in dialoop.yaml.
jobs:
  # Secrets whose keys become variables: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, MLFLOW_TRACKING_TOKEN, ...
  secrets: []
  env: {}
  # For a cloud identity in place of keys.
  serviceAccountAnnotations: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  # Service accounts that may run pods in this namespace, as {name, namespace}; this namespace if none is given.
  launchers:
    - name: dialoop-airflow

# An idle pod like a job's, for dialoop status, approve, rollback and forget through kubectl exec.
console:
  enabled: true
  resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 3Gi}}
