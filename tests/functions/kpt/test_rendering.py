"""The functions under the real kpt."""

import json

import pytest

from krm.kyaml.nodes import dig
from tests.support.peers import require
from tests.support.protocol import documents, execute

NAMESPACE = "NamespaceTransformer", {"namespace": "prod"}


def set_pipeline(package, *steps):
    """Each step is a config's kind and fields."""
    for number, (kind, fields) in enumerate(steps):
        config = {"apiVersion": "krm/v1", "kind": kind, "metadata": {"name": f"step{number}"}} | fields
        (package / f"step{number}.yaml").write_text(json.dumps(config))
    mutators = [{"exec": "krm-fn", "configPath": f"step{number}.yaml"} for number in range(len(steps))]
    kptfile = {"apiVersion": "kpt.dev/v1", "kind": "Kptfile", "metadata": {"name": "shop"}}
    (package / "Kptfile").write_text(json.dumps(kptfile | {"pipeline": {"mutators": mutators}}))


def kpt(package, *arguments):
    return execute(require("kpt"), "fn", *arguments, cwd=package)


def files(package):
    return {path.name: path.read_text() for path in package.iterdir()}


def settled_files(package, folder):
    """The files of a folder, after a check that a second render of the package changed none."""
    renders = []
    for _ in range(2):
        reply = kpt(package, "render", "--allow-exec")
        assert reply.status == 0, reply.stderr
        renders.append(files(folder))
    assert renders[0] == renders[1]
    return renders[0]


def render_twice(package):
    """The objects by kind."""
    rendered = settled_files(package, package)
    assert "internal.config" not in "".join(rendered.values())
    found = [each for name, text in rendered.items() if name.endswith(".yaml") for each in documents(text)]
    objects = [each for each in found if each["apiVersion"] != "krm/v1"]
    assert len({each["kind"] for each in objects}) == len(objects)
    return {each["kind"]: each for each in objects}


def assert_references_hold(objects):
    pod = dig(objects["Deployment"], "spec", "template", "spec")
    assert pod["volumes"][0]["secret"]["secretName"] == objects["Secret"]["metadata"]["name"]
    assert (
        pod["containers"][0]["envFrom"][0]["configMapRef"]["name"] == objects["ConfigMap"]["metadata"]["name"]
    )


def test_a_pipeline_renders_once_and_follows_a_changed_file(package):
    (package / "login.env").write_text("password=first\n")
    set_pipeline(
        package,
        ("SecretGenerator", {"name": "login", "envs": ["login.env"], "emitStringData": True}),
        ("ConfigMapGenerator", {"name": "settings", "literals": ["mode=fast"]}),
        NAMESPACE,
        ("ImageTagTransformer", {"imageTag": {"name": "nginx", "newName": "mirror/nginx", "newTag": "2"}}),
        ("LabelTransformer", {"labels": {"team": "shop"}, "includeSelectors": True}),
        ("AnnotationsTransformer", {"annotations": {"owner": "shop"}}),
        ("ReplicaCountTransformer", {"replica": {"name": "web", "count": 3}}),
    )
    first = render_twice(package)
    assert_references_hold(first)
    assert first["ClusterRoleBinding"]["subjects"][0]["namespace"] == "prod"
    assert (
        dig(first["ValidatingWebhookConfiguration"], "webhooks", 0, "clientConfig", "service", "namespace")
        == "prod"
    )
    for kept in ("# The application.\n", "replicas: 3 # one is enough here\n", "image: 'mirror/nginx:2'\n"):
        assert kept in files(package)["app.yaml"]
    assert "shop" not in files(package)["step0.yaml"]

    (package / "login.env").write_text("password=second\n")
    second = render_twice(package)
    assert_references_hold(second)
    assert second["Secret"]["stringData"] == {"password": "second"}
    assert second["Secret"]["metadata"]["name"] != first["Secret"]["metadata"]["name"]


def test_merges_into_a_file_and_into_another_generators_output(package):
    (package / "login.yaml").write_text(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\nstringData:\n  user: admin # kept\n"
    )
    set_pipeline(
        package,
        (
            "SecretGenerator",
            {"name": "login", "behavior": "merge", "literals": ["a=1"], "emitStringData": True},
        ),
        ("ConfigMapGenerator", {"name": "settings", "literals": ["a=1", "b=1"]}),
        ("ConfigMapGenerator", {"name": "settings", "behavior": "merge", "literals": ["b=2"]}),
        NAMESPACE,
    )
    objects = render_twice(package)
    assert_references_hold(objects)
    assert objects["Secret"]["stringData"] == {"user": "admin", "a": "1"}
    assert "user: admin # kept" in files(package)["login.yaml"]
    assert objects["ConfigMap"]["data"] == {"a": "1", "b": "2"}
    assert objects["ConfigMap"]["metadata"]["name"].count("-") == 1


@pytest.mark.parametrize(("program", "kind"), [("krm-fn name-affix", []), ("krm-fn", ["PrefixTransformer"])])
def test_eval_with_the_shorthand_renames_and_references_follow(package, program, kind):
    assert kpt(package, "eval", "--exec", program, "--", *kind, "prefix=x-").status == 0
    _, binding, webhook = documents(files(package)["cluster.yaml"])
    assert binding["subjects"][0]["name"] == "x-robot"
    assert webhook["webhooks"][0]["clientConfig"]["service"]["name"] == "x-hook"


def test_a_failure_is_shown_and_writes_nothing(package):
    set_pipeline(package, NAMESPACE, ("SecretGenerator", {"files": ["absent.txt"]}))
    before = files(package)
    reply = kpt(package, "render", "--allow-exec", "--truncate-output=false")
    assert (reply.status, files(package)) == (1, before)
    assert '[error] krm/v1/SecretGenerator/step1 files[0]: cannot read "absent.txt"' in reply.stderr
    assert "--mount" not in reply.stderr  # it is no container


def generate_in_subpackage(package):
    sub = package / "sub"
    sub.mkdir()
    (sub / "pod.yaml").write_text(
        "apiVersion: v1\nkind: Pod\nmetadata: {name: sub}\n"
        "spec: {volumes: [{name: a, configMap: {name: own}}]}\n"
    )
    set_pipeline(sub, ("ConfigMapGenerator", {"name": "own", "literals": ["from=sub"]}))
    return sub


def test_eval_leaves_the_output_of_a_subpackage_alone(tmp_path):
    sub = generate_in_subpackage(tmp_path)
    assert kpt(sub, "render", "--allow-exec").status == 0
    before = files(sub)
    reply = kpt(tmp_path, "eval", "--exec", "krm-fn configmap-generator", "--", "name=own", "from=top")
    assert reply.status == 0, reply.stderr
    assert documents(files(sub)["configmap_own.yaml"]) == documents(before["configmap_own.yaml"])
    assert documents((tmp_path / "configmap_own.yaml").read_text())[0]["data"] == {"from": "top"}


def test_a_package_merges_into_what_its_subpackage_generated(tmp_path):
    sub = generate_in_subpackage(tmp_path)
    set_pipeline(tmp_path, ("ConfigMapGenerator", {"name": "own", "behavior": "merge", "literals": ["b=c"]}))
    rendered = settled_files(tmp_path, sub)
    [merged], [pod] = documents(rendered["configmap_own.yaml"]), documents(rendered["pod.yaml"])
    assert merged["data"] == {"from": "sub", "b": "c"}
    assert pod["spec"]["volumes"][0]["configMap"]["name"] == merged["metadata"]["name"] != "own"


def test_generated_local_config_is_replaced_too(tmp_path):
    options = {"annotations": {"config.kubernetes.io/local-config": "true"}}
    set_pipeline(
        tmp_path, ("ConfigMapGenerator", {"name": "values", "literals": ["a=b"], "options": options})
    )
    assert render_twice(tmp_path)["ConfigMap"]["data"] == {"a": "b"}


def test_a_copy_of_all_annotations_takes_no_bookkeeping_along(package):
    target = {
        "select": {"kind": "Deployment"},
        "fieldPaths": ["metadata.annotations", "spec.template.metadata.annotations"],
        "options": {"create": True},
    }
    source = {"kind": "ConfigMap", "fieldPath": "metadata.annotations"}
    set_pipeline(
        package,
        ("ConfigMapGenerator", {"name": "settings", "options": {"annotations": {"a": "b"}}}),
        ("ReplacementTransformer", {"replacements": [{"source": source, "targets": [target]}]}),
    )
    deployment = render_twice(package)["Deployment"]
    assert deployment["metadata"]["annotations"] == {"a": "b"}
    assert dig(deployment, "spec", "template", "metadata", "annotations") == {"a": "b"}


def test_later_steps_find_a_generated_item_by_the_name_asked_for(package):
    patch = (
        "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: prod, labels: {patched: here}}}"
    )
    target = {
        "select": {"kind": "Deployment"},
        "fieldPaths": ["metadata.labels.secret"],
        "options": {"create": True},
    }
    set_pipeline(
        package,
        ("SecretGenerator", {"name": "login", "literals": ["a=b"]}),
        ("ConfigMapGenerator", {"name": "settings"}),
        NAMESPACE,
        ("PatchTransformer", {"patch": patch}),
        (
            "ReplacementTransformer",
            {"replacements": [{"source": {"kind": "Secret", "name": "login"}, "targets": [target]}]},
        ),
    )
    objects = render_twice(package)
    assert_references_hold(objects)
    secret = objects["Secret"]["metadata"]
    assert secret["labels"] == {"patched": "here"}
    assert objects["Deployment"]["metadata"]["labels"]["secret"] == secret["name"] != "login"


def test_a_generator_warns_when_selectors_may_hide_its_output(package):
    command = "eval", "--exec", "krm-fn configmap-generator"
    assert "generator-selected" in kpt(package, *command, "--match-kind=Deployment", "--", "name=a").stderr
    assert "generator-selected" not in kpt(package, *command, "--", "name=b").stderr


def test_files_are_found_in_their_package_from_any_folder(tmp_path):
    sub = tmp_path / "top" / "sub"
    sub.mkdir(parents=True)
    for folder in (tmp_path, sub.parent, sub):
        (folder / "a.txt").write_text(folder.name)
    for folder in (sub.parent, sub):
        set_pipeline(folder, ("ConfigMapGenerator", {"name": folder.name, "files": ["a.txt"]}))
    assert kpt(tmp_path, "render", "--allow-exec", "top").status == 0
    for folder in (sub.parent, sub):
        [generated] = documents((folder / f"configmap_{folder.name}.yaml").read_text())
        assert generated["data"] == {"a.txt": folder.name}


def test_a_patch_file_does_not_make_its_target_local_config(package):
    (package / "scale.yaml").write_text(
        "apiVersion: apps/v1\nkind: Deployment\nspec: {replicas: 3}\n"
        "metadata: {name: web, namespace: dev, annotations: {config.kubernetes.io/local-config: 'true'}}\n"
    )
    set_pipeline(package, ("PatchTransformer", {"path": "scale.yaml"}))
    [before] = (each for each in documents(files(package)["app.yaml"]) if each["kind"] == "Deployment")
    before["spec"]["replicas"] = 3
    assert before in documents(settled_files(package, package)["app.yaml"])


def test_a_rename_warns_when_selectors_may_hide_references(package):
    command = "eval", "--exec", "krm-fn ensure-name-substring"
    assert "rename-selected" in kpt(package, *command, "--match-kind=Service", "--", "append=-a").stderr
    assert "rename-selected" not in kpt(package, *command, "--", "append=-b").stderr


def test_the_keys_and_values_of_a_config_map_stay_text(tmp_path):
    pairs = {"on": "yes", "y": "1.10", "1.10": "null", "n": "0123"}
    step = {"exec": "krm-fn set-annotations", "configMap": pairs}
    kptfile = {"apiVersion": "kpt.dev/v1", "kind": "Kptfile", "metadata": {"name": "shop"}}
    (tmp_path / "Kptfile").write_text(json.dumps(kptfile | {"pipeline": {"mutators": [step]}}))
    (tmp_path / "pod.yaml").write_text("apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n")
    assert render_twice(tmp_path)["Pod"]["metadata"]["annotations"] == pairs


LOGIN = {"name": "login", "namespace": "dev", "emitStringData": True, "literals": ["word=first"]}


@pytest.mark.parametrize("change", [{"name": "account"}, {"namespace": "prod"}])
def test_a_renamed_generator_replaces_its_old_output(package, change):
    set_pipeline(package, ("SecretGenerator", LOGIN))
    old = render_twice(package)["Secret"]["metadata"]["name"]
    set_pipeline(package, ("SecretGenerator", LOGIN | change | {"literals": ["word=second"]}))
    secret = render_twice(package)["Secret"]
    assert secret["stringData"] == {"word": "second"}
    assert all(secret["metadata"][field].startswith(text) for field, text in change.items())
    assert "namespace" in change or old not in "".join(files(package).values())


def test_the_output_of_a_removed_generator_is_reported(package):
    settings = "ConfigMapGenerator", {"name": "settings", "literals": ["a=1"]}
    set_pipeline(package, settings, ("SecretGenerator", LOGIN))
    render_twice(package)
    (package / "step1.yaml").unlink()
    set_pipeline(package, settings)
    assert "generator-orphaned" in kpt(package, "render", "--allow-exec").stderr


def test_a_subpackage_never_gets_the_file_of_its_parent(package):
    (package / "sub").mkdir()
    (package / "login.env").write_text("word=first")
    for folder in (package, package / "sub"):
        set_pipeline(folder, ("SecretGenerator", {"name": folder.name[:3], "envs": ["login.env"]}))
    reply = kpt(package, "render", "--allow-exec", "--truncate-output=false")
    assert reply.status == 1 and 'cannot read "login.env"' in reply.stderr
