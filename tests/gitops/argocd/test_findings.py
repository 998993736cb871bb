"""What is reported of Applications and ApplicationSets, at which line, and what is left in peace."""

import pytest

from tests.gitops.argocd.repositories import (
    IN_CLUSTER,
    URL,
    application,
    application_set,
    as_yaml,
    cluster_secret,
    codes,
    commit,
    deployment,
    listed,
    manifest,
    names,
    render,
    render_all,
    write,
)

FILES = {
    "apps/web/kustomization.yaml": {"resources": ["all.yaml"], "commonLabels": {"team": "a"}},
    "apps/web/all.yaml": deployment("web"),
    "apps/jobs/all.yaml": deployment("jobs"),
    "mixed/a.yaml": manifest("ConfigMap", "a"),
    "mixed/main.jsonnet": "{}",
}


@pytest.fixture
def root(tmp_path):
    return commit(tmp_path, FILES)


def findings(root, *documents, **options):
    """Return the code of each warning and error, with the text of the line that it points at."""
    cluster = render_all(root, *documents, **options)
    results = [each for each in cluster.unit_results + cluster.check_together() if each.severity != "info"]
    lines = as_yaml(*documents).split("\n")
    positions = (each.at.position() for each in results)
    texts = (lines[each.line - 1].strip() if each.file == "app.yaml" else "" for each in positions)
    return list(zip(codes(results), texts, strict=True))


def git_generator(**patterns):
    fields = {kind: [{"path": path} for path in paths] for kind, paths in patterns.items()}
    return {"git": {"repoURL": URL, "revision": "HEAD", **fields}}


@pytest.mark.parametrize(
    ("overrides", "code", "line"),
    [
        ({"images": ["wbe:2"]}, "image-unmatched", "- wbe:2"),
        ({"images": ["web"]}, "field-value", "- web"),
        ({"components": ["../gone"]}, "path-missing", "- ../gone"),
        ({"components": ["../../.."]}, "path-forbidden", "- ../../.."),
        ({"replicas": [{"name": "wbe", "count": 1}]}, "target-missing", "- name: wbe"),
        (
            {"patches": [{"target": {"name": "wbe"}, "patch": "- {op: remove, path: /a}"}]},
            "patch-unmatched",
            None,
        ),
        ({"commonLabels": {"team": "b"}}, "argocd-override-conflict", "team: b"),
        ({"imgaes": ["web:2"]}, "field-ignored", "imgaes:"),
    ],
)
def test_an_override_that_misses(root, overrides, code, line):
    ((found, text),) = findings(root, application("web", "apps/web", kustomize=overrides))
    assert (found, text) == (code, line or text)


def test_overrides_edit_no_file(root):
    overrides = {"images": ["web:2"], "namePrefix": "p-", "patches": [], "commonAnnotations": {"a": "b"}}
    before = (root / "apps/web/kustomization.yaml").read_bytes()
    assert names(render(root, application("web", "apps/web", kustomize=overrides))) == ["p-web"]
    assert (root / "apps/web/kustomization.yaml").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "content", "is_reported"),
    [
        ("typo.yaml", "apiVersion: v1\nknd: ConfigMap\nmetadata: {name: a}\n", True),
        ("broken.yaml", "a: [\n", True),
        ("upper.YAML", manifest("ConfigMap", "a"), True),
        ("below/a.yaml", manifest("ConfigMap", "a"), True),
        ("values.yaml", "# +argocd:skip-file-rendering\na: 1\n", False),
        ("values.yaml", "replicas: 1\n", False),
        ("empty.yaml", "# nothing yet\n", False),
        (".sops.yaml", "creation_rules: []\n", False),
        ("README.md", "a: 1\n", False),
    ],
)
def test_files_that_argocd_skips(root, name, content, is_reported):
    write(root, {f"apps/jobs/{name}": content})
    found = [code for code, _ in findings(root, application("jobs", "apps/jobs"))]
    assert found == ["argocd-file-skipped"] * is_reported


def test_two_applications_with_one_name(root):
    found = findings(root, application("a", "apps/web"), application("a", "apps/jobs"))
    assert found == [("argocd-name-repeated", "name: a")]
    generated = application_set([listed({"name": "web"})])
    other = generated | {"metadata": {"name": "other", "namespace": "argocd"}}
    assert [code for code, _ in findings(root, generated, other)] == ["argocd-name-repeated"]
    assert [code for code, _ in findings(root, generated, application("web", "apps/jobs"))] == [
        "argocd-name-repeated"
    ]


def test_an_object_with_two_owners(root):
    first = application("a", "apps/web")
    assert [code for code, _ in findings(root, first, application("b", "apps/web"))] == [
        "argocd-object-shared"
    ]
    assert findings(root, first, application("b", "apps/web", namespace="other")) == []
    elsewhere = {"destination": {"name": "far", "namespace": "shop"}}
    assert findings(root, first, application("b", "apps/web", spec=elsewhere)) == []
    write(root, {"cluster.yaml": cluster_secret("far", IN_CLUSTER)})
    assert findings(root, first, application("b", "apps/web", spec=elsewhere)) != []


def test_a_root_that_deploys_itself_is_one_application(root):
    write(root, {"roots/root.yaml": application("root", "roots", targetRevision="main")})
    assert findings(root, application("root", "roots")) == []


@pytest.mark.parametrize(("tag", "is_go"), [("{{nmae}}", False), ("{{.name}}", False), ("{{.nmae}}", True)])
def test_a_key_that_stays_unfilled(root, tag, is_go):
    labels = {"labels": {"team": tag}}
    generated = application_set([listed({"name": "a"})], "a", "apps/web", metadata=labels, goTemplate=is_go)
    ((code, line),) = findings(root, generated)
    assert (code, tag in line) == ("argocd-key-unfilled", True)


def test_another_tools_template_is_no_key(root):
    annotations = {"annotations": {"legend": "{{pod}} on {{ $labels.instance }}"}}
    assert findings(root, application_set([listed({"name": "web"})], metadata=annotations)) == []


@pytest.mark.parametrize(
    ("patterns", "is_reported"),
    [
        (["apps/*/gone"], True),
        (["apps/*", "appz/*"], True),
        (["apps/*", "apps/*/later"], False),
    ],
)
def test_a_pattern_that_matches_nothing(root, patterns, is_reported):
    generated = application_set([git_generator(directories=patterns)], "{{path.basename}}", "{{path}}")
    assert [code for code, _ in findings(root, generated)] == ["argocd-generator-unmatched"] * is_reported


def test_a_wrong_path_points_at_the_element(root):
    found = findings(root, application_set([listed({"name": "web"}, {"name": "wbe"})]))
    assert found == [("path-missing", "- name: wbe")]


@pytest.mark.parametrize(
    "declaration",
    [
        application("a", "apps/web", plugin={"name": "vault"}),
        application("a", "apps/web", url="https://git.invalid/other/repository"),
        application("a", "apps/web", targetRevision="v9"),
        application("a", url="https://charts.invalid", chart="web", targetRevision="1.0.0"),
        application("a", "mixed"),
        application_set([{"pullRequest": {"github": {"owner": "a", "repo": "b"}}}]),
        application_set([listed({"name": "web"}), {"scmProvider": {}}]),
        application_set([{"matrix": {"generators": [listed({"name": "web"}), {"plugin": {}}]}}]),
        application_set([{"clusters": {"selector": {"matchLabels": {"a": "b"}}}}]),
        application_set([listed({"name": "a"})], "{{ randAlpha 3 }}", goTemplate=True),
    ],
)
def test_what_cannot_be_seen_is_neither_complete_nor_an_error(root, declaration):
    unit = render(root, declaration)
    assert unit.unknown and not unit.has_failed
    assert any("is not expanded" in each.message for each in unit.results)
    assert unit.resources is None or len(unit.resources) == 1


def test_the_scope_of_a_kind_comes_from_another_applications_crd(root):
    spec = {"group": "example.com", "scope": "Cluster", "names": {"kind": "Zone", "plural": "zones"}}
    crd = manifest("CustomResourceDefinition", "zones.example.com", "apiextensions.k8s.io/v1", spec=spec)
    objects = tuple(manifest(kind, "a", "example.com/v1") for kind in ("Zone", "Unknown"))
    write(root, {"crds/a.yaml": crd, "zones/a.yaml": objects})
    unit = render_all(root, application("zones", "zones"), application("crds", "crds")).units[0]
    assert [each.namespace for each in unit.resources] == ["", "shop"]


def test_a_departure_from_kustomize_is_a_warning(root):
    generator = {"name": "a", "behavior": "merge", "literals": ["b=2"]}
    kustomization = {"resources": ["a.yaml"], "secretGenerator": [generator]}
    write(
        root,
        {"s/a.yaml": manifest("Secret", "a", stringData={"a": "1"}), "s/kustomization.yaml": kustomization},
    )
    assert codes(render(root, application("a", "s")).results) == ["kustomize-loses-data"]
