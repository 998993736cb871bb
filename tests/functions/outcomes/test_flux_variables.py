"""A message about a Flux variable names the cause."""

import pytest

from tests.support.manifests import manifest


def child(reference, own="v7"):
    spec = f"spec:\n  postBuild: {{substitute: {{TAG: '{own}'}}}}\n"
    spec += f"  images: [{{name: a, newTag: 'a{reference}'}}]"
    return manifest("kustomize.toolkit.fluxcd.io/v1/Kustomization", "shop", spec)


@pytest.mark.parametrize(
    ("reference", "variable", "code"),
    [
        ("${TAG}", "A=b", "flux-variable-unset"),
        ("${TAG:=v1}", "A=b", "flux-variable-early"),
        ("${TAG}", "TAG=v2", "flux-variable-early"),
    ],
)
def test_a_parent_substitutes_first(krm, reference, variable, code):
    stderr = krm("fn", "flux-substitute", variable, input=child(reference)).stderr
    assert stderr.count("warning[") == 1
    assert f"[{code}]" in stderr and "its parent substitutes first" in stderr and "$${TAG}" in stderr


def test_a_default_hides_a_variable_of_the_childs_config_map(krm):
    text = child("${TAG:=v1}").replace(
        "substitute: {TAG: 'v7'}", "substituteFrom: [{kind: ConfigMap, name: c}]"
    )
    for data, is_early in (("TAG: v7", True), ("OTHER: v7", False)):
        done = krm(
            "fn", "flux-substitute", "A=b", input=text + manifest("ConfigMap", "c", f"data: {{{data}}}")
        )
        assert ("flux-variable-early" in done.stderr) == is_early


@pytest.mark.parametrize("text", [child("$${TAG}"), child("${TAG}", own="v2"), child("${TAG}", own="${TAG}")])
def test_a_variable_that_is_escaped_or_passed_on_is_fine(krm, text):
    assert krm("fn", "flux-substitute", "TAG=v2", input=text).stderr == ""


@pytest.mark.parametrize(("reference", "character"), [("${client-id}", "-"), ("${app.name:=a}", ".")])
def test_a_character_that_no_name_may_have(krm, reference, character):
    done = krm(
        "fn", "flux-substitute", "A=b", input=manifest("ConfigMap", "c", f"data: {{a: '{reference}'}}")
    )
    assert done.returncode == 1 and f'"{character}" cannot be in the name of a variable' in done.stderr


@pytest.mark.parametrize(
    ("reference", "is_ignored"),
    [
        ("${A:off}", True),
        ("${A:0n}", True),
        ("${A:=off}", False),
        ("${A:0:${A}}", False),
        ("$${A:off}", False),
    ],
)
def test_a_colon_alone_gives_no_default(krm, reference, is_ignored):
    text = manifest("ConfigMap", "c", f"data: {{a: 'x{reference}'}}")
    assert ("[flux-default-ignored]" in krm("fn", "flux-substitute", "A=b", input=text).stderr) == is_ignored


@pytest.mark.parametrize(("field", "is_ignored"), [("description", False), ("default", True)])
def test_a_definition_may_describe_a_colon_alone(krm, field, is_ignored):
    text = manifest("CustomResourceDefinition", "c", f"spec: {{{field}: 'as in ${{A:off}}'}}")
    assert ("[flux-default-ignored]" in krm("fn", "flux-substitute", "A=b", input=text).stderr) == is_ignored
