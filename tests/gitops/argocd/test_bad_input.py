"""Any wrong field gives a finding with a place, never an exception; and what is too large is refused."""

import copy

import pytest

from krm.kyaml.nodes import leaves
from tests.gitops.argocd.repositories import (
    URL,
    application,
    application_set,
    cluster_secret,
    codes,
    commit,
    deployment,
    listed,
    render,
    render_all,
    settings,
    write,
)

KUSTOMIZE = {
    "images": ["web:2"],
    "replicas": [{"name": "web", "count": 1}],
    "commonLabels": {"a": "b"},
    "components": ["../part"],
    "patches": [{"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /a, value: 1}"}],
}
SOURCES = [
    {"repoURL": URL, "path": "web", "targetRevision": "main", "kustomize": KUSTOMIZE},
    {"repoURL": URL, "path": "plain", "directory": {"include": "*", "exclude": "x"}, "ref": "v"},
    {"repoURL": URL, "chart": "a", "helm": {"valueFiles": ["$v/c.yaml"], "fileParameters": [{"path": "a"}]}},
]
GIT = {"git": {"repoURL": URL, "revision": "HEAD", "files": [{"path": "c.yaml"}], "values": {"a": "b"}}}
SELECTOR = {"matchExpressions": [{"key": "a", "operator": "NotIn", "values": ["b"]}], "matchLabels": {}}
MERGE = {
    "merge": {
        "mergeKeys": ["name"],
        "generators": [{"clusters": {"selector": SELECTOR}}, listed({"name": "a"})],
    }
}
WRONG = [None, 7, True, "", "../\0{{", [], [None], {"a": [{}]}]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {
        "web/kustomization.yaml": {"resources": ["all.yaml"]},
        "web/all.yaml": deployment("web"),
        "part/kustomization.yaml": {"kind": "Component", "namePrefix": "p"},
        "plain/a.yaml": deployment("a"),
        "c.yaml": {"env": "a"},
    }
    return commit(tmp_path_factory.mktemp("bad"), files)


def spoilt(document, *tops):
    """Yield copies of a document, each with one node below `tops` replaced by a wrong one."""
    paths = {path[:n] for path, _ in leaves(document) for n in range(1, len(path) + 1) if path[0] in tops}
    for number, path in enumerate(sorted(paths, key=repr)):
        for wrong in WRONG[number % 2 :: 2]:
            twin = node = copy.deepcopy(document)
            for part in path[:-1]:
                node = node[part]
            node[path[-1]] = wrong
            yield twin


def assert_answered(root, *documents):
    cluster = render_all(root, *documents)
    for result in cluster.unit_results:
        assert result.at.position(), (str(result), documents)
    assert all(unit.resources is not None or unit.has_failed or unit.unknown for unit in cluster.units)
    cluster.check_together()


@pytest.mark.parametrize(
    "declaration",
    [
        application("a", spec={"sources": SOURCES, "syncPolicy": {"automated": {"prune": True}}}),
        application_set([{"matrix": {"generators": [GIT, MERGE]}}], path="plain", templatePatch="{}"),
        application_set([GIT | {"selector": SELECTOR}], "{{.env}}", "plain", goTemplate=True),
    ],
    ids=["sources", "nested", "go"],
)
def test_each_field_of_a_declaration(root, declaration):
    for twin in spoilt(declaration, "spec"):
        assert_answered(root, twin)


def test_each_field_of_the_settings_and_of_a_cluster(root):
    generated = application_set([{"clusters": {}}], path="plain")
    for twin in spoilt(settings({"kustomize.buildOptions": "--reorder"}), "data"):
        assert_answered(root, application("a", "web"), twin)
    for twin in spoilt(cluster_secret("a", "https://a.invalid"), "stringData"):
        assert_answered(root, generated, twin)


@pytest.mark.parametrize("text", ["a: [", "- a", "kustomize: 7", "kustomize: {images: web}", b"\xff\xfe\x00"])
def test_a_broken_source_file(tmp_path, text):
    root = commit(tmp_path, {"plain/.argocd-source.yaml": text})
    (error,) = render(root, application("a", "plain")).results
    assert (error.severity, error.at.position().file.endswith(".argocd-source.yaml")) == ("error", True)


def test_a_matrix_past_the_limit(root):
    sides = [listed(*({key: str(number)} for number in range(150))) for key in "ab"]
    unit = render(root, application_set([{"matrix": {"generators": sides}}], "{{a}}-{{b}}"))
    assert codes(unit.results) == ["limit-exceeded"]


def test_a_template_that_runs_away(root):
    name = "{{ range until 100000 }}{{ repeat 100000 `a` }}{{ end }}"
    assert codes(render(root, application_set([listed({"a": "b"})], name, goTemplate=True)).results) == [
        "limit-exceeded"
    ]


def test_applications_that_deploy_each_other_are_rendered_once(tmp_path):
    first, second = application("a", "a"), application("b", "b")
    root = write(commit(tmp_path), {"a/b.yaml": second, "b/a.yaml": first})
    assert [unit.key.name for unit in render_all(root, first).units] == ["a", "b"]
