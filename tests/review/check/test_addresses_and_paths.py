"""Servers, URLs, paths and keys that no schema refuses, and that the controller cannot use."""

import pytest

from tests.review.check.samples import URL, application, bootstrapped, config_map, documents, findings
from tests.review.repositories import flux_kustomization, manifest

SERVER = "https://kubernetes.default.svc"
APPS = {"apps/settings.yaml": config_map("settings")}


@pytest.fixture
def codes(project):
    return lambda files: [each.code for each in findings(project({".git/HEAD": ""} | APPS | files))]


def flux(*texts):
    apps = flux_kustomization("apps", "./apps")
    return bootstrapped() | {"clusters/prod/apps.yaml": apps, "apps/more.yaml": documents(*texts)}


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (SERVER, "in-cluster", "argocd-destination-invalid"),
        (SERVER, "kubernetes.default.svc", "argocd-destination-invalid"),
        (SERVER, "https://other.invalid:6443", None),
        (SERVER, "other.invalid:6443", None),
        (URL, "<GIT_REPO_URL>", "setting-misspelt"),
        (URL, "fleet", "setting-misspelt"),
        (URL, "FLEET_URL", None),
        (URL, "git@git.invalid:acme/fleet.git", None),
    ],
)
def test_the_urls_of_an_application(old, new, code, codes):
    said = codes({"web.yaml": application("web", "apps").replace(old, new)})
    assert [each for each in said if each != "argocd-source-unmapped"] == ([code] if code else [])


@pytest.mark.parametrize(
    ("path", "git", "is_mistake"),
    [
        ("./apps", {}, False),
        ("../apps", {}, False),
        ("./app", {}, True),
        ("clusters/production", {}, True),
        ("./app", {"checkout": {"ref": {"branch": "next"}}}, False),
    ],
)
def test_the_path_of_an_image_automation(path, git, is_mistake, codes):
    spec = {
        "interval": "5m",
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
        "git": {"commit": {"author": {"email": "a@b.invalid"}}} | git,
        "update": {"path": path},
    }
    automation = manifest(
        "ImageUpdateAutomation", "all", "image.toolkit.fluxcd.io/v1", "flux-system", spec=spec
    )
    assert codes(flux(automation)) == ["image-update-path-missing"] * is_mistake


@pytest.mark.parametrize(
    ("line", "api_version", "expected"),
    [
        ("---# schema: none", "acme.example/v1", ["setting-misspelt"]),
        ("--# schema: none", "acme.example/v1", ["setting-misspelt"]),
        ("--- # schema: none", "acme.example/v1", []),
        ("---# schema: none", "v1", ["invalid-field"]),
    ],
)
def test_a_broken_document_marker(line, api_version, expected, codes):
    text = f"{line}\napiVersion: {api_version}\nkind: ConfigMap\nmetadata: {{name: a, namespace: default}}\n"
    assert codes(flux() | {"apps/more.yaml": text}) == expected
