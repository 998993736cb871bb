"""Small projects that the tests of runtimes and containers share."""

import json
from pathlib import Path

EVERY_BUILTIN = Path(__file__).parent / "every-builtin"
POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: nginx
    envFrom:
    - configMapRef: {name: settings}
"""


def declared(spec, annotation="config.kubernetes.io/function"):
    """The config of a third-party function. Its annotation is on line 6."""
    metadata = f"metadata:\n  name: edit\n  annotations:\n    {annotation}: {json.dumps(spec)}\n"
    return f"apiVersion: example.com/v1\nkind: Edit\n{metadata}"


def using(field, config, more=""):
    """A project with a Pod, and this config under `generators`, `transformers` or `validators`."""
    kustomization = f"resources: [pod.yaml]\n{field}: [fn.yaml]\n{more}"
    return {"kustomization.yaml": kustomization, "pod.yaml": POD, "fn.yaml": config}
