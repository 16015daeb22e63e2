#!/bin/bash
# Airflow's Helm chart runs /clean-logs beside each component, to drop old task logs.
trap exit TERM INT
while true; do
    find "$AIRFLOW_HOME/logs" -name lost+found -prune -o -name '*.log' -mtime "+${AIRFLOW__LOG_RETENTION_DAYS:-15}" \
        -exec rm -f {} +
    sleep 900 &
    wait
done
