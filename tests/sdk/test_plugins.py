"""Functions that installed packages add. A package is installed by putting it on PYTHONPATH."""

import os
import subprocess
import sys
import tomllib

import pytest

from tests.support.peers import ROOT
from tests.support.protocol import documents

EXAMPLE = ROOT / "examples" / "plugin-package"
ENABLE = "--enable-alpha-plugins"
APP = """
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: a}
    spec: {volumes: [{name: v, configMap: {name: settings}}]}
    ---
    apiVersion: v1
    kind: Pod
    metadata: {name: b}
    spec: {}
"""
MODULE = """\
from krm.sdk import Config, Resource, Selector, function
SHARED = {{"disk": "fast"}}
class {kind}(Config):
    pass
@function("{name}", {kind}, generator={generator})
def run(items, config):
    "Does a thing."
    {body}
"""


@pytest.fixture
def install(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path / 'site'}{os.pathsep}{EXAMPLE}")

    def add(package, name="thing", *, kind="Thing", body="pass", generator=False, code=None, target=None):
        code = code or MODULE.format(name=name, kind=kind, body=body, generator=generator)
        target = target or f"{package}:run"
        project(
            {
                f"site/{package}.py": code,
                f"site/{package}-2.0.dist-info/METADATA": f"Name: {package}\nVersion: 2.0\n",
                f"site/{package}-2.0.dist-info/entry_points.txt": f"[krm.functions]\n{name} = {target}\n",
            }
        )

    return add


@pytest.fixture
def app(project):
    def write(role="transformers", api_version="krm/v1", overlay=""):
        config = f"apiVersion: {api_version}\nkind: Thing\nmetadata: {{name: thing}}\n"
        files = {"base/kustomization.yaml": f"resources: [app.yaml]\n{role}: [thing.yaml]\n"}
        files |= {"base/app.yaml": APP, "base/thing.yaml": config}
        return project(files | {"top/kustomization.yaml": f"resources: [../base]\n{overlay}"}) / "top"

    return write


READS_FILES = """\
from krm.sdk import Config, function
class Thing(Config):
    file: str = "OWNER"
    def paths(self):
        return [self.file]
@function("thing", Thing)
def run(items, config):
    for resource in items:
        resource.set("metadata.labels.read", config.read_text(config.file))
        resource.set("metadata.labels.opened", open("OWNER").read())
"""


def test_relative_paths_mean_the_folder_of_the_kustomization(install, app, project, krm):
    install("owner", code=READS_FILES)
    project({"OWNER": "platform", "top/OWNER": "overlay", "base/OWNER": "shop"})
    done = krm("build", ENABLE, app())
    assert documents(done.stdout)[0]["metadata"]["labels"] == {"read": "shop", "opened": "shop"}


def test_the_example_package(install, krm):
    settings = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())
    ((name, target),) = settings["project"]["entry-points"]["krm.functions"].items()
    install("memory", name, target=target)
    for runtime in ("inprocess", "exec"):
        built = krm("build", ENABLE, "--runtime", runtime, EXAMPLE / "app")
        assert (built.stderr, "memory: 384Mi" in built.stdout) == ("", True)
    assert name in krm("plan", ENABLE, EXAMPLE / "app").stdout
    manifest = (ROOT / "examples/hello/base/deployment.yaml").read_text()
    assert "memory: 15Mi" in krm("fn", name, "mebibytes=10", input=manifest).stdout
    assert "memory: 256Mi" in krm("fn", "--config", EXAMPLE / "app/memory.yaml", input=manifest).stdout
    assert name in krm("fn", "--help").stdout.replace("\n  ", "")
    assert "headroom (number, default 1.5)" in krm("fn", name, "--help").stdout
    entry = documents(krm("catalog").stdout)[0]["spec"]["krmFunctions"][-1]
    assert (entry["names"], entry["publisher"]) == ({"kind": "DefaultMemory"}, "memory")
    assert entry["versions"][0]["runtime"]["container"]["image"] == f"localhost/krm/{name}:2.0"


def test_the_docs_show_the_example():
    page = (ROOT / "docs" / "plugins.md").read_text()
    assert 'default-memory = "default_memory:default_memory"' in page


@pytest.mark.parametrize("api_version", ["krm/v1", "example.com/v1"])
def test_a_build_needs_the_flag_and_imports_nothing_without_it(install, app, krm, api_version):
    install("one", code="raise SystemExit('imported')")
    refused = krm("build", app(api_version=api_version))
    assert "error[function-disabled]" in refused.stderr and ENABLE in refused.stderr
    install("one", body="print('chatter')")
    built = krm("build", ENABLE, app(api_version=api_version))
    assert (built.returncode, built.stderr, len(documents(built.stdout))) == (0, "chatter\n", 3)


def test_a_build_that_names_none_does_not_look(install):
    install("one", code="raise SystemExit('imported')")
    command = [sys.executable, "-X", "importtime", "-m", "krm", "build", ENABLE, ROOT / "examples/hello"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "importlib.metadata" not in done.stderr


def test_references_follow_a_name_edited_in_the_body(install, app, krm):
    install("one", body='items.select(Selector(name="settings"))[0].set("metadata.name", "new")')
    built = krm("build", ENABLE, app())
    assert (built.stderr, built.stdout.count("name: new\n")) == ("", 2)


def test_one_value_put_into_two_bodies_is_two_values(install, app, krm):
    install("one", body='for pod in items.select(Selector(kind="Pod")): pod.body["spec"]["on"] = SHARED')
    overlay = 'patches: [{target: {name: a}, patch: \'[{"op": "remove", "path": "/spec/on/disk"}]\'}]'
    assert krm("build", ENABLE, app(overlay=overlay)).stdout.count("disk: fast") == 1


def test_a_generator(install, app, krm):
    install("one")
    assert "Thing is not a generator" in krm("build", ENABLE, app("generators")).stderr
    body = 'new = Resource({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made"}})'
    install("one", body=f"{body}; new.needs_hash = True; items.add(new)", generator=True)
    assert "name: made-" in krm("build", ENABLE, app("generators")).stdout


def test_a_crash_in_a_build_has_the_line_of_the_config(install, app, krm):
    install("one", body="{}['hunter' + '2']")
    failed = krm("build", ENABLE, app())
    assert (failed.returncode, failed.stdout) == (1, "")
    assert failed.stderr.startswith("base/thing.yaml:1:1: error[function-crashed]")
    assert failed.stderr.count(".py:") == 1  # the plugin's line, and none of krm's
    assert "hunter2" not in failed.stderr


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("run = 3", "one:run is not a Function"),
        (MODULE.format(name="other", kind="Thing", body="", generator=False), 'it calls itself "other"'),
    ],
)
def test_a_broken_package_is_named(install, app, krm, code, cause):
    install("one", code=code)
    for arguments in (["build", ENABLE, app()], ["fn", "thing"], ["fn", "thing", "--help"], ["catalog"]):
        failed = krm(*arguments, input="kind: Pod\nmetadata: {name: a}\n")
        assert (failed.returncode, failed.stdout) == (1, "")
        assert 'error[plugin-broken]: cannot load the function "thing" of the package one' in failed.stderr
        assert cause in failed.stderr


def test_a_broken_package_does_not_stop_another(install, app, krm):
    install("one")
    install("two", "other", code="import not_installed")
    assert krm("build", ENABLE, app()).returncode == 0


@pytest.mark.parametrize(
    ("name", "kind", "clash", "stops_the_build"),
    [
        ("thing", "Other", "have the same name", True),
        ("other", "Thing", "both take the kind Thing", True),
        ("sort", "Other", "a built-in function have the same name", False),
        ("other", "LabelTransformer", '"labels" both take the kind', False),
    ],
)
def test_a_clash_names_both_sides(install, app, krm, name, kind, clash, stops_the_build):
    install("one")
    install("two", name, kind=kind)
    failed = krm("catalog")
    assert failed.returncode == 1 and "error[plugin-clash]" in failed.stderr and clash in failed.stderr
    assert (clash in krm("build", ENABLE, app()).stderr) == stops_the_build


@pytest.mark.parametrize(
    "duplicate",
    [
        'new.body["metadata"]["name"] = "canary"; items.replace_all([*items, new])',
        'items.rename(new, name="canary"); items.add(new)',
        'new.set("metadata.name", "canary"); items.add(new)',
        'new = Resource(old.to_dict()); new.set_metadata("name", "canary"); items.add(new)',
    ],
)
def test_references_stay_with_an_item_that_is_duplicated(install, app, krm, project, duplicate):
    install("one", body=f'[old] = items.select(Selector(kind="ConfigMap")); new = old.copy(); {duplicate}')
    top = app()
    project({"base/kustomization.yaml": "resources: [app.yaml]\nnamePrefix: x-\ntransformers: [thing.yaml]"})
    piped = krm("fn", "thing", input=(top.parent / "base/app.yaml").read_text())
    for reply, name in ((krm("build", ENABLE, top), "x-settings"), (piped, "settings")):
        assert reply.stderr == ""
        found = {each["metadata"]["name"].removeprefix("x-"): each for each in documents(reply.stdout)}
        assert sorted(found) == ["a", "b", "canary", "settings"]
        assert found["a"]["spec"]["volumes"][0]["configMap"]["name"] == name


def test_copies_in_another_namespace_refer_to_each_other(install, app, krm, project):
    body = 'for new in [old.copy() for old in items]: items.rename(new, namespace="other"); items.add(new)'
    install("one", body=body)
    top = app(overlay="nameSuffix: -y")
    project({"base/kustomization.yaml": "resources: [app.yaml]\nnamePrefix: x-\ntransformers: [thing.yaml]"})
    built = krm("build", ENABLE, top)
    assert (built.stderr, built.stdout.count("name: x-settings-y\n")) == ("", 4)


def test_a_copy_that_replaces_its_original_gets_the_references(install, app, krm):
    copy = '[old] = items.select(Selector(kind="ConfigMap")); new = old.copy()'
    install("one", body=f'{copy}; items.rename(new, name="new"); items.remove(old); items.add(new)')
    built = krm("build", ENABLE, app())
    assert (built.stderr, built.stdout.count("name: new\n")) == ("", 2)
