"""Everyday mistakes, one at a time in a healthy production repository. Each gives one finding."""

import shutil

import pytest

from tests.review.check.samples import findings
from tests.support.peers import shared

TOOLING = "clusters/mycluster-0/tooling.yaml"
OVERLAY = "tooling/mycluster-0/kustomization.yaml"
HOMEPAGE = "tooling/base/homepage/kustomization.yaml"
RELEASE = "tooling/base/headlamp/helmrelease.yaml"
CRON_JOB = "tooling/base/promptfoo/cronjob.yaml"
ROUTE = "tooling/base/homepage/httproute.yaml"
WATCHER = "clusters/mycluster-0/security/zitadel.yaml"
POST_BUILD = (
    "  postBuild:\n    substituteFrom:\n      - kind: ConfigMap\n        name: eks-mycluster-0-vars\n"
)
METRICS = "observability/base/victoria-metrics-k8s-stack/helmrelease-vmsingle.yaml"

# The file, the text in it, what that becomes, and the one code that is expected.
MISTAKES = {
    "a misspelt path": (TOOLING, "./tooling/mycluster-0", "./tooling/mycluster0", "path-missing"),
    "a misspelt source": (TOOLING, "tooling-artifact", "toolng-artifact", "flux-reference-missing"),
    "a source of the wrong kind": (
        TOOLING,
        "kind: ExternalArtifact",
        "kind: OCIRepository",
        "flux-reference-missing",
    ),
    "a path that its artifact lacks": (TOOLING, "tooling-artifact", "apps-artifact", "path-missing"),
    "a misspelt dependency": (
        TOOLING,
        "- name: infrastructure",
        "- name: infrastucture",
        "flux-dependency-missing",
    ),
    "a cycle of dependencies": (TOOLING, "- name: infrastructure", "- name: apps", "flux-dependency-cycle"),
    "an interval without a unit": (TOOLING, "interval: 4m0s", "interval: 4", "field-type"),
    "a misspelt field of a Kustomization": (TOOLING, "dependsOn:", "dependOn:", "field-unknown"),
    "a misspelt ConfigMap of variables": (
        TOOLING,
        "mycluster-0-vars",
        "mycluster-0-var",
        "flux-variables-missing",
    ),
    "no postBuild where variables are used": (TOOLING, POST_BUILD, "", "flux-substitution-off"),
    "a copy that keeps the name": (TOOLING, "  name: tooling\n", "  name: apps\n", "resource-duplicate"),
    "an app that is no longer listed": (OVERLAY, "  - ../base/homepage\n", "", "not-deployed"),
    "an app that is listed twice": (
        OVERLAY,
        "  - ../base/pev2\n",
        "  - ../base/pev2\n" * 2,
        "resource-duplicate",
    ),
    "an app that two own": (
        OVERLAY,
        "  - ../base/pev2\n",
        "  - ../base/pev2\n  - ../base/promptfoo\n",
        "flux-owned-twice",
    ),
    "a file that was renamed": (HOMEPAGE, "httproute.yaml", "route.yaml", "path-missing"),
    "a file that is not listed": (HOMEPAGE, "  - httproute.yaml\n", "", "manifest-orphaned"),
    "a misspelt namespace": (HOMEPAGE, "namespace: tooling", "namespace: toolling", "namespace-missing"),
    "no namespace": (
        "tooling/base/headlamp/kustomization.yaml",
        "namespace: tooling\n",
        "",
        "flux-namespace-missing",
    ),
    "an image without its registry": (
        "tooling/base/promptfoo/kustomization.yaml",
        "resources:",
        "images: [{name: promptfoo/promptfoo, newTag: b}]\nresources:",
        "image-unmatched",
    ),
    "a misspelt chart repository": (
        RELEASE,
        "        name: headlamp\n",
        "        name: headlmap\n",
        "flux-reference-missing",
    ),
    "a chart repository elsewhere": (
        "flux/sources/helmrepo-headlamp.yaml",
        "tooling",
        "flux-system",
        "flux-reference-missing",
    ),
    "a misspelt field of a release": (RELEASE, "  values:", "  valeus:", "invalid-field"),
    "a version that is a number": (RELEASE, '"0.44.0"', "0.44", "invalid-type"),
    "a misspelt kind": (RELEASE, "kind: HelmRelease", "kind: Helmrelease", "invalid-api"),
    "a tab": (RELEASE, "  interval: 30m", "\tinterval: 30m", "yaml-tab"),
    "a conflict marker": (
        RELEASE,
        "  interval: 30m\n",
        "<<<<<<< HEAD\n  interval: 30m\n",
        "yaml-merge-conflict",
    ),
    "misspelt values": (METRICS, "vm-common-helm-values", "vm-common-helm-value", "flux-reference-missing"),
    "a schedule with four fields": (CRON_JOB, '"0 2 * * *"', '"0 2 * *"', "invalid-value"),
    "a mount without a volume": (CRON_JOB, "- name: workdir\n", "- name: work\n", "invalid-conflict"),
    "a wrong unit": (CRON_JOB, '"512Mi"', '"512MB"', "invalid-type"),
    "a request above its limit": (CRON_JOB, '"512Mi"', '"2Gi"', "invalid-conflict"),
    "a number as a variable's value": (CRON_JOB, "value: /data", "value: 8080", "invalid-type"),
    "a script's variable that Flux replaces": (
        CRON_JOB,
        "$${DURATION}",
        "${DURATION}",
        "flux-variable-unset",
    ),
    "a misspelt ConfigMap of a pod": (
        CRON_JOB,
        "name: promptfoo-eval-suite }",
        "name: promptfoo-eval-suit }",
        "reference-misspelt",
    ),
    "a misspelt variable": (ROUTE, "private_domain_name", "private_domian_name", "flux-variable-unset"),
    "a hyphen in a variable": (ROUTE, "private_domain_name", "private-domain", "flux-substitute-syntax"),
    "a misspelt health check": (
        WATCHER,
        "      name: zitadel\n",
        "      name: zitadell\n",
        "flux-reference-missing",
    ),
    "a health check in another namespace": (
        WATCHER,
        "namespace: security",
        "namespace: zitadel",
        "flux-reference-missing",
    ),
}


# The files do not tell these from what is retired.
SUSPICIONS = ("not-deployed", "manifest-orphaned")


def said(root, is_strict=False):
    found = (one for each in findings(root, is_strict=is_strict) for one in (each, *each.alike))
    return {(each.code, each.message, each.position and each.position.file) for each in found}


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    root = tmp_path_factory.mktemp("seeded") / "repository"
    shutil.copytree(shared("flux/cloud-native-ref"), root, copy_function=shutil.copyfile)
    return root, {is_strict: said(root, is_strict) for is_strict in (False, True)}


@pytest.mark.parametrize("name", MISTAKES)
def test_it_is_noticed(name, healthy):
    (root, before), (file, right, wrong, code) = healthy, MISTAKES[name]
    text = (root / file).read_text()
    assert right in text
    (root / file).write_text(text.replace(right, wrong, 1))
    try:
        new = said(root, code in SUSPICIONS) - before[code in SUSPICIONS]
    finally:
        (root / file).write_text(text)
    assert [found for found, *_ in new] == [code]
