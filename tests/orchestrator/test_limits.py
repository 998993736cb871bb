"""Input past a limit is refused with a normal diagnostic, in bounded memory."""

import resource

import pytest

from krm.base import limits
from tests.support.building import build
from tests.support.manifests import layer, manifest

POD = manifest("Pod", "a")
LEVELS = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12))
HOSTILE = {
    "alias bomb": ("limit-exceeded", f"l0: &l0 lol\n{LEVELS}"),
    "long aliases": ("limit-exceeded", f"a: &a {'x' * 100_000}\nb: [{', '.join(['*a'] * 10_000)}]"),
    "alias cycle": ("yaml-alias", "a: &a [*a]"),
    "open brackets": ("limit-exceeded", "a: " + "[" * 50_000),
    "deep aliases": (
        "limit-exceeded",
        "l0: &l0 x\n" + "".join(f"l{n}: &l{n} [*l{n - 1}]\n" for n in range(1, 300)),
    ),
}
PLACES = {
    "resource": lambda text: layer(manifest("Pod", "a", text)),
    "patch": lambda text: layer(POD, "patches: [{path: p.yaml}]", p=manifest("Pod", "a", text)),
    "kustomization": lambda text: layer(POD, text),
}


def within_500_mb():
    resource.setrlimit(resource.RLIMIT_DATA, (500_000_000, 500_000_000))


def assert_refused(done, code):
    assert done.returncode == 1 and f"error[{code}]" in done.stderr, done.stderr


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_yaml_in_a_build(project, krm, name, place):
    code, text = HOSTILE[name]
    project(PLACES[place](text))
    assert_refused(krm("build", preexec_fn=within_500_mb), code)


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_yaml_in_a_resource_list(krm, name):
    code, text = HOSTILE[name]
    assert_refused(
        krm("fn", "labels", "a=b", input=f"kind: ResourceList\n{text}", preexec_fn=within_500_mb), code
    )


@pytest.mark.parametrize("text", ["[" * 50_000, "[" * 300 + "]" * 300])
def test_a_deep_json_patch(project, krm, text):
    project(layer(POD, "patches: [{path: p.yaml, target: {}}]", p=text))
    assert_refused(krm("build"), "limit-exceeded")


def test_a_json_patch_that_doubles_its_target(project, krm):
    copies = "".join(f"- {{op: copy, from: /metadata, path: /metadata/k{n}}}\n" for n in range(60))
    project(layer(POD, "patches: [{path: p.yaml, target: {}}]", p=copies))
    assert_refused(krm("build", preexec_fn=within_500_mb), "limit-exceeded")


def test_a_file_too_large(project, krm):
    with open(project(layer("")) / "r.yaml", "wb") as file:
        file.truncate(10 * limits.FILE_BYTES)
    assert_refused(krm("build", preexec_fn=within_500_mb), "limit-exceeded")


def test_the_depth_of_bases(project, krm):
    chain = {f"{n}/kustomization.yaml": f"resources: [../{n - 1}]" for n in range(2, limits.BASE_DEPTH + 2)}
    project(chain | {"1/kustomization.yaml": "configMapGenerator: [{name: a}]"})
    assert "ConfigMap" in krm("build", limits.BASE_DEPTH).stdout
    assert_refused(krm("build", limits.BASE_DEPTH + 1), "limit-exceeded")


@pytest.mark.parametrize(("field", "kind"), [("resources", "Kustomization"), ("components", "Component")])
def test_kustomizations_that_double_at_each_level(project, krm, field, kind):
    chain = {
        f"{n}/kustomization.yaml": f"kind: {kind}\n{field}: [../{n - 1}, ../{n - 1}]" for n in range(1, 60)
    }
    project(chain | {"0/kustomization.yaml": f"kind: {kind}\nresources: []"})
    assert_refused(krm("build", 59, preexec_fn=within_500_mb), "limit-exceeded")


def test_nesting_just_inside_the_limit(project, krm):
    nested = manifest(
        "Pod", "a", "x: " + "{a: " * (limits.NESTING_DEPTH - 1) + "1" + "}" * (limits.NESTING_DEPTH - 1)
    )
    project(layer(nested, "patches: [{path: r.yaml}]\nimages: [{name: a}]"))
    assert krm("build").stdout.endswith("a: 1\n")


def test_patterns_do_not_backtrack(project):
    fields = 'patches: [{path: r.yaml, target: {name: "(a+)+b"}}]\nimages: [{name: "(a+)+b"}]'
    built = build(
        project(layer(manifest("Pod", "a" * 200, f"spec: {{containers: [{{image: {'a' * 200}}}]}}"), fields))
    )
    assert [each.code for each in built.warnings] == ["patch-unmatched", "image-unmatched"]


def test_a_field_path_too_long(project, krm):
    project(layer(POD, f"labels: [{{pairs: {{a: b}}, fields: [{{path: {'a/' * 20_000}a, create: true}}]}}]"))
    assert_refused(krm("build"), "limit-exceeded")
