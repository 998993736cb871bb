"""What Argo CD 3.5 has added, which the peer of the other tests is too old for."""

from typing import get_args

import pytest

from krm.apiserver.kubernetes.releases import read_table
from krm.gitops.argocd.generators.spec import ApplicationSetSpec
from krm.gitops.argocd.spec import ApplicationSpec
from krm.model.typed.model import Model, fields_of
from tests.review.repositories import commit_all, git, manifest

URL = "https://git.example/fleet.git"
DESTINATION = {"name": "in-cluster", "namespace": "shop"}


def unknown_fields(hint, schema, definitions, path):
    schema = definitions.get(schema.get("$ref"), schema)
    if "items" in schema:
        yield from unknown_fields(hint, schema["items"], definitions, path)
    elif not (isinstance(hint, type) and issubclass(hint, Model)):
        for inner in get_args(hint):
            yield from unknown_fields(inner, schema, definitions, path)
    else:
        known = {field.key: field.type for field in fields_of(hint)}
        for name, child in schema.get("properties", {}).items():
            if name in known:
                yield from unknown_fields(known[name], child, definitions, f"{path}.{name}")
            else:
                yield f"{path}.{name}"


@pytest.mark.parametrize(
    ("kind", "model"), [("Application", ApplicationSpec), ("ApplicationSet", ApplicationSetSpec)]
)
def test_every_field_of_the_crd_is_known(kind, model):
    definitions = read_table("argo-cd-definitions")
    spec = definitions[f"argoproj.io/v1alpha1/{kind}"]["properties"]["spec"]
    assert list(unknown_fields(model, spec, definitions, "spec")) == []


@pytest.mark.parametrize(("revision", "tag"), [("1.*", "shop/1.2.0"), ("1.0.0", "shop/1.0.0")])
def test_a_version_is_looked_for_behind_the_tag_prefix(project, krm, revision, tag):
    for name in ("shop/1.0.0", "shop/1.2.0", "1.0.0", "1.9.0"):
        commit_all(root := project({"app/a.yaml": manifest("ConfigMap", "a", data={"tag": name})}))
        git(root, "tag", name)
    git(root, "remote", "add", "origin", URL)
    source = {"repoURL": URL, "path": "app", "targetRevision": revision, "tagPrefix": "shop/"}
    spec = {"project": "default", "destination": DESTINATION, "source": source}
    project({"app.yaml": manifest("Application", "a", "argoproj.io/v1alpha1", "argocd", spec=spec)})
    assert f"tag: {tag}\n" in krm("argocd", "build", "app.yaml").stdout


@pytest.mark.parametrize(
    ("is_go", "values"),
    [(True, {"a": "{{.stage}}", "b": "{{.path.basename}}"}), (False, {"a": "{{stage}}", "b": "{{path}}"})],
)
def test_the_values_of_a_second_generator_use_either_generator(project, krm, is_go, values):
    commit_all(root := project({"shop/a.yaml": manifest("ConfigMap", "a")}))
    git(root, "remote", "add", "origin", URL)
    folders = {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "*"}], "values": values}
    matrix = {"generators": [{"list": {"elements": [{"stage": "prod"}]}}, {"git": folders}]}
    name = "{{.values.a}}-{{.values.b}}" if is_go else "{{values.a}}-{{values.b}}"
    application = {
        "project": "default",
        "destination": DESTINATION,
        "source": {"repoURL": URL, "path": "shop"},
    }
    template = {"metadata": {"name": name}, "spec": application}
    spec = {"goTemplate": is_go, "generators": [{"matrix": matrix}], "template": template}
    project({"set.yaml": manifest("ApplicationSet", "a", "argoproj.io/v1alpha1", "argocd", spec=spec)})
    assert "name: prod-shop\n" in krm("argocd", "build", "set.yaml").stdout
