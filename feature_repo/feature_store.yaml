# For looking at a run's training states with the stock Feast command line. See docs/http-api.md.
project: dialoop
provider: local
registry: data/registry.db
offline_store:
  type: duckdb
online_store:
  type: sqlite
  path: data/online.db
entity_key_serialization_version: 3
