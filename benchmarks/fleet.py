"""Write a platform repository of any size: `python benchmarks/fleet.py FOLDER APPS`.

Each app is a base with five resources and two generators, under an overlay with a namespace, a prefix,
labels, an image and two patches. FOLDER itself builds to seven resources for each app.
"""

import argparse
from pathlib import Path

# The files of one app. APP stands for its name, and TEAM for its team's.
_FILES = {
    "base/kustomization.yaml": """\
resources:
- deployment.yaml
- network.yaml
- operations.yaml
configMapGenerator:
- name: APP-settings
  literals:
  - REGION=eu-west
  - WORKERS=4
secretGenerator:
- name: APP-login
  literals:
  - password=not-a-real-one
""",
    "base/deployment.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
spec:
  selector:
    matchLabels:
      component: APP
  template:
    metadata:
      labels:
        component: APP
    spec:
      serviceAccountName: APP
      containers:
      - name: server
        image: registry.example/TEAM/APP:0.1
        envFrom:
        - configMapRef:
            name: APP-settings
        env:
        - name: PASSWORD
          valueFrom:
            secretKeyRef:
              name: APP-login
              key: password
        ports:
        - name: http
          containerPort: 3000
""",
    "base/network.yaml": """\
apiVersion: v1
kind: Service
metadata:
  name: APP
spec:
  selector:
    component: APP
  ports:
  - port: 80
    targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: APP
spec:
  defaultBackend:
    service:
      name: APP
      port:
        number: 80
""",
    "base/operations.yaml": """\
apiVersion: v1
kind: ServiceAccount
metadata:
  name: APP
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: APP
spec:
  maxReplicas: 3
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: APP
""",
    "production/kustomization.yaml": """\
resources:
- ../base
namespace: TEAM
namePrefix: live-
labels:
- includeSelectors: true
  pairs:
    stage: production
    team: TEAM
images:
- name: registry.example/TEAM/APP
  newTag: "2.4"
patches:
- path: memory.yaml
- target:
    kind: HorizontalPodAutoscaler
  patch: |-
    - op: replace
      path: /spec/maxReplicas
      value: 12
""",
    "production/memory.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
spec:
  template:
    spec:
      containers:
      - name: server
        resources:
          limits:
            memory: 512Mi
""",
}
_APPS_IN_A_TEAM = 20


def write_fleet(root: Path, apps: int) -> None:
    names = [f"service{number:05d}" for number in range(apps)]
    for number, app in enumerate(names):
        for file, text in _FILES.items():
            path = root / "apps" / app / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace("APP", app).replace("TEAM", f"team{number // _APPS_IN_A_TEAM}"))
    (root / "kustomization.yaml").write_text(
        "resources:\n" + "".join(f"- apps/{app}/production\n" for app in names)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("apps", type=int)
    options = parser.parse_args()
    if options.apps < 1 or (options.folder.exists() and any(options.folder.iterdir())):
        parser.error("needs a new or empty folder, and at least one app")
    write_fleet(options.folder, options.apps)
