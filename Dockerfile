# docker build --build-arg FUNCTION=namespace .    one function
# docker build .                                   the whole krm command
# docs/containers.md explains offline builds, and how helm gets in.
ARG BASE_IMAGE=python:3.12-slim

FROM ${BASE_IMAGE} AS build
# A pattern in brackets matches only what was fetched beforehand, and COPY needs one source that exists.
COPY pyproject.toml wheel[s] /wheels/
COPY pyproject.toml README.md /source/
COPY krm /source/krm
COPY functions /source/functions
COPY docs/diagnostics /source/docs/diagnostics
COPY scripts/function_imports.py scripts/split_layers.py .tool[s] /tools/
RUN if ls /wheels/*.whl >/dev/null 2>&1; then export PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels; fi \
    && python3 -m venv /opt/krm \
    && /opt/krm/bin/pip install --quiet --no-cache-dir --compile /source \
    && /opt/krm/bin/pip uninstall --quiet --yes pip setuptools \
    && if [ -f /tools/helm ]; then cp /tools/helm /opt/krm/bin/; fi \
    && /opt/krm/bin/python /tools/split_layers.py /layers \
    && if [ -d /tools/debs/shared ]; then cp -r /tools/debs/shared /layers/shared/library-debs; fi \
    && if [ -d /tools/debs/krm ]; then cp -r /tools/debs/krm /layers/krm/own/git-debs; fi

FROM ${BASE_IMAGE} AS function
COPY --from=build /layers/shared /opt/krm
# Slim images ship no bytecode, and a read-only container would compile what it imports on every start.
RUN if [ -d /opt/krm/library-debs ]; then dpkg --install /opt/krm/library-debs/*.deb; fi \
    && PYTHONDONTWRITEBYTECODE= /opt/krm/bin/python /opt/krm/import_all.py
ENV PATH=/opt/krm/bin:$PATH
WORKDIR /source
ENTRYPOINT ["/bin/sh", "-c", "exec krm ${KRM_FUNCTION:+fn $KRM_FUNCTION} \"$@\"", "krm"]
ARG FUNCTION=
COPY --from=build /layers/${FUNCTION:-krm}/large /opt/krm
COPY --from=build /layers/${FUNCTION:-krm}/own /opt/krm
# Podman 4.3 takes the lines below from its cache, whatever FUNCTION is, unless a RUN comes before them.
RUN PYTHONDONTWRITEBYTECODE= python3 /opt/krm/import_all.py \
    && if [ "$FUNCTION" = helm-chart ]; then helm version; fi \
    && if [ -z "$FUNCTION" ]; then \
        python3 -m compileall -q -x '/(test|tests|site-packages|idlelib)/' \
            "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
        && export DEBIAN_FRONTEND=noninteractive \
        && if [ -d /opt/krm/git-debs ]; then dpkg --install /opt/krm/git-debs/*.deb; \
        elif ! command -v git; then \
            apt-get update && apt-get install --yes --no-install-recommends git ca-certificates \
            && rm -rf /var/lib/apt/lists/*; \
        fi; \
    fi
ENV KRM_FUNCTION=${FUNCTION}
LABEL org.opencontainers.image.title=${FUNCTION:-krm}
USER nobody

# docker build --target krm-fn .    any function, chosen by the kind of its config
FROM function AS krm-fn
ENTRYPOINT ["krm-fn"]
LABEL org.opencontainers.image.title=krm-fn

# The same image as `function`, under the name of an earlier target.
FROM function AS helm
