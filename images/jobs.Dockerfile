# What a pipeline step runs in. From the repository's root:
#   docker build -f images/jobs.Dockerfile -t dialoop-jobs [--build-arg DEVICE=cuda] .
ARG BASE=python:3.11-slim

# Empty, unless --build-context wheels=FOLDER supplies a CPU build of torch.
FROM ${BASE} AS empty
WORKDIR /empty
FROM scratch AS wheels
COPY --from=empty /empty /

FROM ${BASE} AS builder
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --quiet --no-cache-dir uv==0.14.0
ENV PATH=/opt/uv/bin:${PATH}
COPY images/install.sh /usr/local/bin/
WORKDIR /source

FROM builder AS requirements
ARG DEVICE=cpu
COPY pyproject.toml uv.lock ./
RUN install.sh requirements "${DEVICE}" --no-default-groups --extra postgres

FROM builder AS libraries
COPY --from=requirements /requirements /requirements
RUN --mount=type=cache,target=/root/.cache/uv --mount=from=wheels,target=/wheels install.sh libraries

FROM builder AS code
COPY pyproject.toml README.md ./
COPY components components
RUN --mount=type=cache,target=/root/.cache/uv install.sh code

# Pods download nothing, so every model that a project's settings name is fetched here.
FROM libraries AS models
ARG MODELS=sentence-transformers/all-MiniLM-L6-v2
COPY images/fetch_models.py ./
RUN HF_HUB_CACHE=/opt/models HF_HUB_DISABLE_TELEMETRY=1 /opt/venv/bin/python fetch_models.py ${MODELS}

FROM ${BASE}
RUN useradd --uid 10001 --home-dir /tmp --no-create-home dialoop
COPY --from=libraries /opt/venv /opt/venv
COPY --from=models /opt/models /opt/models
COPY --from=code /code /opt/venv
ENV PATH=/opt/venv/bin:${PATH} HOME=/tmp PYTHONUNBUFFERED=1 HF_HUB_CACHE=/opt/models HF_HUB_OFFLINE=1 DO_NOT_TRACK=1
USER 10001
WORKDIR /tmp
CMD ["dialoop", "--help"]
