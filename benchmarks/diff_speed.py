"""Time `krm diff --base` of a change to one app beside `krm check`, on a generated Flux repository.

With `--write FOLDER` it only writes the repository. Needs git, and nothing from `shared`.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import in_turn

KRM = Path(sys.executable).with_name("krm")
CLUSTERS = 16
APPS = 132
STAGES = ("dev", "staging", "prod")
# Each cluster runs one app in this many.
SPREAD = 4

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
data: {{CLUSTER: {cluster}, DOMAIN: {cluster}.example.com}}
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
OVERLAY = "resources: [../base]\npatches: [{path: replicas.yaml}]\n"
REPLICAS = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {app}}}\nspec: {{replicas: {count}}}\n"


def files_of(clusters: int, apps: int) -> dict[str, str]:
    """Return the repository: apps with a base and overlays, and clusters with a unit for each of theirs."""
    files = {}
    for number in range(clusters):
        cluster, stage = f"cluster-{number:02}", STAGES[number % len(STAGES)]
        folder = f"clusters/{cluster}"
        sync = UNIT.format(name="flux-system", path=folder)
        files[f"{folder}/flux-system/gotk-sync.yaml"] = f"{SOURCE}---\n{sync}"
        files[f"{folder}/variables.yaml"] = VARIABLES.format(cluster=cluster)
        for app in (f"app-{index:03}" for index in range(number % SPREAD, apps, SPREAD)):
            files[f"{folder}/{app}.yaml"] = UNIT.format(name=app, path=f"apps/{app}/{stage}") + SUBSTITUTION
            files |= {f"apps/{app}/base/{name}": text.replace("APP", app) for name, text in BASE.items()}
            files[f"apps/{app}/{stage}/kustomization.yaml"] = OVERLAY
            files[f"apps/{app}/{stage}/replicas.yaml"] = REPLICAS.format(
                app=app, count=STAGES.index(stage) + 1
            )
    return files


def write_repository(root: Path, clusters: int = CLUSTERS, apps: int = APPS) -> int:
    """Commit the repository, then give one app a new image. Return the number of files."""
    files = files_of(clusters, apps)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)
    changed = root / "apps/app-000/base/deployment.yaml"
    changed.write_text(changed.read_text().replace(":1.0.0", ":1.1.0"))
    return len(files)


def measure(root: Path, rounds: int, apps: int = APPS) -> None:
    count = write_repository(root, apps=apps)
    diff = shlex.join(map(str, [KRM, "diff", "--base", "HEAD", root]))
    ours, yardstick = in_turn([["sh", "-c", f"{diff}; test $? -eq 1"], [KRM, "check", root]], rounds)
    print("\n| Work | Time | `krm check` | Ratio |\n|---|---|---|---|")
    print(
        f"| `krm diff --base` of one app; {CLUSTERS} clusters, {count:,} files | {ours.seconds:.3g} s "
        f"| {yardstick.seconds:.3g} s | {ours.seconds / yardstick.seconds:.2f}x |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--apps", type=int, default=APPS)
    parser.add_argument("--write", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.write:
        print(f"{write_repository(options.write, apps=options.apps):,} files")
        return
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), options.rounds, options.apps)


if __name__ == "__main__":
    main()
