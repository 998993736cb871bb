"""A healthy base, and what the tests of validation do to it."""

import re

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: app:1
        imagePullPolicy: Always
        envFrom:
        - configMapRef: {name: settings}
        resources:
          requests: {memory: 1Gi}
        volumeMounts:
        - {name: data, mountPath: /data}
      volumes:
      - {name: data, emptyDir: {}}
"""
BASE = {
    "base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator:\n- name: settings\n",
    "base/web.yaml": DEPLOYMENT,
}
CACHE_CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: caches.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cache, plural: caches}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, minimum: 1}
"""
EMPTY_CACHE = "apiVersion: example.com/v1\nkind: Cache\nmetadata: {name: small}\nspec:\n  size: 0\n"


def findings(text):
    """Return `file:line severity code` for each finding that a command has printed."""
    return [" ".join(each) for each in re.findall(r"(?m)^(\S+?:\d+):\d+: (\w+)\[([\w-]+)\]", text)]
