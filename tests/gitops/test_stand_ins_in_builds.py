"""A build may be applied, so it prints real random values, and warns of every stand-in or mask."""

import re

import pytest

from tests.gitops.flux.helm_release.releases import Expanded, cluster_files, helm_release
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest, secret, variables_from
from tests.support.charts import below, chart_files
from tests.support.peers import require

RANDOM = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: {{ %s }} }\n"
CONFIG = "apiVersion: krm/v1\nkind: Repository\n"
FROM_SECRET = [{"kind": "Secret", "name": "login", "valuesKey": "word", "targetPath": "word"}]


def application(name, path="chart", **helm):
    source = {"repoURL": "https://example.com/repo", "path": path, "helm": {"releaseName": "db", **helm}}
    destination = {"server": f"https://{name}.example.com", "namespace": "shop"}
    spec = {"project": "default", "source": source, "destination": destination}
    return manifest("argoproj.io/v1alpha1", "Application", name, "argocd", spec=spec)


@pytest.mark.parametrize("call", ["randAlphaNum 20 | quote", "tpl .Values.word . | quote"])
def test_a_release_gets_a_new_password_in_each_build_and_a_fixed_one_in_reviews(project, call):
    release = helm_release(values={"word": "{{ randAlphaNum 20 }}"})
    root = project(cluster_files(release, chart_files(db=RANDOM % call)))
    builds = [Expanded(root, keeps_unknown=is_review) for is_review in (True, False, False)]
    reviewed, first, second = (each.objects["Secret/db"]["stringData"]["password"] for each in builds)
    assert "placeholder" in reviewed and "placeholder" not in first and first != second


def test_two_applications_of_one_release_do_not_share_a_password(project, krm):
    require("helm")
    chart = below("chart", chart_files(db=RANDOM % "randAlphaNum 20 | quote"))
    project({"apps.yaml": application("east") + application("west"), **chart})
    done = krm("argocd", "build", "apps.yaml", "--source", ".", "--enable-helm", "--strict")
    assert len(set(re.findall(r"password: (\S+)", done.stdout))) == 2, done.stderr


def test_given_crds_reach_the_chart_of_an_application(project, krm):
    require("helm")
    names = {"kind": "Gadget", "plural": "gadgets"}
    spec = {"group": "example.com", "names": names, "scope": "Namespaced", "versions": [{"name": "v1"}]}
    crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "gadgets.example.com", spec=spec)
    chart = chart_files(db=RANDOM % '.Capabilities.APIVersions.Has "example.com/v1/Gadget" | quote')
    project({"apps.yaml": application("east"), "crd.yaml": crd, **below("chart", chart)})
    done = krm("argocd", "build", "apps.yaml", "--source", ".", "--enable-helm", "--crds", "crd.yaml")
    assert 'password: "true"' in done.stdout


def test_a_placeholder_is_reported_although_its_cause_is_silenced(project):
    files = cluster_files(helm_release(valuesFrom=FROM_SECRET))
    root = project(files | {".krm.yaml": CONFIG + "silence: [helm-values-unseen]\n"})
    assert Expanded(root).stand_ins == ["HelmRelease apps/web is printed with placeholders for values"]
    assert Expanded(root, keeps_unknown=True).stand_ins == []


@pytest.mark.parametrize(("text", "count"), [("${DOMAIN}", 1), ("plain", 0)])
def test_a_variable_of_the_settings_is_reported_if_it_is_used(project, text, count):
    files = {
        "ks.yaml": flux_object(postBuild=variables_from("absent")),
        "app/map.yaml": config_map("a", "shop", host=text),
        ".krm.yaml": CONFIG + "variables: {DOMAIN: example.com}\n",
    }
    assert len(Rendered(project(files)).stand_ins) == count


def test_masked_values_of_a_release_fail_a_strict_build(project, krm):
    require("helm")
    objects = helm_release(valuesFrom=FROM_SECRET) + secret("login", "apps", word="x7Kq2mZp")
    project(cluster_files(objects, chart_files(db=RANDOM % ".Values.word")))
    command = "flux", "build", "cluster/ks.yaml", "--source", ".", "--enable-helm", "--strict"
    masked, shown = krm(*command), krm(*command, "--show-secrets")
    assert (masked.returncode, masked.stdout) == (1, "") and "stand-in-printed" in masked.stderr
    assert shown.returncode == 0 and "password: x7Kq2mZp" in shown.stdout


def test_masked_ciphertext_fails_a_strict_build(project, krm):
    body = {"stringData": {"word": "ENC[AES256_GCM,data:abc]"}, "sops": {"mac": "ENC[mac]"}}
    files = {"app/secret.yaml": manifest("v1", "Secret", "login", "shop", **body)}
    project({"ks.yaml": flux_object(decryption={"provider": "sops"}), **files})
    command = "flux", "build", "ks.yaml", "--source", ".", "--strict"
    assert "stand-in-printed" in krm(*command).stderr
    assert krm(*command, "--keep-encrypted").returncode == 0


def test_a_chart_without_a_spec_is_reported_at_its_line(project):
    release = manifest(
        "helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "apps", spec={"chart": {"specs": {}}}
    )
    assert re.search(
        r"objects.yaml:\d+:\d+: error\[field-missing\]", Expanded(project(cluster_files(release))).text
    )
