# The HTTP service, without the libraries that only training and orchestration use. From the repository's root:
#   docker build -f images/serving.Dockerfile -t dialoop-serving .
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
COPY pyproject.toml uv.lock ./
RUN /opt/install.sh requirements cpu --only-group serving-image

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
COPY --from=code /code /opt/venv
# A bundle carries its own encoder, so the server never asks a model hub.
ENV PATH=/opt/venv/bin:${PATH} HOME=/tmp PYTHONUNBUFFERED=1 HF_HUB_OFFLINE=1 DO_NOT_TRACK=1 OMP_NUM_THREADS=1
USER 10001
WORKDIR /tmp
EXPOSE 8000
CMD ["dialoop", "serve", "/project", "--host", "0.0.0.0", "--port", "8000"]
