"""ApplicationSets generate what a real Argo CD generates: seeded trees of generators, and each template."""

import random

import pytest

from tests.gitops.argocd.comparing import SEEDS, assert_same_applications
from tests.gitops.argocd.repositories import application_set, cluster_secret, commit, listed

FILES = {
    "apps/Shop_Front/config.yaml": "env: prod\nsize: 1e6\nnested: {list: [1, 2.5, null, true], flag: yes}\n",
    "apps/jobs/config.yaml": "- {env: dev, tier: a}\n- {env: prod, tier: b}\n",
    "apps/jobs/deep/config.json": '{"env": "dev", "path": "own"}',
    "apps/.hidden/config.yaml": "",
    "envs/dev/a/x.txt": "",
    "envs/prod/b/x.txt": "",
    "top.yaml": "env: top\n---\nenv: second\n",
}
KEYS = [
    "env",
    "tier",
    "name",
    "server",
    "project",
    "values.a",
    "values.b",
    "size",
    "nested.flag",
    "path.basename",
]
FLAT_KEYS = [
    *KEYS,
    "path",
    "path[1]",
    "path.filenameNormalized",
    "nested.list.1",
    "metadata.labels.env",
    "p.path",
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return commit(tmp_path_factory.mktemp("generators"), FILES)


@pytest.fixture(scope="module")
def secrets(argocd):
    server = f"https://127.0.0.1:{argocd.api_server.port}"
    secrets = [
        cluster_secret(
            "Prod_EU", f"{server}/eu", {"env": "prod", "gpu": "true"}, {"team": "a b"}, project="default"
        ),
        cluster_secret("dev", f"{server}/dev", {"env": "dev"}),
    ]
    with argocd.knowing_clusters(secrets):
        yield secrets


@pytest.fixture
def compare(argocd, root, secrets):
    return lambda *arguments, **fields: assert_same_applications(
        argocd, root, application_set(*arguments, **fields), *secrets
    )


class RandomGenerators:
    def __init__(self, seed, url):
        self.chance, self.url, self.is_go = random.Random(seed), url, seed % 2 == 0
        self.seconds = 0

    def tag(self, key):
        return f"{{{{ .{key} }}}}" if self.is_go else f"{{{{{key}}}}}"

    def entry(self, depth=0, kind=None):
        kinds = ["list", "directories", "files", "clusters"] + ["matrix", "merge"] * (depth < 2)
        entry = getattr(self, kind or self.chance.choice(kinds))(depth)
        if self.chance.random() < 0.2:
            key = self.chance.choice(["env", "values.a", "metadata.labels.env", "path.basename"])
            operator = self.chance.choice(["In", "NotIn"])
            entry["selector"] = {
                "matchExpressions": [{"key": key, "operator": operator, "values": ["dev", "jobs"]}]
            }
        return entry

    def values(self, key):
        # Since 3.5, which is newer than the peer, the first generator of a matrix would fill the tag in.
        text = key if self.seconds else self.tag(key)
        return self.chance.choice([{}, {}, {"values": {"a": text}}, {"values": {"a": "dev", "b": ""}}])

    def list(self, depth):
        elements = [
            {"env": "prod", "tier": "b"},
            {"env": "dev", "values": {"b": "list"}},
            {"name": "dev", "env": "x"},
        ]
        entry = listed(*self.chance.sample(elements, self.chance.randint(1, 3)))
        if self.chance.random() < 0.3:
            entry["list"]["elementsYaml"] = "- {env: yaml, size: 3}"
        return entry

    def git(self, **fields):
        prefix = self.chance.choice([{}, {"pathParamPrefix": "p"}])
        return {"git": {"repoURL": self.url, "revision": "HEAD", **fields, **prefix, **self.values("env")}}

    def directories(self, depth):
        patterns = [
            "apps/*",
            "*/*/*",
            "apps/**",
            "envs/[d-e]?v",
            "*",
            *[f"envs/{self.tag('env')}/*"] * bool(depth),
        ]
        excluded = self.chance.choice([[], [{"path": "*/jobs", "exclude": True}]])
        return self.git(directories=[{"path": self.chance.choice(patterns)}, *excluded])

    def files(self, depth):
        patterns = [
            "apps/*/config.yaml",
            "apps/**/*.json",
            "*.yaml",
            "./top.yaml",
            "apps/jobs",
            "**/top.yaml",
        ]
        excluded = self.chance.choice([[], [{"path": "apps/jobs/*.yaml", "exclude": True}]])
        return self.git(files=[{"path": self.chance.choice(patterns)}, *excluded])

    def clusters(self, depth):
        selectors = [
            {},
            {"matchLabels": {"env": "prod"}},
            {"matchExpressions": [{"key": "gpu", "operator": "DoesNotExist"}]},
        ]
        return {"clusters": {"selector": self.chance.choice(selectors), **self.values("name")}}

    def matrix(self, depth):
        first = self.entry(depth + 1)
        self.seconds += 1
        second = self.entry(depth + 1)
        self.seconds -= 1
        return {"matrix": {"generators": [first, second]}}

    def merge(self, depth):
        kind, key = self.chance.choice([("clusters", "name"), ("list", "env")])
        others = [
            self.entry(depth + 1, self.chance.choice([kind, "list"]))
            for _ in range(self.chance.randint(1, 2))
        ]
        return {"merge": {"mergeKeys": [key], "generators": [self.entry(depth + 1, kind), *others]}}


@pytest.mark.parametrize("seed", range(len(SEEDS) * 3))
def test_trees_of_generators(compare, root, seed):
    generators = RandomGenerators(seed, f"file://{root}")
    entry = generators.entry(kind=["matrix", "merge", None][seed % 3])
    if generators.is_go:
        name, text = "{{ toJson . | sha256sum }}", "{{ . }}\n{{ toYaml . }}"
    else:
        name = text = " ".join(map(generators.tag, FLAT_KEYS))
    unit = compare([entry], name, "app", metadata={"annotations": {"all": text}}, goTemplate=generators.is_go)
    assert not unit.unknown


@pytest.mark.parametrize(
    "text",
    [
        '{{ index .metadata.labels "x" }}|{{ .metadata.labels.x }}|{{ index . "x" }}|{{ .x.y }}',
        '{{ .x | quote }}|{{ .x | default "a" }}|{{ .x | toYaml }}|{{ eq .x "a" }}|{{ printf "%s" .x }}',
        "{{ .x | upper }}",
        "{{ .name.x }}",
        '{{ hasKey .metadata.labels "env" }}',
        '{{ dig "labels" "env" "none" .metadata }}',
        '{{ dig "x" "y" "none" . }}',
        '{{ hasKey . "name" }} {{ len .metadata.labels }} {{ empty .metadata.labels }}',
        "{{ range $k, $v := .metadata.labels }}{{ $k }}={{ $v }},{{ end }}"
        "{{ with .values }}{{ .a }}{{ end }}",
        '{{ normalize .name }} {{ slugify "Hé & co_x.y@z" }}',
        '{{ slugify 8 "ab cd efgh" }} {{ slugify 6 false "ab cd ef" }}',
        '{{ fromYaml "a: 1000000\\nb: yes" }} {{ fromYamlArray "- 1" }} {{ toYaml "a" }} {{ toYaml list }}',
        '{{ fromYaml "- 1" }}',
        '{{ $d := dict "a" 1.5 }}{{ $_ := set $d "l" .metadata.labels }}'
        "{{ toYaml $d | nindent 2 }}{{ toPrettyJson $d }}",
        '{{ splitList "_" .name | last | lower | trunc 1 }} {{ ternary "a" "b" (contains "EU" .name) }}',
        '{{ semverCompare ">=1.2" "1.3.0" }} {{ add 1 "2" }} {{ regexReplaceAll "[A-Z]" .name "-" }}',
        '{{ env "HOME" }}',
        "{{ name }}",
    ],
)
@pytest.mark.parametrize("option", ["missingkey=default", "missingkey=zero", "missingkey=error"])
def test_go_templates(compare, text, option):
    generator = {"clusters": {"selector": {"matchLabels": {"env": "prod"}}, "values": {"a": "{{ .name }}"}}}
    compare(
        [generator],
        "a",
        "a",
        metadata={"annotations": {"a": text}},
        goTemplate=True,
        goTemplateOptions=[option],
    )


@pytest.mark.parametrize(
    "text", ["{{ a }}{{b}}{{}}", "{{a}} {{", "{{ a", "{{{a}}}", "{{\na}}", "{{a}}{{\na}}", "{{.a}}"]
)
def test_default_templates(compare, text):
    compare([listed({"a": "1"})], "a", "a", metadata={"annotations": {"a": text, "{{a}}": "key"}})


@pytest.mark.parametrize(
    "patch",
    [
        "# nothing",
        "metadata: {finalizers: [x], name: z, namespace: q, labels: {a: '{{ .a }}'}}",
        "spec: {project: p, info: [{name: a}], destination: null, unknown: 1}",
        "{{ if .auto }}spec: {syncPolicy: {automated: {prune: {{ .auto }}, selfHeal: false}}}{{ end }}",
        '{"spec": {"source": {"helm": {"valueFiles": {{ toJson .files }}}}}}',
        "spec: {source: {$patch: replace, path: z}}",
        "spec: {source: {helm: {valuesObject: {z: null, new: {q: 1}}}}}",
        "spec: {source: {helm: {valuesObject: {map: {c: 2}}}}}",
        "spec: {source: {targetRevision: 1.2}}",
        "spec: [",
    ],
)
def test_template_patch(compare, patch):
    source = {"helm": {"valuesObject": {"map": {"b": 1, "gone": None}, "z": 1}, "valueFiles": ["old"]}}
    element = {"a": "1", "auto": True, "files": ["a", "b"]}
    compare([listed(element)], "a", "a", source=source, goTemplate=True, templatePatch=patch)


def test_a_generators_own_template(compare):
    generator = listed({"name": "a"})
    source = {"path": "own/{{name}}", "helm": {"valuesObject": {"own": 1}}}
    spec = {"project": "", "source": source, "syncPolicy": {"automated": {"prune": False}}}
    generator["list"]["template"] = {"metadata": {"annotations": {"a": "", "c": "own"}}, "spec": spec}
    common = {
        "helm": {"valuesObject": {"b": 1}, "skipCrds": True},
        "spec": {"syncPolicy": {"automated": {"prune": True}}},
    }
    unit = compare([generator, listed({"name": "b"})], metadata={"annotations": {"a": "1"}}, source=common)
    assert [each.body["spec"]["source"]["path"] for each in unit.resources] == ["own/a", "apps/b"]


def test_empty_and_unknown_fields(compare):
    source = {
        "targetRevision": "",
        "helm": {"valueFiles": [], "parameters": [{"name": "", "forceString": False}], "skipCrds": False},
        "kustomize": {"replicas": [{"name": "", "count": 0}], "patches": [{"target": {"kind": ""}}]},
        "directory": {"recurse": False, "jsonnet": {}},
        "plugin": {"env": [{"name": "a"}], "parameters": [{"name": "a", "string": "", "array": []}]},
        "spec": {
            "syncPolicy": {"automated": {"prune": False}, "retry": {"limit": 0, "backoff": {"factor": 0}}},
            "revisionHistoryLimit": 0,
            "ignoreDifferences": [{"group": "", "jsonPointers": []}],
            "unknown": 1,
        },
    }
    assert compare([listed({"name": "a"})], source=source).is_complete


@pytest.mark.parametrize(
    "fields",
    [
        {"syncPolicy": {"preserveResourcesOnDeletion": True}},
        {"metadata": {"finalizers": ["own"], "namespace": "elsewhere"}},
    ],
)
def test_finalizers(compare, fields):
    assert compare([listed({"name": "a"})], **fields).is_complete


@pytest.mark.parametrize(
    "generator",
    [
        listed({}),
        listed({"name": 1}),
        listed({"name": "a", "values": {"b": {}}}),
        listed({"name": "a"}, {"name": "a"}),
        {"matrix": {"generators": [listed({"name": "a"}), {}]}},
        {"matrix": {"generators": [listed({"a": "b"}), {"list": {"elementsYaml": "[name: 3, name: no]"}}]}},
        {"matrix": {"generators": [listed({"name": "a"})]}},
        {"matrix": {"generators": [listed({"name": "a"}), listed({"name": "b"})]}},
        {"matrix": {"generators": [listed({"e": "- name: b"}), {"list": {"elementsYaml": "{{e}}"}}]}},
        {"merge": {"mergeKeys": ["x"], "generators": [listed({"name": "a"}, {"name": "b"}), listed()]}},
        {"merge": {"generators": [listed({"name": "a"}), listed()]}},
        {"clusters": {"flatList": True}},
    ],
)
def test_odd_generators(compare, generator):
    compare([generator])


@pytest.mark.parametrize("nesting", ["", "matrix", "merge"])
@pytest.mark.parametrize("dot", ["", "."])
@pytest.mark.parametrize("kind", ["clusters", "selector", "list"])
def test_what_the_first_of_a_matrix_fills_in(compare, nesting, dot, kind):
    env, name, value = (f"{{{{{dot}{key}}}}}" for key in ("env", "name", "values.a"))
    second = {
        "clusters": {"clusters": {"values": {"a": f"{env}-{name}" if dot else name}}},
        "selector": {
            "clusters": {
                "selector": {"matchExpressions": [{"key": "env", "operator": "In", "values": [env]}]}
            }
        },
        "list": listed({"name": env, "values": {"a": env}}),
    }[kind]
    if nesting:
        second = {nesting: {"generators": [second, listed({"z": "z"})]}}
        second[nesting] |= {"mergeKeys": ["name"]} if nesting == "merge" else {}
    matrix = {"matrix": {"generators": [listed({"env": "prod"}), second]}}
    assert compare([matrix], name, value, goTemplate=bool(dot)).is_complete


def test_a_flat_list_of_clusters(compare):
    generator = {
        "clusters": {"flatList": True, "selector": {"matchLabels": {"env": "dev"}}, "values": {"a": "b"}}
    }
    unit = compare(
        [generator], "a", "{{ range .clusters }}{{ .name }}/{{ .values.a }}{{ end }}", goTemplate=True
    )
    assert unit.resources[0].body["spec"]["source"]["path"] == "dev/b"
