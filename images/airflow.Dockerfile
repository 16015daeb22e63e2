# Airflow with dialoop's DAGs. It launches pods and trains nothing itself. From the repository's root:
#   docker build -f images/airflow.Dockerfile -t dialoop-airflow .
ARG BASE=python:3.11-slim

# Copies nothing, or buildah would not reuse a layer that mounts it.
FROM ${BASE} AS uv
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --quiet --no-cache-dir uv==0.14.0

FROM uv AS builder
COPY images/install.sh /opt/
WORKDIR /source

FROM builder AS requirements
COPY pyproject.toml uv.lock ./
RUN /opt/install.sh requirements cpu --only-group airflow-image

# uv is only mounted, so that the last stage can go on from this one without copying gigabytes.
FROM ${BASE} AS libraries
COPY --from=requirements /requirements /requirements
COPY images/install.sh /opt/
RUN --mount=from=uv,source=/opt/uv,target=/opt/uv --mount=type=cache,target=/root/.cache/uv \
    /opt/install.sh libraries

FROM builder AS code
COPY pyproject.toml README.md ./
COPY components components
RUN --mount=type=cache,target=/root/.cache/uv /opt/install.sh code

FROM libraries
# The user, the home folder, /entrypoint and /clean-logs are those that Airflow's Helm chart expects of an image.
RUN useradd --uid 50000 --gid 0 --home-dir /opt/airflow --no-create-home airflow \
    && install -d -o airflow -g 0 -m 775 /opt/airflow \
    && ln -s /usr/bin/env /entrypoint
COPY images/clean-logs.sh /clean-logs
COPY --from=code /code /opt/venv
COPY dags /opt/airflow/dags
ENV PATH=/opt/venv/bin:${PATH} AIRFLOW_HOME=/opt/airflow AIRFLOW__CORE__LOAD_EXAMPLES=False PYTHONUNBUFFERED=1 \
    DO_NOT_TRACK=1 SCARF_ANALYTICS=false
USER 50000
WORKDIR /opt/airflow
CMD ["airflow", "standalone"]
