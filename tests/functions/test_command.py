"""`krm fn` and `krm-fn` as programs."""

import sys

import pytest

from tests.support.peers import ROOT
from tests.support.protocol import execute, resource_list

POD = "kind: Pod\napiVersion: v1\nmetadata:\n  name: café # ü\n"
MOVED = POD + "  namespace: prod\n"


def krm_fn(*arguments, stdin=POD):
    return execute("krm-fn", *arguments, stdin=stdin)


def test_stages_of_a_pipe_each_have_their_own_config():
    reply = execute(
        "sh", "-c", "krm fn namespace namespace=prod | krm-fn labels a=b=c", stdin=resource_list(POD)
    )
    assert reply == (resource_list(MOVED + "  labels:\n    a: b=c\n"), "", 0)


def test_without_arguments_the_incoming_config_chooses_the_function():
    config = "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetNamespace\nnamespace: prod\n"
    assert krm_fn(stdin=resource_list(POD, config)).text == resource_list(MOVED, config)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_input_as_people_save_it_in_any_locale(encoding):
    command = "env", "LC_ALL=C", "PYTHONUTF8=0", "krm-fn", "namespace", "namespace=prod"
    assert execute(*command, stdin=POD.encode(encoding)) == (MOVED, "", 0)


def test_help_is_the_readme():
    readme = (ROOT / "functions" / "krm_functions" / "name_affix" / "README.md").read_text()
    assert krm_fn("name-affix", "--help") == (readme, "", 0)
    assert "secret-generator" in krm_fn("--help").text.replace("\n  ", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["namespce"], 'did you mean "namespace"?'),
        (["namespace", "prod"], "is not KEY=VALUE"),
        (["labels", "a=1", "a=2"], "given twice"),
        (["labels", "--config", "c.yaml", "a=1"], "not both"),
    ],
)
def test_bad_usage(arguments, message):
    reply = krm_fn(*arguments)
    assert (reply.status, reply.text) == (2, "")
    assert message in reply.stderr


@pytest.mark.parametrize(
    ("stdin", "code"),
    [
        ("", "input-empty"),
        ("a: [", "yaml-syntax"),
        ("kind: ResourceList\nitems: 3\n", "resource-list-invalid"),
        ("kind: ResourceList\nitems: [3]\n", "resource-invalid"),
        ("kind: ResourceList\nitems: " + "[" * 50_000, "limit-exceeded"),
        ("kind: ResourceList\nitems: &a [*a]\n", "yaml-alias"),
        (POD, "config-kind"),
    ],
    ids=lambda value: value[:24],
)
def test_unusable_input_is_one_error_and_no_output(stdin, code):
    reply = krm_fn(stdin=stdin)
    assert (reply.status, reply.text, reply.stderr.count(f"error[{code}]")) == (1, "", 1)


def test_a_mistake_in_a_config_file_has_its_line(tmp_path):
    (tmp_path / "c.yaml").write_text("kind: NamespaceTransformer\nnamespce: prod\n")
    reply = execute("krm-fn", "--config", "c.yaml", stdin=POD, cwd=tmp_path)
    assert reply.stderr.startswith('c.yaml:2:1: error[field-unknown]: unknown field "namespce"')


def test_a_call_without_options_does_not_import_click():
    reply = execute(sys.executable, "-X", "importtime", "-m", "krm", "fn", "labels", "a=b", stdin=POD)
    assert reply.status == 0
    assert " click" not in reply.stderr
