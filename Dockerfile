# docker build --build-arg FUNCTION=namespace .    one function
# docker build .                                   the whole krm command
# docs/containers.md explains offline builds and the target `helm`.
ARG BASE_IMAGE=python:3.12-slim

FROM ${BASE_IMAGE} AS build
# The pattern matches nothing unless wheels were fetched beforehand, and COPY needs one source that exists.
COPY pyproject.toml wheel[s] /wheels/
COPY pyproject.toml README.md /source/
COPY krm /source/krm
COPY functions /source/functions
RUN if ls /wheels/*.whl >/dev/null 2>&1; then export PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels; fi \
    && python3 -m venv /opt/krm \
    && /opt/krm/bin/pip install --quiet --no-cache-dir --compile /source \
    && /opt/krm/bin/pip uninstall --quiet --yes pip setuptools

FROM ${BASE_IMAGE} AS function
# Slim images ship no bytecode, and a read-only container would compile what it imports on every start.
RUN python3 -m compileall -q -x '/(test|tests|site-packages|idlelib)/' \
    "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/krm /opt/krm
ENV PATH=/opt/krm/bin:/opt/helm:$PATH
WORKDIR /source
USER nobody
ENTRYPOINT ["/bin/sh", "-c", "exec krm ${KRM_FUNCTION:+fn $KRM_FUNCTION} \"$@\"", "krm"]
# The images differ in this variable alone, so they share every layer.
ARG FUNCTION=
ENV KRM_FUNCTION=${FUNCTION}

FROM function AS helm
COPY README.md .tools/hel[m] /opt/helm/
# The classic builder runs this stage for the default target too, where helm is not needed.
RUN [ "$KRM_FUNCTION" != helm-chart ] || helm version

FROM function
