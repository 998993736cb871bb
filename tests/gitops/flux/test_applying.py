"""What the controller builds but cannot apply, and what it does with an object that leaves git."""

import pytest

from krm.gitops.core.units import Unit
from krm.gitops.flux.applying.kustomization import KustomizationApplier
from krm.model.resources.resource import Resource
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest

ENCRYPTED = manifest("v1", "Secret", "a", "shop", stringData={"a": "ENC[x]"}, sops={"mac": "ENC[x]"})


@pytest.mark.parametrize(
    ("text", "spec", "codes"),
    [
        (config_map("a") + config_map("b"), {}, ["flux-namespace-missing"] * 2),
        (config_map("a"), {"targetNamespace": "shop"}, []),
        (config_map("a"), {"kubeConfig": {"secretRef": {"name": "remote"}}}, []),
        (manifest("v1", "Namespace", "a") + manifest("example.com/v1", "OfUnknownScope", "a"), {}, []),
        (ENCRYPTED, {}, ["flux-decryption-missing"]),
        (ENCRYPTED, {"decryption": {"provider": "sops"}}, []),
    ],
)
def test_warnings(text, spec, codes, project):
    rendered = Rendered(project({"ks.yaml": flux_object(**spec), "app/a.yaml": text}))
    assert [each.code for each in rendered.cluster.results if each.severity == "warning"] == codes


@pytest.mark.parametrize(
    ("spec", "annotations", "on_removal", "on_deletion"),
    [
        ({"prune": True}, {}, True, True),
        ({"prune": False}, {}, False, False),
        ({"prune": False, "deletionPolicy": "Delete"}, {}, False, True),
        ({"prune": True, "deletionPolicy": "Orphan"}, {}, True, False),
        ({"prune": True, "suspend": True}, {}, True, False),
        ({"prune": True}, {"kustomize.toolkit.fluxcd.io/prune": "Disabled"}, False, False),
    ],
)
def test_fates(spec, annotations, on_removal, on_deletion):
    applier = KustomizationApplier(Unit(renderer=None, declaration=Resource({"spec": spec})))
    resource = Resource({"metadata": {"annotations": annotations}})
    assert (applier.fate_on_removal(resource).is_deleted, applier.fate_on_deletion(resource).is_deleted) == (
        on_removal,
        on_deletion,
    )
