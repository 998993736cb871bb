"""Variables whose values only the cluster has."""

import pytest

from tests.review.diff.running import cluster, config_map
from tests.review.repositories import commit_all, manifest


def copy_of_a_secret(annotation):
    metadata = {"name": "v", "namespace": "flux-system", "annotations": {annotation: "other/v"}}
    return {"clusters/prod/v.yaml": manifest("Secret", "v", metadata=metadata)}


REQUIRED = {"kind": "Secret", "name": "v"}
OPTIONAL = REQUIRED | {"optional": True}
EXTERNAL = manifest("ExternalSecret", "v", "external-secrets.io/v1", "flux-system", spec={})
OUT_OF_SIGHT = {
    "absent": (REQUIRED, {}),
    "made by an operator": (REQUIRED, {"clusters/prod/v.yaml": EXTERNAL}),
    "optional and made by an operator": (OPTIONAL, {"clusters/prod/v.yaml": EXTERNAL}),
    "optional and declared": (OPTIONAL, {".krm.yaml": "apiVersion: krm/v1\nexisting: [Secret/v]"}),
    "filled by replicator": (REQUIRED, copy_of_a_secret("replicator.v1.mittwald.de/replicate-from")),
    "filled by Reflector": (REQUIRED, copy_of_a_secret("reflector.v1.k8s.emberstack.com/reflects")),
}


@pytest.fixture
def change(project, krm):
    """Return the diff of a change to one value of a ConfigMap."""

    def run(source, files, old, new):
        post_build = {"substitute": {"KNOWN": "k"}, "substituteFrom": [source]}
        files = cluster("prod", shop={"postBuild": post_build}) | files
        commit_all(project(files | {"apps/shop/map.yaml": config_map("a", k=old)}))
        project({"apps/shop/map.yaml": config_map("a", k=new)})
        return krm("diff", "--base", "HEAD")

    return run


@pytest.mark.parametrize("case", OUT_OF_SIGHT)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("${ONE}", "${TWO}"),
        ("${A:=old}", "${A:=new}"),
        ("${A}", "${A:-it's: new}"),
        ("${A=${KNOWN}1}", "${A=${KNOWN}2}"),
    ],
)
def test_another_reference_is_shown_as_it_is_written(change, case, old, new):
    done = change(*OUT_OF_SIGHT[case], f"a.{old}", f"a.{new}")
    assert done.returncode == 1
    assert (f"a.{old}" in done.stdout, f"a.{new}" in done.stdout.replace("''", "'")) == (True, True)


def test_the_default_of_a_known_variable_changes_nothing(change):
    done = change(REQUIRED, {}, "a.${KNOWN:=old}", "a.${KNOWN:=new}")
    assert (done.returncode, done.stdout) == (0, "")


def test_an_optional_object_that_nothing_makes_leaves_the_default(change):
    done = change(OPTIONAL, {}, "a.${A:=old}", "a.${A:=new}")
    assert (done.returncode, "k: a.new" in done.stdout) == (1, True)
