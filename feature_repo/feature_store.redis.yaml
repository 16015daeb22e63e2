# The same on the Redis that the servers use: feast --feature-store-yaml feature_store.redis.yaml apply
project: ${FEAST_PROJECT} # the `name` in dialoop.yaml, with _ for -
provider: local
registry: data/registry.db
offline_store:
  type: duckdb
online_store:
  type: redis
  connection_string: ${FEAST_REDIS} # HOST:6379,db=0,password=PASSWORD
  key_ttl_seconds: 86400
entity_key_serialization_version: 3
