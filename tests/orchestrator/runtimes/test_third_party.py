"""Third-party functions as local programs, compared with kustomize where it does the right thing."""

import os
import subprocess

import pytest

from krm.base import limits
from tests.orchestrator.runtimes.projects import POD, declared, using
from tests.support.building import build, where
from tests.support.peers import require

FLAGS = ("--enable-alpha-plugins", "--enable-exec")
ENABLED = {"enable_alpha_plugins": True, "enable_exec": True}
LOCAL = declared("exec: {path: ./fn.sh}")
SETTINGS = "configMapGenerator: [{name: settings, literals: [a=1]}]\n"
AROUND = f"namePrefix: p-\nsortOptions: {{order: fifo}}\n{SETTINGS}"


@pytest.fixture
def scripted(project):
    """A project whose function is this shell script."""

    def write(field, script, more="", config=LOCAL, path="fn.sh"):
        folder = project(using(field, config, more) | {path: f"#!/bin/sh\n{script}\n"})
        (folder / path).chmod(0o755)
        return folder

    return write


def printing(text):
    return f"cat <<END\n{text}\nEND"


def config_map(annotations="", value="2"):
    annotations = annotations.replace("@", "kustomize.config.k8s.io/")
    metadata = f"{{name: settings, annotations: {{{annotations}}}}}"
    return f'{{apiVersion: v1, kind: ConfigMap, metadata: {metadata}, data: {{b: "{value}"}}}}'


TRANSFORMERS = {
    "passes through": "cat",
    "edits": "sed s/nginx/caddy/",
    "renames": "sed 's/^    name: p-web/    name: other/'",
    "drops the request for a hash": "grep -v needsHashSuffix",
    "drops the history": "grep -v previous",
    "replaces all with bare documents": printing(f"{POD}---\n{config_map()}"),
    "answers in JSON": """echo '{"kind": "List", "items": [{"kind": "A", "metadata": {"name": "a"}}]}'""",
    "leaves needs-hash in place": printing(config_map("@needs-hash: 'true'")),
    "deletes all": "echo '{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items: []}'",
    "repeats an id": printing(f"{POD}---\n{POD}"),
    "prints no name": "echo 'kind: Pod'",
}


@pytest.mark.parametrize("case", TRANSFORMERS)
def test_transformers(case, scripted, same_as_kustomize):
    scripted("transformers", TRANSFORMERS[case], AROUND)
    same_as_kustomize(*FLAGS)


@pytest.mark.parametrize(
    ("annotations", "more"),
    [
        ("", "namePrefix: p-"),
        ("@needs-hash: 'true'", "namePrefix: p-"),
        ("@needs-hash: 'F'", ""),
        ("@needs-hash: 'maybe'", ""),
        ("", SETTINGS),
        ("@behavior: merge", ""),
        ("@behavior: merge", SETTINGS),
        ("@behavior: merge, @needs-hash: 'true'", SETTINGS),
        ("@behavior: replace, @needs-hash: 'true'", SETTINGS),
        ("", "buildMetadata: [originAnnotations, transformerAnnotations]"),
    ],
)
def test_generators(annotations, more, scripted, same_as_kustomize):
    scripted("generators", printing(config_map(annotations)), more)
    same_as_kustomize(*FLAGS)


@pytest.mark.parametrize("field", ["generators", "transformers"])
def test_the_function_is_sent_what_kustomize_sends(field, scripted, krm):
    folder = scripted(field, "tee request.yaml", AROUND, LOCAL + "octal: 012\nword: yes\n")
    subprocess.run([require("kustomize"), "build", *FLAGS], cwd=folder, capture_output=True, check=True)
    want = (folder / "request.yaml").rename(folder / "want.yaml").read_text()
    assert krm("build", *FLAGS).returncode == 0
    assert (folder / "request.yaml").read_text() == want.replace("'", '"')


@pytest.mark.parametrize("annotation", ["config.kubernetes.io/function", "config.k8s.io/function"])
def test_arguments_and_variables(annotation, scripted, same_as_kustomize):
    config = declared("exec: {path: ./fn.sh, args: [a  b, 80], envs: [ONE=1, TWO=0]}", annotation)
    scripted("generators", printing(config_map(value="$1/$2/$ONE/$TWO/$OURS")), config=config)
    done = same_as_kustomize(*FLAGS, "--env=TWO=2", env=os.environ | {"OURS": "3"})
    assert "b: a  b/80/1/2/3" in done.stdout


@pytest.mark.parametrize("runtime", ["inprocess", "exec"])
def test_a_validator_may_only_say_that_it_ran(runtime, scripted):
    pod = POD + "  priority: 0x10\n"

    def validate(script):
        folder = scripted("validators", script)
        (folder / "pod.yaml").write_text(pod)
        return build(folder, runtime=runtime, **ENABLED)

    assert validate("cat").get("Pod")["spec"]["priority"] == 16
    labelled = validate(r"sed 's/^    name: web/&\n    labels: {validated-by: me}/'")
    assert labelled.get("Pod")["metadata"] == {"name": "web", "labels": {"validated-by": "me"}}
    assert validate("sed s/nginx/caddy/").error.code == "validator-changed"


def reporting(severity):
    about = "resourceRef: {apiVersion: v1, kind: Pod, name: web}, field: {path: 'spec.containers[0].image'}"
    return f"""cat; echo "results: [{{message: no tag, {severity and f"severity: {severity},"} {about}}}]" """


@pytest.mark.parametrize(
    ("severity", "shown", "status"),
    [("warning", "warning", 0), ("info", "info", 0), ("", "info", 0), ("error", "error", 1)],
)
def test_results_are_shown_at_their_line(severity, shown, status, scripted, krm):
    scripted("validators", reporting(severity))
    done = krm("build", *FLAGS)
    assert f"pod.yaml:8:5: {shown}[function-result]: ./fn.sh (Edit edit): Pod web: no tag" in done.stderr
    assert (done.returncode, bool(done.stdout)) == (status, not status)


def test_stderr_is_shown(scripted, krm):
    scripted("transformers", "echo working >&2; cat")
    assert krm("build", *FLAGS).stderr == "working\n"


@pytest.mark.parametrize("field", ["generators", "transformers", "validators"])
@pytest.mark.parametrize(
    ("script", "code", "said"),
    [
        ("cat; echo no licence >&2; exit 3", "function-failed", "exit status 3\n  help: no licence"),
        ("echo '[junk'; exit 1", "function-failed", "exit status 1"),
        ("kill -9 $$", "function-failed", "signal 9"),
        ("true", "function-output", "empty"),
        ("echo '# done'", "function-output", "empty"),
        ("echo done", "function-output", "expected a Kubernetes object"),
        ("echo 'kind: ResourceList'", "function-output", "no items"),
        ("yes", "limit-exceeded", "more than 1 MiB"),
    ],
)
def test_a_broken_function_fails_the_build_by_name(field, script, code, said, scripted, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1 << 20)
    error = build(scripted(field, script), **ENABLED).error
    assert where(error) == (code, "fn.yaml", 1)
    assert "./fn.sh (Edit edit)" in error.message
    assert said in str(error)


def test_a_function_that_hangs_is_ended_with_its_children(scripted, monkeypatch):
    monkeypatch.setenv("KRM_FUNCTION_TIMEOUT", "1")
    folder = scripted("transformers", "sleep 600 > held; cat")
    os.mkfifo(folder / "held")
    with open(os.open(folder / "held", os.O_RDONLY | os.O_NONBLOCK), "rb") as held:
        assert build(folder, **ENABLED).error.message.endswith("did not finish in 1 s")
        os.set_blocking(held.fileno(), True)
        assert held.read() == b""  # returns only once `sleep` is gone


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_bad_time_limit(value, scripted, monkeypatch):
    monkeypatch.setenv("KRM_FUNCTION_TIMEOUT", value)
    assert "KRM_FUNCTION_TIMEOUT" in build(scripted("transformers", "cat"), **ENABLED).error.message


@pytest.mark.parametrize(
    ("spec", "options", "code"),
    [
        ("exec: {path: ./fn.sh}", {}, "function-disabled"),
        ("exec: {path: ./fn.sh}", {"enable_exec": True}, "function-disabled"),
        ("exec: {path: ./fn.sh}", {"enable_alpha_plugins": True}, "function-disabled"),
        ("container: {image: localhost/a}", {}, "function-disabled"),
        ("container: {image: localhost/a, network: true}", ENABLED, "function-disabled"),
        ("exec: {path: ./absent}", ENABLED, "function-missing"),
        ("exec: {path: ./pod.yaml}", ENABLED, "function-missing"),
        ("exec: {paht: ./fn.sh}", ENABLED, "field-unknown"),
        ("exec: {}", ENABLED, "field-missing"),
        ("exec: [", ENABLED, "yaml-syntax"),
    ],
)
def test_a_function_that_cannot_run_is_never_skipped(spec, options, code, scripted):
    folder = scripted("transformers", "touch ran; cat", config=declared(spec))
    assert where(build(folder, **options).error)[:2] == (code, "fn.yaml")
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("source", ["..", "../outside", "link", "ABSOLUTE"])
def test_a_mount_must_lie_in_the_kustomization(source, project, tmp_path):
    source = source.replace("ABSOLUTE", str(tmp_path / "app"))
    config = declared(f"container: {{image: localhost/a, mounts: [{{type: bind, src: {source}, dst: /a}}]}}")
    project({f"app/{name}": text for name, text in using("transformers", config).items()} | {"outside/a": ""})
    (tmp_path / "app" / "link").symlink_to("../outside")
    assert where(build(tmp_path / "app", **ENABLED).error) == ("path-forbidden", "fn.yaml", 6)


@pytest.mark.parametrize("entry", ["resources: ['URL']", "transformers: ['URL//configs']"])
@pytest.mark.parametrize(
    "config",
    [
        declared("exec: {path: cat}"),
        declared("container: {image: localhost/a, mounts: [{type: bind, src: ., dst: /a}]}"),
        declared("container: {image: localhost/a, envs: [TOKEN]}"),
        "apiVersion: example.com/v1\nkind: Edit\nmetadata: {name: edit}\n",
    ],
    ids=["exec", "mount", "variable", "plugin"],
)
def test_a_remote_base_gets_nothing_of_this_machine(entry, config, project, tmp_path):
    configs = {"configs/kustomization.yaml": "resources: [fn.yaml]", "configs/fn.yaml": config}
    project({f"remote/{name}": text for name, text in (using("transformers", config) | configs).items()})
    git = [
        require("git"),
        "-C",
        tmp_path / "remote",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
    ]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
        subprocess.run([*git, *arguments], check=True)
    project({"app/kustomization.yaml": entry.replace("URL", f"file://{tmp_path}/remote")})
    assert build(tmp_path / "app", **ENABLED).error.code == "function-forbidden"


@pytest.mark.parametrize(
    ("field", "script"),
    [
        ("generators", printing(config_map("@needs-hash: 'true'", "$2/$3/$4/$(grep -c . $1)/$(ls pod*)"))),
        ("transformers", 'sed "s/nginx/$(echo "$KUSTOMIZE_PLUGIN_CONFIG_STRING" | sed -n "s/^kind: //p")/"'),
    ],
)
@pytest.mark.parametrize(
    ("variable", "below"), [("KUSTOMIZE_PLUGIN_HOME", ""), ("XDG_CONFIG_HOME", "/kustomize/plugin")]
)
def test_legacy_plugins(field, script, variable, below, scripted, same_as_kustomize):
    config = "apiVersion: example.com/v1\nkind: Edit\nmetadata: {name: edit}\n"
    config += "argsOneLiner: one 'two words'\nargsFromFile: arguments\n"
    folder = scripted(field, script, "namePrefix: p-", config, f"home{below}/example.com/v1/edit/Edit")
    (folder / "arguments").write_text(" three \n\n")
    env = os.environ | {variable: str(folder / "home")}
    assert same_as_kustomize("--enable-alpha-plugins", env=env).returncode == 0


def test_a_config_that_names_no_program(project, monkeypatch, tmp_path):
    monkeypatch.setenv("KUSTOMIZE_PLUGIN_HOME", str(tmp_path))
    folder = project(
        using("transformers", "apiVersion: example.com/v1\nkind: Edit\nmetadata: {name: edit}\n")
    )
    assert where(build(folder, **ENABLED).error) == ("function-missing", "fn.yaml", 1)
