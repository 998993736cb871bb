"""A change is a danger if it takes data with it."""

import json

import pytest

from tests.review.diff.running import config_map
from tests.review.repositories import manifest

RDS = "rds.aws.upbound.io/v1beta1"


def stateful_set(replicas, **policy):
    spec = {"replicas": replicas, "persistentVolumeClaimRetentionPolicy": policy}
    return manifest("StatefulSet", "db", "apps/v1", spec=spec)


@pytest.mark.parametrize(
    ("old", "new", "dangers"),
    [
        (manifest("Cluster", "db", "postgresql.cnpg.io/v1"), "", ["may delete its volumes"]),
        (manifest("Cluster", "db", "toys.example/v1"), "", []),
        (manifest("Instance", "db", RDS), "", ["may delete the cloud resource and its data"]),
        (manifest("Instance", "db", RDS, spec={"deletionPolicy": "Orphan"}), "", []),
        (manifest("SubnetGroup", "db", RDS), "", []),
        (stateful_set(2, whenDeleted="Delete"), "", ["may delete its volumes"]),
        (stateful_set(2, whenScaled="Delete"), "", []),
        (
            stateful_set(2),
            stateful_set(1, whenScaled="Delete"),
            ["the volume claims of the removed replicas are deleted"],
        ),
        (stateful_set(2, whenScaled="Delete"), stateful_set(3, whenScaled="Delete"), []),
        (stateful_set(2), stateful_set(1), []),
    ],
)
def test_the_dangers_of_a_change(project, krm, old, new, dangers):
    for side, text in (("old", old), ("new", new)):
        objects = f"{config_map('a')}---\n{text}"
        project({f"{side}/kustomization.yaml": "resources: [all.yaml]", f"{side}/all.yaml": objects})
    (change,) = json.loads(krm("diff", "old", "new", "--format", "json").stdout)["changes"]
    assert change["dangers"] == dangers
