# The function as an image, for kpt and kustomize. `make images` in krm's repository builds the base.
#   docker build --tag localhost/krm/default-memory:1.0.0 .
ARG KRM_IMAGE=localhost/krm/krm:0.1.0
FROM ${KRM_IMAGE}
COPY default_memory.py /function/
ENTRYPOINT ["python3", "/function/default_memory.py"]
