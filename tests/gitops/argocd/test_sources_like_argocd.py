"""Applications render as in a real Argo CD: seeded mixes of every option, and files as people write them."""

import json
import random

import pytest

from tests.gitops.argocd.comparing import SEEDS, assert_same_objects
from tests.gitops.argocd.repositories import application, as_yaml, commit, deployment, git, manifest, settings
from tests.support.charts import archive_of, chart_files, helm, publish
from tests.support.loopback import serving

COMPONENT = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  namespace: {{ .Release.Namespace | quote }}
  values: {{ toJson .Values | quote }}
  type: {{ kindOf .Values.count }}
  kube: {{ .Capabilities.KubeVersion.Minor | quote }}
  {{- range list "apps/v1" "apps/v1/Deployment" "example.com/v1" }}
  {{ . }}: {{ $.Capabilities.APIVersions.Has . | quote }}
  {{- end }}
"""


def config_map(name, **metadata):
    return manifest("ConfigMap", name, metadata=metadata, data={"from": name})


ODD_FILES = {
    "no-name.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {generateName: a-}\n",
    "no-kind.yaml": "apiVersion: v1\nmetadata: {name: a}\n",
    "values-first.yaml": "a: 1\n---\napiVersion: v1\nkind: ConfigMap\n'metadata' : {name: a}\n",
    "values-last.yaml": as_yaml(config_map("a"), {"a": 1}),
    "broken.yaml": "a: [\n",
    "broken-manifest.yaml": as_yaml(config_map("a")) + "x: [\n",
    "a-list.yaml": "- a\n",
    "empty-documents.yaml": "---\n---\n" + as_yaml(config_map("a")) + "---\nnull\n---\n# end\n",
    "empty-map.yaml": as_yaml(config_map("a")) + "---\n{}\n",
    "repeated-key.yaml": as_yaml(config_map("a")) + "data: {a: b, a: c}\n",
    "number-annotation.yaml": as_yaml(config_map("a", annotations={"a": 1})),
    "null-maps.yaml": as_yaml(config_map("a", annotations=None, labels=None)),
    "yaml-1.1.yaml": as_yaml(manifest("X", "a"))
    + "x: {a: yes, 1: 0x10, d: 2020-01-01, f: 1.0, g: 1e3, o: 012}\n",
    "anchors.yaml": as_yaml(manifest("X", "a")) + "x: &x {a: 1}\nz: {<<: *x, b: 2}\n",
    "items.yaml": as_yaml({"apiVersion": "v1", "kind": "List", "items": [config_map("a"), config_map("b")]}),
    "null-items.yaml": "apiVersion: v1\nkind: List\nitems: null\n",
    "windows.yaml": b"\xef\xbb\xbf"
    + as_yaml(config_map("a"), config_map("b")).replace("\n", "\r\n").encode(),
    "utf-16.yaml": as_yaml(config_map("a")).encode("utf-16"),
    "text-after-separator.yaml": as_yaml(config_map("a")) + "--- " + json.dumps(config_map("b")),
    "upper.YAML": as_yaml(config_map("a")),
    "settings.json": '{"a": 1}',
    "two.json": json.dumps(config_map("a")) * 2,
    "array.json": json.dumps([config_map("a")]),
    "empty.json": "",
    "bom.json": b"\xef\xbb\xbf" + json.dumps(config_map("a")).encode(),
}
FILES = {
    **{f"odd/{name.lower()}/{name}": content for name, content in ODD_FILES.items()},
    "base/kustomization.yaml": {
        "resources": ["all.yaml"],
        "configMapGenerator": [{"name": "env", "literals": ["a=no"]}],
    },
    "base/all.yaml": (
        deployment("web", "web:1", "registry.invalid:5000/proxy:2"),
        deployment("jobs", "jobs@sha256:abc"),
        manifest("Service", "web", spec={"selector": {"app": "web"}}),
        manifest("ClusterRole", "reader", "rbac.authorization.k8s.io/v1"),
        config_map("elsewhere", namespace="other"),
    ),
    "overlay/kustomization.yaml": {
        "resources": ["../base"],
        "namePrefix": "own-",
        "namespace": "own",
        "commonLabels": {"team": "own"},
        "labels": [
            {"pairs": {"selected": "own"}, "includeSelectors": True},
            {"pairs": {"tier": "own"}},
            {"pairs": {"zone": "own"}, "includeTemplates": True},
            {"pairs": {"late": "own"}},
        ],
        "commonAnnotations": {"note": "own"},
        "images": [
            {"name": "web", "newName": "mirror/web", "newTag": "own"},
            {"name": "mirror/web", "newTag": "3"},
        ],
        "replicas": [{"name": "web", "count": 7}, {"name": "web", "count": 8}],
        "components": ["../components/paused"],
    },
    "overlay/patch.yaml": manifest("Deployment", "jobs", "apps/v1", spec={"minReadySeconds": 3}),
    "base/patch.yaml": manifest("Deployment", "jobs", "apps/v1", spec={"minReadySeconds": 4}),
    "components/paused/kustomization.yaml": COMPONENT | {"labels": [{"pairs": {"paused": "true"}}]},
    "components/extra/kustomization.yaml": COMPONENT | {"resources": ["extra.yaml"]},
    "components/extra/extra.yaml": config_map("extra"),
    "updated/kustomization.yaml": {"resources": ["../base"]},
    "updated/.argocd-source.yaml": {
        "kustomize": {"images": ["web:file"], "nameSuffix": None},
        "path": "base",
    },
    "updated/.argocd-source-app.yaml": {"kustomize": {"commonAnnotations": {"by": "file"}}},
    "reaching/kustomization.yaml": {"resources": ["../plain/a.yaml"]},
    "plain/a.yaml": (config_map("a"), manifest("Namespace", "n", metadata={"namespace": "wrong"})),
    "plain/b.yml": (config_map("b"), config_map("a", labels={"last": "true"})),
    "plain/c.json": json.dumps(config_map("c")),
    "plain/skipped.yaml": "# +argocd:skip-file-rendering\n" + as_yaml(config_map("skipped")),
    "plain/values.yaml": {"replicas": 2},
    "plain/sub/d.yaml": config_map("d"),
    "plain/sub.yaml": config_map("sub"),
    "plain/sub/deep/e.yaml": config_map("e"),
    "plain/.hidden/f.yaml": config_map("f"),
    "chart/Chart.yaml": {"apiVersion": "v2", "name": "chart", "version": "1.0.0"},
    "updated-chart/Chart.yaml": {"apiVersion": "v2", "name": "chart", "version": "1.0.0"},
    "updated-chart/templates/values.yaml": TEMPLATE,
    "updated-chart/.argocd-source.yaml": {"helm": {"parameters": [{"name": "count", "value": "3"}]}},
    "updated-chart/.argocd-source-updater.yaml": {
        "helm": {"parameters": [{"name": "count", "value": "4", "forcestring": True}]}
    },
    "chart/values.yaml": {"count": 1, "map": {"a": "chart", "b": "chart"}, "list": [1, 2]},
    "chart/values.schema.json": json.dumps({"properties": {"forbidden": False}}),
    "chart/prod.yaml": {"map": {"a": "prod"}, "list": [3]},
    "chart/app.yaml": {"map": {"b": None}},
    "chart/notes.txt": "one, two\n",
    "chart/templates/values.yaml": TEMPLATE,
    "chart/templates/test.yaml": manifest("Pod", "test", metadata={"annotations": {"helm.sh/hook": "test"}}),
    "chart/crds/crd.yaml": manifest("CustomResourceDefinition", "as.b.c", "apiextensions.k8s.io/v1"),
    "inflating/kustomization.yaml": {
        "helmCharts": [{"name": "chart", "releaseName": "inflated", "namespace": "a"}]
    },
    "inflating/charts/chart/Chart.yaml": {"apiVersion": "v2", "name": "chart", "version": "1.0.0"},
    "inflating/charts/chart/values.yaml": {"count": 1},
    "inflating/charts/chart/templates/values.yaml": TEMPLATE,
    "no-chart/HelmChart.yaml": config_map("a"),
    "umbrella/Chart.yaml": {
        "apiVersion": "v2",
        "name": "umbrella",
        "version": "1.0.0",
        "dependencies": [{"name": "chart", "version": "1.0.0", "repository": "file://../chart"}],
    },
    "envs/a.yaml": {"map": {"a": "env-a", "c": "env-a"}},
    "envs/b.yaml": {"map": {"a": "env-b"}},
    "envs/deep/c.yaml": {"count": 5},
}
JSON_PATCH = "- {op: add, path: /spec/paused, value: true}"
KUSTOMIZE_OPTIONS = {
    "namePrefix": ["p-", "-x-"],
    "nameSuffix": ["-s"],
    "namespace": ["set", "123"],
    "images": [
        ["web:2"],
        ["web=other/web", "jobs=*:4"],
        ["web=*:$ARGOCD_APP_REVISION_SHORT", "registry.invalid:5000/proxy@sha256:def"],
        ["web=new:*", "jobs:5@sha256:123"],
        ["web:1=a:2", "missing:1"],
        ["web:3", "web:4"],
        ["web"],
        ["web:$UNSET"],
    ],
    "replicas": [[{"name": "web", "count": 0}], [{"name": "jobs", "count": "3"}]] * 3
    + [[{"name": "x", "count": 1}]],
    "commonLabels": [
        {"a": "$ARGOCD_APP_NAME", "b": '"1"'},
        {"team": "app"},
        {"tier": "app", "zone": "app", "c": "no"},
    ],
    "forceCommonLabels": [True],
    "labelWithoutSelector": [True],
    "commonAnnotations": [{"a": "${ARGOCD_APP_SOURCE_PATH}:$$:$UNSET,$1a $"}, {"note": "app", "b": ""}],
    "forceCommonAnnotations": [True],
    "commonAnnotationsEnvsubst": [True],
    "patches": [
        [{"path": "patch.yaml"}],
        [{"target": {"kind": "Deployment", "labelSelector": "a!=b"}, "patch": JSON_PATCH}],
        [
            {
                "target": {"kind": "Service"},
                "patch": as_yaml(manifest("Service", "new")),
                "options": {"allowNameChange": True},
            }
        ],
    ],
    "components": [
        ["../components/extra"],
        ["../components/*"],
        ["../components/paused", "../components/gone"],
    ],
    "ignoreMissingComponents": [True],
}
DIRECTORY_OPTIONS = {
    "recurse": [True],
    "include": ["*.yaml", "{a.yaml,sub/*}", "[a-c].*", "?.yml", "sub/**"],
    "exclude": ["sub/*", "{*.json,*/e.yaml}", "[!a]*", "a.yaml"],
}
HELM_OPTIONS = {
    "releaseName": ["release"],
    "namespace": ["own"],
    "valueFiles": [
        ["prod.yaml", "$ARGOCD_APP_NAME.yaml"],
        ["../envs/b.yaml", "/envs/a.yaml"],
        ["/envs/b.yaml", "/envs/*.yaml"],
        ["../envs/**/*.yaml", "gone.yaml"],
        ["gone-*.yaml"],
        ["../../outside.yaml"],
    ],
    "ignoreMissingValueFiles": [True],
    "values": ["map: {a: text}\nname: $ARGOCD_APP_NAME\nflag: yes", "forbidden: 1"],
    "valuesObject": [{"map": {"a": "object", "b": None}, "count": 1000000}],
    "parameters": [
        [{"name": "count", "value": "3"}, {"name": "map.c", "value": "a,b\\,c"}],
        [{"name": "count", "value": "3", "forceString": True}, {"name": "list", "value": "{a,b}"}],
        [{"name": "list[1]", "value": "$ARGOCD_APP_NAMESPACE"}, {"name": "a\\.b", "value": ""}],
    ],
    "fileParameters": [[{"name": "map.file", "path": "notes.txt"}]],
    "skipCrds": [True],
    "skipTests": [True],
    "skipSchemaValidation": [True],
    "kubeVersion": ["1.29.0"],
    "apiVersions": [["example.com/v1"]],
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = commit(tmp_path_factory.mktemp("sources"), FILES | {"plain/a.yaml": config_map("old")})
    git(folder, "tag", "v1")
    git(folder, "tag", "v1.2.0")
    (folder / "link").symlink_to("base")
    commit(folder, FILES)
    git(folder, "tag", "v1.1.0")
    git(folder, "tag", "v2.0.0")
    return folder


@pytest.fixture
def compare(argocd, root):
    version = argocd.api_server.get("/version")

    def same(path, *others, name="app", remote_bases=False, **source):
        app = application(name, path, url=f"file://{root}", **source)
        options = {"kube_version": f"{version['major']}.{version['minor']}"}
        build = {"enable_helm": True, "remote_bases": remote_bases}
        return assert_same_objects(argocd, root, app, *others, options=options, **build)

    return same


def mix(options, seed):
    """Return some of the options. Over the seeds each value of each option is chosen."""
    chance = random.Random(seed)
    values = [(name, value) for name, choices in options.items() for value in choices]
    chosen = {name: chance.choice(choices) for name, choices in options.items() if chance.random() < 0.3}
    return chosen | dict([values[seed % len(values)]])


@pytest.mark.parametrize("seed", SEEDS)
def test_kustomize_overrides(compare, seed):
    options = mix(KUSTOMIZE_OPTIONS, seed)
    if seed % 3 == 0 and (options.get("labelWithoutSelector") or seed % 4 == 0):
        options["labelIncludeTemplates"] = True
    compare(["overlay", "base", "overlay", "updated", "base"][seed % 5], kustomize=options)


@pytest.mark.parametrize("key", ["selected", "tier", "late"])
@pytest.mark.parametrize("force", [False, True])
def test_a_label_that_the_kustomization_has_too(compare, key, force):
    options = {"commonLabels": {key: "app"}, "labelWithoutSelector": True, "forceCommonLabels": force}
    compare("overlay", kustomize=options | {"replicas": [{"name": "jobs", "count": 2}]})


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_directory_options(compare, seed):
    compare("plain", directory=mix(DIRECTORY_OPTIONS, seed))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) * 3 // 5])
def test_helm_options(compare, seed):
    compare("chart", helm=mix(HELM_OPTIONS, seed))


@pytest.mark.parametrize("name", ODD_FILES)
def test_odd_files(compare, name):
    compare(f"odd/{name.lower()}")


@pytest.mark.parametrize(
    "path",
    [
        "overlay",
        "updated",
        "chart",
        "./plain/",
        "base/../plain",
        "gone",
        "/plain",
        "../plain",
        "plain/a.yaml",
        "no-chart",
        "umbrella",
        "link",
    ],
)
def test_paths_and_the_choice_of_tool(compare, path):
    compare(path)


def test_a_link_is_built_only_if_the_tool_is_named(compare):
    assert compare("link", kustomize={"namePrefix": "a"}).resources


def test_two_tools_or_the_wrong_one(compare):
    assert compare("chart", helm={"skipCrds": True}, kustomize={"namePrefix": "a"}).has_failed
    assert compare("plain", kustomize={"namePrefix": "a"}).has_failed


def test_a_source_file_replaces_lists(compare):
    parameters = [{"name": "a", "value": "1", "forceString": True}, {"name": "b", "value": "2"}]
    assert compare("updated-chart", helm={"parameters": parameters}).is_complete


def test_a_source_file_as_image_updater_writes_it(compare):
    unit = compare("updated-chart", name="updater")
    assert (unit.resources[0].body["data"]["type"], unit.results) == ("string", [])


def test_a_pinned_revision(compare, root):
    for revision in ("v1", git(root, "rev-parse", "v1"), "1.*", ">=1.0.0 <2"):
        assert "old" in [each.name for each in compare("plain", targetRevision=revision).resources]
    assert "old" not in [each.name for each in compare("plain", targetRevision="main").resources]


@pytest.mark.parametrize("value_file", ["$values/envs/a.yaml", "$values/envs/*.yaml", "$valeus/envs/a.yaml"])
def test_several_sources(compare, root, value_file):
    url = f"file://{root}"
    sources = [
        {"repoURL": url, "path": "chart", "helm": {"valueFiles": [value_file]}},
        {"repoURL": url, "ref": "values"},
        {"repoURL": url, "path": "plain"},
        {"repoURL": url, "path": "base"},
    ]
    assert compare(None, spec={"sources": sources}).has_failed == ("valeus" in value_file)


def test_a_chart_from_a_repository_with_values_from_git(compare, root, tmp_path):
    files = {"templates/values.yaml": TEMPLATE, "values.yaml": "count: 1\n", "prod.yaml": "count: 2\n"}
    publish(
        tmp_path, {each: archive_of(chart_files(version=each, more=files)) for each in ("1.0.0", "1.1.0")}
    )
    helm("repo", "index", tmp_path)
    with serving(tmp_path) as server:
        options = {"valueFiles": ["prod.yaml", "$values/envs/a.yaml"]}
        chart = {"repoURL": server.url, "chart": "echo", "targetRevision": "1.x", "helm": options}
        sources = [chart, {"repoURL": f"file://{root}", "ref": "values"}]
        unit = compare(None, spec={"sources": sources}, remote_bases=True)
    assert '"count":2,"map":{"a":"env-a"' in str([each.body for each in unit.resources])


def test_a_chart_in_a_kustomization(argocd, compare):
    entries = {"kustomize.buildOptions": "--enable-helm"}
    assert compare("inflating", settings({})).has_failed
    with argocd.configured(entries):
        assert compare("inflating", settings(entries)).is_complete
        overrides = {"kubeVersion": "1.29.0", "apiVersions": ["example.com/v1"]}
        assert compare("inflating", settings(entries), kustomize=overrides).is_complete


@pytest.mark.parametrize(
    "entries",
    [
        {"application.resourceTrackingMethod": "label"},
        {"application.resourceTrackingMethod": "annotation+label", "application.instanceLabelKey": "owner"},
        {
            "installationID": "one",
            "kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone --reorder=none",
        },
    ],
    ids=lambda entries: next(iter(entries.values())),
)
def test_settings(argocd, compare, entries):
    with argocd.configured(entries):
        assert compare("overlay", settings(entries)).is_complete
        assert compare("reaching", settings(entries)).has_failed == ("installationID" not in entries)
