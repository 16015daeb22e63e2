# What a pipeline step runs in. From the repository's root:
#   docker build -f images/jobs.Dockerfile -t dialoop-jobs [--build-arg DEVICE=cuda] .
ARG BASE=python:3.11-slim

# Empty, unless --build-context wheels=FOLDER supplies a CPU build of torch.
FROM ${BASE} AS empty
WORKDIR /empty
FROM scratch AS wheels
COPY --from=empty /empty /

# Copies nothing, or buildah would not reuse a layer that mounts it.
FROM ${BASE} AS uv
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --quiet --no-cache-dir uv==0.14.0

FROM uv AS builder
COPY images/install.sh /opt/
WORKDIR /source

FROM builder AS requirements
ARG DEVICE=cpu
COPY pyproject.toml uv.lock ./
RUN /opt/install.sh requirements "${DEVICE}" --no-default-groups --extra postgres

# uv is only mounted, so that the last stage can go on from this one without copying gigabytes.
FROM ${BASE} AS libraries
COPY --from=requirements /requirements /requirements
COPY images/install.sh /opt/
RUN --mount=from=uv,source=/opt/uv,target=/opt/uv --mount=type=cache,target=/root/.cache/uv \
    --mount=from=wheels,target=/wheels /opt/install.sh libraries

FROM builder AS code
COPY pyproject.toml README.md ./
COPY components components
RUN --mount=type=cache,target=/root/.cache/uv /opt/install.sh code

FROM libraries
RUN useradd --uid 10001 --home-dir /tmp --no-create-home dialoop
# Pods download nothing, so every model that a project's settings name is fetched here.
ARG MODELS="sentence-transformers/all-MiniLM-L6-v2 distilbert/distilgpt2"
ENV PATH=/opt/venv/bin:${PATH} HF_HUB_CACHE=/opt/models DO_NOT_TRACK=1
COPY images/fetch_models.py /opt/
RUN python /opt/fetch_models.py ${MODELS} && chmod -R a+rX /opt/models
COPY --from=code /code /opt/venv
ENV HOME=/tmp PYTHONUNBUFFERED=1 HF_HUB_OFFLINE=1
USER 10001
WORKDIR /tmp
CMD ["dialoop", "--help"]
