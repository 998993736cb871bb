"""FluxInstances and ResourceSets."""

import pytest

from krm.gitops.flux.operator.templates import slugify
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest

API = "fluxcd.controlplane.io/v1"


def resource_set(**spec):
    return manifest(API, "ResourceSet", "set", "apps", spec=spec)


def provider(name, kind="Static", labels=None, status=None, **values):
    spec = {"type": kind, "defaultValues": values}
    return manifest(
        API,
        "ResourceSetInputProvider",
        name,
        "apps",
        {"labels": labels or {}},
        spec=spec,
        status=status or {},
    )


def item(name, annotations=None, **data):
    metadata = {"name": name, "namespace": "apps", "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


@pytest.fixture
def expand(project):
    def run(objects, files=None, **options):
        root = project({"ks.yaml": flux_object(), "app/objects.yaml": objects, **(files or {})})
        done = Rendered(root, **options)
        done.made = [each for unit in done.cluster.units[1:] for each in unit.resources or ()]
        done.made_names = [each.name for each in done.made]
        return done

    return run


def test_each_template_is_rendered_for_each_input(expand):
    off = {
        "fluxcd.controlplane.io/reconcile": '<< if eq inputs.team "Red" >>disabled<< else >>enabled<< end >>'
    }
    done = expand(
        resource_set(
            inputs=[{"team": "Blue Sky", "n": 1}, {"team": "Red", "n": 2}],
            commonMetadata={"labels": {"a": "b"}},
            resources=[
                item("<< inputs.team | slugify >>", number="<< inputs.n >>", text="<< inputs.n | quote >>"),
                item("shared", first="<< inputs.team >>", by="<< inputs.provider.kind >>"),
                item("only-<< inputs.n >>", off),
            ],
        )
    )
    assert (done.made_names, done.codes) == (["blue-sky", "red", "shared", "only-1"], [])
    assert done.data("red") == {"number": 2, "text": "2"}
    assert done.data("shared") == {"first": "Blue Sky", "by": "ResourceSet"}
    assert done.made[0].labels == {
        "a": "b",
        "resourceset.fluxcd.controlplane.io/name": "set",
        "resourceset.fluxcd.controlplane.io/namespace": "apps",
    }


def test_a_text_of_many_documents_and_steps(expand):
    text = """\
<<- range $name := inputs.names >>
---
apiVersion: v1
kind: ConfigMap
metadata: {name: << $name >>, namespace: apps}
data: << inputs.data | toYaml | nindent 2 >>
<<- end >>
"""
    steps = [{"name": "a", "resources": [item("first")]}, {"name": "b", "resourcesTemplate": text}]
    done = expand(resource_set(inputs=[{"names": ["a", "b"], "data": {"k": "v", "l": "1"}}], steps=steps))
    assert (done.made_names, done.data("b")) == (["first", "a", "b"], {"k": "v", "l": "1"})


def test_providers_by_name_and_by_selector(expand):
    providers = (
        provider("a", env="dev")
        + provider("b", labels={"x": "1"}, env="prod")
        + provider("c", labels={"x": "2"}, env="no")
    )
    selector = {
        "matchExpressions": [
            {"key": "x", "operator": "Exists"},
            {"key": "x", "operator": "NotIn", "values": ["2"]},
        ]
    }
    spec = {"inputs": [{"env": "own"}], "inputsFrom": [{"name": "a"}, {"selector": selector}]}
    assert expand(providers + resource_set(**spec, resources=[item("<< inputs.env >>")])).made_names == [
        "own",
        "dev",
        "prod",
    ]


def test_permute(expand):
    done = expand(
        provider("my-env", env="prod")
        + resource_set(
            inputStrategy={"name": "Permute"},
            inputs=[{"app": "a"}, {"app": "b"}],
            inputsFrom=[{"name": "my-env"}],
            resources=[item("<< inputs.set.app >>-<< inputs.my_env.env >>", id="<< inputs.id | quote >>")],
        )
    )
    assert done.made_names == ["a-prod", "b-prod"]
    assert done.data("a-prod") != done.data("b-prod")


@pytest.mark.parametrize(("strategy", "names"), [("Flatten", ["own"]), ("Permute", [])])
def test_an_input_that_needs_a_server_is_not_expanded(strategy, names, expand):
    spec = {"inputStrategy": {"name": strategy}, "inputs": [{"id": "own"}], "inputsFrom": [{"name": "prs"}]}
    done = expand(
        provider("prs", "GitHubPullRequest") + resource_set(**spec, resources=[item("<< inputs.id >>")])
    )
    assert (done.made_names, done.codes) == (names, ["flux-inputs-unknown"])
    assert not done.cluster.units[1].is_complete and not done.cluster.units[1].has_failed


def test_a_copy_from_the_cluster_gives_the_inputs_of_a_server(expand, tmp_path):
    copy = provider("prs", "GitHubPullRequest", status={"exportedInputs": [{"id": "7"}]})
    objects = provider("prs", "GitHubPullRequest") + resource_set(
        inputsFrom=[{"name": "prs"}], resources=[item("pr-<< inputs.id >>")]
    )
    assert expand(objects, {"copy.yaml": copy}, vars_from=[str(tmp_path / "copy.yaml")]).made_names == [
        "pr-7"
    ]


@pytest.mark.parametrize(
    ("name", "code", "field"),
    [
        ("<< inputs.tean >>", "template-invalid", ("metadata", "name")),
        ("<< if >>", "template-invalid", ("metadata", "name")),
        ('<< "" >>', "resource-invalid", ()),
    ],
)
def test_a_broken_template_is_an_error_at_its_item(name, code, field, expand):
    done = expand(resource_set(inputs=[{"team": "a"}], resources=[item("fine"), item(name)]))
    assert (done.errors, done.reported[0].at.path) == ([code], ("spec", "resources", 1, *field))
    assert "line " not in done.reported[0].message


def test_copy_from(expand):
    copy = item("copy", {"fluxcd.controlplane.io/copyFrom": "shared/vars"})
    assert expand(config_map("vars", "shared", a="b") + resource_set(resources=[copy])).data("copy") == {
        "a": "b"
    }


def test_kustomizations_of_a_set_are_followed_except_under_compat(expand):
    objects = resource_set(inputs=[{"name": "inner"}], resourcesTemplate=flux_object("<< inputs.name >>"))
    files = {"inner/a.yaml": config_map("deep", "apps")}
    assert expand(objects, files, recursive=True).made_names == ["inner", "deep"]
    assert expand(objects, files, recursive=True, compat=True).made_names == []


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("feat/Add_Café & Tea!", "feat-add_cafe-and-tea"),
        ("word-" * 20, "word-" * 11 + "word"),
        ("x" * 70, "x" * 63),
    ],
)
def test_slugify(text, slug):
    assert slugify(text) == slug


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("GitRepository", {"url": "u", "ref": {"name": "r"}}),
        ("OCIRepository", {"url": "u", "ref": {"tag": "r"}}),
        ("Bucket", {"endpoint": "u", "bucketName": "r"}),
    ],
)
def test_an_instance_makes_a_source_and_a_kustomization(kind, fields, expand):
    patches = [
        {"patch": "- {op: add, path: /spec/wait, value: true}", "target": {"kind": "Kustomization"}},
        {"patch": "- {op: remove, path: /spec/template}", "target": {"kind": "Deployment"}},
        {"patch": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller}}"},
    ]
    sync = {"kind": kind, "url": "u", "ref": "r", "path": "clusters/a", "pullSecret": "login"}
    done = expand(
        manifest(API, "FluxInstance", "flux", "ops", spec={"sync": sync, "kustomize": {"patches": patches}})
    )
    assert ([str(each) for each in done.made], done.codes) == (
        [f"{kind} ops/ops", "Kustomization ops/ops"],
        [],
    )
    assert done.made[0].body["spec"] == {"interval": "1m", "secretRef": {"name": "login"}, **fields}
    assert done.made[1].body["spec"] == {
        "interval": "10m0s",
        "path": "clusters/a",
        "prune": True,
        "sourceRef": {"kind": kind, "name": "ops"},
        "wait": True,
    }
    assert done.made[1].at.child("spec", "path").path == ("spec", "sync", "path")


@pytest.mark.parametrize(
    ("spec", "codes"),
    [
        ({"resources": item("a")}, ["field-type"]),
        ({"inputs": ["a"]}, ["field-type"]),
        ({"inputStrategy": {"name": "permute"}}, ["field-value"]),
        ({"resource": [item("a")]}, ["field-ignored"]),
        (
            {
                "wait": True,
                "dependsOn": [],
                "serviceAccountName": "a",
                "steps": [{"name": "a", "timeout": "1m", "resourcesTemplate": "# none"}],
            },
            [],
        ),
    ],
)
def test_a_misshapen_set_is_reported(spec, codes, expand):
    assert expand(resource_set(**spec)).codes == codes


def test_an_action_longer_than_a_line(expand):
    words = " ".join(["word"] * 30)
    template = item("a", text=f'<< printf "%s {words}" inputs.a | quote >>')
    assert expand(resource_set(inputs=[{"a": "b"}], resources=[template])).data("a") == {"text": f"b {words}"}


def test_providers_count_in_the_order_of_their_names(expand):
    references = [{"name": "west"}, {"name": "east"}]
    objects = resource_set(inputsFrom=references, resources=[item("shared", tier="<< inputs.tier >>")])
    done = expand(objects + provider("west", tier="gold") + provider("east", tier="basic"))
    assert (done.data("shared"), done.stand_ins) == ({"tier": "basic"}, [])


def test_to_yaml_keeps_its_final_newline(expand):
    text = "<< inputs.limits | toYaml | b64enc >>"
    done = expand(resource_set(inputs=[{"limits": {"a": "b"}}], resources=[item("encoded", text=text)]))
    assert done.data("encoded") == {"text": "YTogYgo="}


def test_a_build_warns_of_the_id_of_a_static_provider(expand):
    objects = resource_set(inputsFrom=[{"name": "west"}], resources=[item("app-<< inputs.id >>")])
    assert len(expand(objects + provider("west")).stand_ins) == 1
