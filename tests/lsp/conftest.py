"""A repository with two Flux clusters, and an editor on it."""

import pytest

from tests.review.repositories import commit_all
from tests.support.editor import Editor

SYNC = """
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata:
      name: {name}
      namespace: flux-system
    spec:
      interval: 10m
      prune: true
      path: {path}
      sourceRef:
        kind: GitRepository
        name: flux-system
"""
SOURCE = """\
    ---
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    metadata:
      name: flux-system
      namespace: flux-system
    spec:
      interval: 1m
      url: https://example.com/fleet
"""
VARIABLES = """\
      dependsOn:
      - name: infra
      postBuild:
        substituteFrom:
        - kind: ConfigMap
          name: settings
        - kind: Secret
          name: logins
"""
SETTINGS = """
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      namespace: flux-system
    data:
      DOMAIN: {name}.example.com
    ---
    apiVersion: v1
    kind: Secret
    metadata:
      name: logins
      namespace: flux-system
    stringData:
      DB_LOGIN: tr0ub4dor-and-three
"""
APP = {
    "apps/base/kustomization.yaml": """
        resources:
        - deployment.yaml # the shop itself
        - options.yaml
    """,
    "apps/base/deployment.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
        spec:
          replicas: 1
          selector:
            matchLabels: {app: web}
          template:
            metadata:
              labels: {app: web}
            spec:
              containers:
              - name: web
                image: shop:1.0
                args: ["--host=${DOMAIN}", "--db=${DB_LOGIN}"]
                envFrom:
                - configMapRef:
                    name: options
    """,
    "apps/base/options.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: options
        data:
          mode: fast
    """,
    "apps/test/kustomization.yaml": "namespace: shop\nresources:\n- ../base\n",
    "apps/prod/kustomization.yaml": """
        namespace: shop
        resources:
        - ../base
        images:
        - name: shop
          newTag: "2.0"
        patches:
        - path: scale.yaml
    """,
    "apps/prod/scale.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
        spec:
          replicas: 3
    """,
    "infra/namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n",
}


@pytest.fixture
def fleet(project):
    files = dict(APP)
    for name in ("test", "prod"):
        folder = f"clusters/{name}"
        files |= {
            f"{folder}/flux-system/gotk-sync.yaml": SYNC.format(name="flux-system", path=f"./{folder}")
            + SOURCE,
            f"{folder}/apps.yaml": SYNC.format(name="apps", path=f"./apps/{name}") + VARIABLES,
            f"{folder}/infra.yaml": SYNC.format(name="infra", path="./infra"),
            f"{folder}/settings.yaml": SETTINGS.format(name=name),
        }
    root = project({f"fleet/{name}": text for name, text in files.items()}) / "fleet"
    commit_all(root)
    return root


@pytest.fixture
def start_editor():
    """No test may leave a traceback in the server's log, or end with another status than 0."""
    editors = []

    def start(*arguments, **options):
        editors.append(Editor(*arguments, **options))
        return editors[-1]

    yield start
    for each in editors:
        if each.process.returncode is None:
            assert (each.leave(), each.process.returncode) == ("", 0)


@pytest.fixture
def editor(fleet, start_editor):
    return start_editor(fleet)
