"""A chart that prints all that it was told."""

import pytest

from tests.support.peers import require

ECHO = """
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ .Release.Name }}
    data:
      namespace: {{ .Release.Namespace }}
      chart: {{ .Chart.Version }}
      kube: {{ .Capabilities.KubeVersion.Version }}
      apis: "{{ .Capabilities.APIVersions.Has "a/v1" }} {{ .Capabilities.APIVersions.Has "b/v1" }}"
      values: {{ toJson .Values | quote }}
"""
HOOK = "kind: Pod\nmetadata:\n  name: {{ .Release.Name }}-%s\n  annotations: {helm.sh/hook: %s}\n"
CRD = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: bells}\n"


@pytest.fixture
def chart(project):
    """Write the chart `echo` into a folder."""
    require("helm")

    def write(home="charts", version="0.1.0"):
        files = {
            "Chart.yaml": f"apiVersion: v2\nname: echo\nversion: {version}\n",
            "values.yaml": "size: small\ndb: {host: db, port: 5432}\n",
            "templates/echo.yaml": ECHO,
            "templates/hook.yaml": HOOK % ("hook", "pre-install"),
            "templates/test.yaml": HOOK % ("test", "test"),
            "crds/bells.yaml": CRD,
        }
        return project({f"{home}/echo/{name}": text for name, text in files.items()}) / home / "echo"

    return write
