"""The CRD that a cluster has decides before the shipped one."""

import pytest

from tests.apiserver.flux.running import CRD_NAME, VALID, errors
from tests.review.repositories import flux_kustomization, manifest


def crd(version, **fields):
    fields |= {"interval": "string", "path": "string", "prune": "boolean"}
    properties = {name: {"type": kind} for name, kind in fields.items()}
    properties["sourceRef"] = {"type": "object", "additionalProperties": {"type": "string"}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}}
    spec = {
        "group": "kustomize.toolkit.fluxcd.io",
        "scope": "Namespaced",
        "names": {"kind": "Kustomization", "plural": "kustomizations"},
        "versions": [
            {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
        ],
    }
    return manifest("CustomResourceDefinition", CRD_NAME, "apiextensions.k8s.io/v1", spec=spec)


def faults(text):
    return [(each.code, each.field[-1]) for each in errors(text)]


def test_a_crd_among_the_items_decides_and_the_profile_still_holds():
    newer = VALID + "  retries: 3\n"
    assert faults(newer) == [("field-unknown", "retries")]
    assert faults(f"{newer}---\n{crd('v1', retries='integer')}") == []
    hasty = newer.replace("10m", "1s")
    assert faults(f"{hasty}---\n{crd('v1', retries='string')}") == [
        ("flux-duration", "interval"),
        ("field-type", "retries"),
    ]


@pytest.mark.parametrize("has_crd", [True, False])
def test_an_older_flux_is_rendered_if_its_cluster_serves_that_version(project, krm, has_crd):
    files = {
        "clusters/prod/flux-system/gotk-sync.yaml": flux_kustomization("flux-system", "./clusters/prod"),
        "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps"),
        "apps/space.yaml": manifest("Namespace", "shop"),
    }
    project({name: text.replace("fluxcd.io/v1", "fluxcd.io/v1beta2") for name, text in files.items()})
    if has_crd:
        project({"clusters/prod/flux-system/gotk-components.yaml": crd("v1beta2")})
    done = krm("flux", "build", "clusters/prod", "-r")
    assert ("name: shop" in done.stdout, "error[field-value]" in done.stderr) == (has_crd, not has_crd)


def test_a_field_that_the_clusters_crd_lacks_is_reported_once(project, krm):
    apps = flux_kustomization("apps", "./apps", namePrefix="a-")
    project({"clusters/prod/apps.yaml": apps, "clusters/prod/crd.yaml": crd("v1")})
    project({"apps/space.yaml": manifest("Namespace", "shop")})
    done = krm("check")
    assert (done.returncode, (done.stdout + done.stderr).count("spec.namePrefix is not a known")) == (1, 1)
