# The end-to-end test's project: as small as it can be while its model still passes the gate.
task: ecommerce
name: shop
data:
  dialogues: 500
discovery:
  nodes: 64
training:
  rounds: 1
  turns: 600000 # three checkpoints, so that a pod can be killed between two
  seeds: 2
evaluation:
  dialogues: 500
understanding:
  enabled: false
  dialogues: 300
serving:
  poll_seconds: 2
platform:
  retry_seconds: 5
  experiment_schedule: "@yearly"
  resources:
    all: {cpus: 1}
