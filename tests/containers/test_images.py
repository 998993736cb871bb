"""Each function's image, run by a real engine as strictly as any host would."""

import json
import runpy
import shutil
from importlib.metadata import version

import pytest

import krm_functions
from tests.support.docker_engine import docker, docker_only
from tests.support.peers import ROOT
from tests.support.protocol import documents, resource_list

LOCKED_DOWN = ("run", "--rm", "-i", "--network=none", "--read-only", "--security-opt=no-new-privileges")
# A CEL rule, Kubernetes' schema and Flux's each refuse one of these.
REFUSED = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pots.example.com}
spec:
  group: example.com
  names: {kind: Pot, plural: pots}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          cups: {type: integer, x-kubernetes-validations: [{rule: self < 9, message: too many cups}]}
---
{apiVersion: example.com/v1, kind: Pot, metadata: {name: tea}, cups: 12}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80, portt: 81}]}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: git}, spec: {intervall: 1m}}
"""


def folder(name):
    return ROOT / "functions" / "krm_functions" / name.replace("-", "_")


def mounted(path):
    return f"--mount=type=bind,src={path},dst=/source,readonly"


def inspected(image_of, names):
    images = json.loads(docker("image", "inspect", *map(image_of, names), check=True).stdout)
    return dict(zip(names, images, strict=True))


@pytest.mark.parametrize(
    ("engine", "name"),
    [
        *(("docker", name) for name in krm_functions.NAMES),
        ("podman", "flux-validate"),
        ("podman", "helm-chart"),
    ],
    indirect=["engine"],
)
def test_an_image_runs_its_example(name, image_of):
    example = folder(name) / "example"
    scratch = [] if krm_functions.load(name).pure else ["--tmpfs=/tmp"]
    given = (example / "input.yaml").read_text()
    done = docker(
        *LOCKED_DOWN, *scratch, mounted(example), image_of(name), "--config=config.yaml", input=given
    )
    assert (done.returncode, done.stdout) == (0, (example / "expected.yaml").read_text()), done.stderr


def test_the_validators_image_has_its_schemas_and_cel(image_of, krm):
    done = docker(*LOCKED_DOWN, image_of("validate"), "kubeVersion=1.31", input=REFUSED)
    wanted = krm("fn", "validate", "kubeVersion=1.31", input=REFUSED)
    assert (done.returncode, done.stderr) == (1, wanted.stderr)
    for finding in ("too many cups", "portt", "intervall"):
        assert finding in done.stderr


@docker_only
def test_a_small_image_has_regular_expressions(image_of):
    manifest = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a-b # kpt-set: ${x}-${y}\n"
    done = docker(*LOCKED_DOWN, image_of("apply-setters"), "y=c", input=manifest)
    assert done.stdout == manifest.replace("a-b", "a-c"), done.stderr


def test_help_prints_the_readme(image_of):
    done = docker("run", "--rm", "--network=none", image_of("image"), "--help")
    assert (done.returncode, done.stdout) == (0, (folder("image") / "README.md").read_text())


@docker_only
def test_arguments_reach_the_function_as_they_are(image_of):
    manifest = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
    done = docker(*LOCKED_DOWN, image_of("annotations"), "note=two  words $HOME *", input=manifest)
    assert "note: two  words $HOME *\n" in done.stdout.replace('"', "").replace("'", "")


@docker_only
@pytest.mark.parametrize("name", ["namespace", "starlark"])
def test_one_image_picks_the_function_by_the_kind_of_its_config(name, image_of):
    parts = "config", "input", "expected"
    config, given, expected = ((folder(name) / "example" / f"{part}.yaml").read_text() for part in parts)
    done = docker(*LOCKED_DOWN, image_of("krm-fn"), input=resource_list(given, config))
    assert (done.returncode, documents(done.stdout)[0]["items"]) == (0, documents(expected)), done.stderr


def test_with_no_function_the_image_is_the_whole_command(image_of, krm):
    example = ROOT / "examples" / "hello"
    done = docker(*LOCKED_DOWN, mounted(example), image_of("krm"), "build")
    assert (done.returncode, done.stdout) == (0, krm("build", example).stdout)


@docker_only
def test_the_argo_cd_plugin_builds_a_remote_base_with_a_chart(image_of, tmp_path):
    shutil.copytree(ROOT / "examples" / "helm-chart", tmp_path / "chart")
    script = """
        cd /tmp && cp -r /source/chart base && mkdir app && git -C base init -q && git -C base add . &&
        git -C base -c user.name=test -c user.email=test@example.com commit -qm base &&
        echo "resources: ['file:///tmp/base']" > app/kustomization.yaml && cd app && "$@"
    """
    [plugin] = documents((ROOT / "examples" / "argocd-plugin" / "plugin.yaml").read_text())
    tmp_path.chmod(0o755)
    # As the plugin's sidecar runs: a user without a name, and nothing but /tmp to write to.
    flags = "--user=999", "--tmpfs=/tmp", mounted(tmp_path), "--entrypoint=sh"
    done = docker(
        *LOCKED_DOWN, *flags, image_of("krm"), "-c", script, "sh", *plugin["spec"]["generate"]["command"]
    )
    assert (done.returncode, "kind: Deployment" in done.stdout) == (0, True), done.stderr


def test_an_image_has_labels_and_runs_as_nobody(image_of):
    for name, image in inspected(image_of, ["krm", *krm_functions.NAMES]).items():
        labels = {
            key.removeprefix("org.opencontainers.image."): text
            for key, text in image["Config"]["Labels"].items()
        }
        assert (labels["title"], labels["version"], image["Config"]["User"]) == (
            name,
            version("krm"),
            "nobody",
        )
        assert labels["description"].endswith(".") or name == "krm"


def test_an_image_carries_only_what_it_needs_in_shared_layers(image_of, base_image):
    [base] = json.loads(docker("image", "inspect", base_image).stdout)
    images = inspected(image_of, krm_functions.NAMES)
    large = {name for name, image in images.items() if image["Size"] - base["Size"] > 17_000_000}
    assert large <= {"check-admission", "flux-validate", "validate", "kubeconform", "helm-chart"}
    layers = {name: tuple(image["RootFS"]["Layers"]) for name, image in images.items()}
    assert len({layers[name] for name in images.keys() - large}) == 1
    assert len({each[: len(base["RootFS"]["Layers"]) + 1] for each in layers.values()}) == 1


def test_the_check_refuses_an_image_of_another_function(engine, image_of):
    check_image = runpy.run_path(ROOT / "scripts" / "build_images.py")["check_image"]
    with pytest.raises(SystemExit, match="is not labels"):
        check_image(engine, "labels", image_of("set-labels"))


@docker_only
def test_every_module_that_a_function_imports_has_bytecode(image_of):
    script = (
        "import os, sys, krm.cli.root, krm.cli.commands.fn, krm_functions.patch\n"
        "cached = [getattr(module.__spec__, 'cached', None) for module in list(sys.modules.values())"
        " if hasattr(module, '__spec__')]\n"
        "print([path for path in cached if path and not os.path.exists(path)])"
    )
    done = docker(*LOCKED_DOWN, "--entrypoint=python3", image_of("patch"), "-c", script)
    assert done.stdout == "[]\n", done.stderr
