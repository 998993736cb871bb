"""Write Flux repositories in the two shapes that real ones have, and commit them.

`home` is one cluster in which each app has a unit of its own. `teams` has the shape of hmcts/sds-flux-config:
many clusters share each team's unit, whose path holds a variable, and whose apps are HelmReleases.
"""

import argparse
import subprocess
from pathlib import Path

STAGES = ("dev", "demo", "test", "sandbox", "audit", "staging", "prod")

SOURCE = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "ssh://git@git.example/fleet", ref: {branch: main}}
"""
UNIT = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: {name}, namespace: flux-system}}
spec:
  interval: 10m
  prune: true
  path: ./{path}
  sourceRef: {{kind: GitRepository, name: flux-system}}
"""
SUBSTITUTION = "  postBuild: {substituteFrom: [{kind: ConfigMap, name: variables}]}\n"
VARIABLES = """\
apiVersion: v1
kind: ConfigMap
metadata: {{name: variables, namespace: flux-system}}
data: {{CLUSTER: {cluster}, STAGE: {stage}, DOMAIN: {cluster}.example.com}}
"""
BASE = {
    "kustomization.yaml": """\
namespace: APP
resources: [namespace.yaml, deployment.yaml, service.yaml, ingress.yaml]
configMapGenerator:
- name: APP
  literals: [LOG_LEVEL=info, "CLUSTER=${CLUSTER}"]
""",
    "namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: APP}\n",
    "deployment.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: APP}
spec:
  selector: {matchLabels: {app: APP}}
  template:
    metadata: {labels: {app: APP}}
    spec:
      containers:
      - name: app
        image: registry.example/APP:1.0.0
        ports: [{name: http, containerPort: 8080}]
        envFrom: [{configMapRef: {name: APP}}]
        readinessProbe: {httpGet: {path: /ready, port: http}}
        resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
""",
    "service.yaml": """\
apiVersion: v1
kind: Service
metadata: {name: APP}
spec: {selector: {app: APP}, ports: [{name: http, port: 80, targetPort: http}]}
""",
    "ingress.yaml": """\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: APP}
spec:
  rules:
  - host: APP.${DOMAIN}
    http:
      paths: [{path: /, pathType: Prefix, backend: {service: {name: APP, port: {name: http}}}}]
""",
}
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: APP
spec:
  interval: 10m
  chart:
    spec:
      chart: APP
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
  values:
    image: registry.example/APP:1.0.0
    host: APP.${DOMAIN}
    replicas: 2
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
    environment:
""" + "".join(f"      SETTING_{number}: https://service-{number}.${{DOMAIN}}/api\n" for number in range(20))
RELEASE_PATCH = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: APP}
spec: {values: {replicas: 3, environment: {STAGE: "${STAGE}", DEBUG: "false"}}}
"""
CHARTS = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: flux-system}
spec: {interval: 1h, url: "https://charts.example"}
"""
TEAM_BASE = {
    "kustomization.yaml": "resources: [namespace.yaml, account.yaml, binding.yaml]\n",
    "namespace.yaml": 'apiVersion: v1\nkind: Namespace\nmetadata: {name: "${TEAM}"}\n',
    "account.yaml": 'apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: "${TEAM}"}\n',
    "binding.yaml": """\
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: viewers, namespace: "${TEAM}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: "${TEAM}", namespace: "${TEAM}"}]
""",
}
ALL_UNITS = """\
patches:
- target: {kind: Kustomization, name: team-.*}
  patch: |
    - {op: add, path: /spec/postBuild/substituteFrom, value: [{kind: ConfigMap, name: variables}]}
"""


def home(root: Path, apps: int = 100) -> Path:
    """Write the repository, and return one app's file with an image."""
    files = _cluster("home", "prod", "resources: [flux-system/gotk-sync.yaml, variables.yaml, apps.yaml]\n")
    files["clusters/home/apps.yaml"] = UNIT.format(name="apps", path="apps")
    names = [f"app-{number:03}" for number in range(apps)]
    files["apps/kustomization.yaml"] = _listing("resources", [f"{app}/ks.yaml" for app in names])
    for app in names:
        files[f"apps/{app}/ks.yaml"] = UNIT.format(name=app, path=f"apps/{app}/app") + SUBSTITUTION
        files |= {f"apps/{app}/app/{name}": text.replace("APP", app) for name, text in BASE.items()}
    _commit(root, files)
    return root / "apps/app-000/app/deployment.yaml"


def teams(root: Path, count: int = 40, apps: int = 4) -> Path:
    """Write the repository, and return one app's file with an image."""
    files = {f"apps/base/{name}": text for name, text in TEAM_BASE.items()}
    names = [f"team-{number:02}" for number in range(count)]
    for team in names:
        releases = [f"{team}-app-{number}" for number in range(apps)]
        unit = UNIT.format(name=team, path=f"apps/{team}/${{STAGE}}")
        files[f"apps/{team}/base/unit.yaml"] = f"{unit}  postBuild: {{substitute: {{TEAM: {team}}}}}\n"
        listed = _listing("resources", ["../../base", *(f"../{app}/release.yaml" for app in releases)])
        files[f"apps/{team}/base/kustomization.yaml"] = f"namespace: {team}\n{listed}"
        for app in releases:
            files[f"apps/{team}/{app}/release.yaml"] = RELEASE.replace("APP", app)
            files |= {
                f"apps/{team}/{app}/{stage}.yaml": RELEASE_PATCH.replace("APP", app) for stage in STAGES
            }
        for stage in STAGES:
            patches = _listing("patches", [f"path: ../{app}/{stage}.yaml" for app in releases])
            files[f"apps/{team}/{stage}/kustomization.yaml"] = f"resources: [../base]\n{patches}"
    units = [
        "flux-system/gotk-sync.yaml",
        "variables.yaml",
        *(f"../../apps/{t}/base/unit.yaml" for t in names),
    ]
    for stage in STAGES:
        for cluster in (f"{stage}-00", f"{stage}-01"):
            files |= _cluster(cluster, stage, _listing("resources", units) + ALL_UNITS)
    _commit(root, files)
    return root / "apps/team-00/team-00-app-0/release.yaml"


def _cluster(name: str, stage: str, kustomization: str) -> dict[str, str]:
    folder = f"clusters/{name}"
    sync = UNIT.format(name="flux-system", path=folder) + f"  postBuild: {{substitute: {{STAGE: {stage}}}}}\n"
    return {
        f"{folder}/kustomization.yaml": kustomization,
        f"{folder}/flux-system/gotk-sync.yaml": f"{SOURCE}---\n{sync}",
        f"{folder}/variables.yaml": f"{VARIABLES.format(cluster=name, stage=stage)}---\n{CHARTS}",
    }


def _listing(field: str, entries: list[str]) -> str:
    return f"{field}:\n" + "".join(f"- {each}\n" for each in entries)


def _commit(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=["home", "teams"])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    {"home": home, "teams": teams}[options.shape](options.folder)
