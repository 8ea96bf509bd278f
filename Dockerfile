FROM ghcr.io/astral-sh/uv:0.13.15 AS uv

FROM docker.io/library/python:3.11-slim AS base
# The base image drops the standard library's bytecode, and a read-only container could not cache it.
RUN python -m compileall -q -x '/(site-packages|tests?)/' "$(python -c 'import os; print(os.path.dirname(os.__file__))')"

FROM base AS build
COPY --from=uv /uv /usr/local/bin/uv
ENV UV_PROJECT_ENVIRONMENT=/app UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON=python UV_PYTHON_DOWNLOADS=never
WORKDIR /src
# The dependencies first, so that a change of the code reuses their layer.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM base
COPY --from=build /app /app
# The folder is for the embedded store's volume, and the link is where the Go API's image has its program.
RUN install -d -o 65532 -g 65532 /data && ln -s /app/bin/lieutenant-api /usr/local/bin/
# With a read-only root file system, /dev/shm is the only place for gunicorn's heartbeat file.
ENV PATH=/app/bin:$PATH SHIM_HOST=:: SHIM_DATA_DIR=/data TMPDIR=/dev/shm
# These make glibc keep one pool of freed memory for all threads, and give large blocks back at once.
ENV MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=262144
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
EXPOSE 8080
# Flags go to the API, as in the Go API's image. Any other first argument is the program to run.
ENTRYPOINT ["/bin/sh", "-c", "case ${1--} in -*) exec lieutenant-api \"$@\";; *) exec \"$@\";; esac", "entrypoint"]
CMD ["lieutenant-api"]
