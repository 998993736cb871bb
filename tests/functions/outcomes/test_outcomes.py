"""A wrong outcome gets its one warning, under every runtime, and its harmless look-alike gets none."""

import pytest

from tests.functions.outcomes import inputs
from tests.functions.outcomes.cases import FAULTS, HARMLESS
from tests.support.building import build
from tests.support.manifests import deployment, layer, manifest, under


@pytest.mark.parametrize(("code", "name"), [(code, name) for code in FAULTS for name in FAULTS[code]])
def test_fault(project, code, name):
    built = build(project(FAULTS[code][name]))
    assert [each.code for each in built.results if each.severity != "info"] == [code]
    (warning,) = built.warnings
    assert warning.at.position() and "hunter2" not in str(warning)


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless(project, name):
    built = build(project(HARMLESS[name]))
    assert [str(each) for each in built.results if each.severity != "info"] == []


@pytest.mark.parametrize(
    "files",
    [
        FAULTS["entry-undone"]["broad after narrow"],
        FAULTS["entry-undone"]["image replaced"],
        FAULTS["copy-stale"]["merged source"],
        HARMLESS["overlay over base"],
        HARMLESS["other source removed later"],
    ],
)
def test_warnings_that_span_steps_cross_processes(project, files):
    folder = project(files)
    apart, together = build(folder, runtime="exec"), build(folder)
    assert apart.text == together.text
    assert list(map(str, apart.warnings)) == list(map(str, together.warnings))


@pytest.mark.parametrize(
    ("arguments", "text", "code"),
    [
        (["namespace", "namespace=app"], inputs.IN_SYSTEM, "namespace-overreach"),
        (["image", "name=shop/app", "newTag=2"], inputs.with_env("shop/app:1"), "image-missed"),
        (["labels", "app=b"], inputs.service("s", "a") + inputs.MONITOR, "selector-missed"),
        (["name-affix", "prefix=a-"], inputs.CACHE + inputs.with_env("cache:6379"), "reference-stale"),
    ],
)
def test_a_function_on_its_own_warns_too(krm, arguments, text, code):
    done = krm("fn", *arguments, input=text)
    assert done.returncode == 0 and f"warning[{code}]" in done.stderr


@pytest.mark.parametrize(
    ("code", "name"), [("image-missed", "custom field"), ("var-unused", "used once, left once")]
)
def test_the_help_makes_the_entry_reach_the_field(project, code, name):
    files = FAULTS[code][name]
    (warning,) = build(project(files)).warnings
    listed = {"kustomization.yaml": files["kustomization.yaml"] + "configurations: [t.yaml]"}
    built = build(project(listed | {"t.yaml": warning.help.partition("\n")[2]}))
    assert built.text and built.warnings == []


def test_of_two_overlays_of_one_base_only_the_changed_one_is_stale(project):
    files = under("base", inputs.COPIES_HOST) | {
        "kustomization.yaml": "resources: [a, b]",
        "a/kustomization.yaml": "resources: [../base]\nnamePrefix: a-",
        "b/kustomization.yaml": f"resources: [../base]\nnamePrefix: b-\n{inputs.NEW_HOST}",
    }
    assert [(each.code, each.resource.name) for each in build(project(files)).warnings] == [
        ("copy-stale", "b-web")
    ]


def test_a_stale_reference_means_the_object_of_its_own_overlay(project):
    route = manifest("route.openshift.io/v1/Route", "web", "spec: {to: {kind: Service, name: web}}")
    files = under("base", layer(inputs.service("web", "web") + route)) | {
        "kustomization.yaml": "resources: [a, b]",
        **{f"{name}/kustomization.yaml": f"resources: [../base]\nnameSuffix: -{name}" for name in "ab"},
    }
    warnings = build(project(files)).warnings
    assert warnings and all(each.message.endswith(f"Service {each.resource.name}") for each in warnings)


def test_hints_name_every_wrong_part(project):
    patch = inputs.operations(inputs.SCALE % 1, "group: apps, kind: Service, name: cahce")
    files = inputs.patched(
        inputs.CACHE + inputs.widget("run: {image: 'shop/app:1'}"), patch, more=inputs.RETAG
    )
    target, image = (each.help for each in build(project(files)).warnings)
    assert target == 'did you mean the name "cache" and no group?'
    assert image.startswith("it is in run.image of Widget w")


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("kustomize-differs", layer(manifest("cert-manager.io/v1/ClusterIssuer", "i"), "namespace: a")),
        ("kustomize-loses-data", layer(inputs.SECRET, "secretGenerator: [{name: s, behavior: merge}]")),
    ],
)
def test_a_departure_from_kustomize_is_noted(project, code, files):
    assert [(each.severity, each.code) for each in build(project(files)).results] == [("info", code)]
    assert code not in [each.code for each in build(project(files), compat=True).results]


@pytest.mark.parametrize("namespace", ["no", "123", "012", "true"])
def test_a_function_on_its_own_keeps_the_namespace_of_a_subject_a_string(krm, namespace):
    text = inputs.ACCOUNT + inputs.binding(
        "kind: ServiceAccount, name: bot, namespace: app", "namespace: app"
    )
    assert krm("fn", "namespace", f"namespace={namespace}", input=text).stdout.count(f'"{namespace}"') == 3


@pytest.mark.parametrize("namespace", ["012", "123", "2024-01-01"])
def test_a_quoted_namespace_that_kustomize_unquotes_is_not_blamed_on_the_user(project, namespace):
    def warnings(old):
        subject = inputs.binding(f"kind: ServiceAccount, name: bot, namespace: {old}", "namespace: app")
        return build(project(layer(inputs.ACCOUNT + subject, f"namespace: '{namespace}'"))).warnings

    assert [each.help.rpartition("; ")[2] for each in warnings("app")] == ["quote the old value here"]
    assert warnings("'app'") == []


PRIORITY = "kind: Deployment, fieldPath: spec.template.spec.priority"
VAR = """commonAnnotations: {a: x$(V)}
vars: [{name: V, objref: {apiVersion: x.io/v1, kind: Widget, name: w}, fieldref: {fieldPath: a}}]"""


def builtin(kind, fields, metadata=""):
    config = manifest(f"builtin/{kind}", "t", f"{fields}\nfieldSpecs: [{{path: metadata/name}}]", metadata)
    return layer(inputs.SETTINGS, "transformers: [t.yaml]", t=config)


IGNORED = {
    "namespace": builtin("NamespaceTransformer", "namespace: a"),
    "namespace beside the right one": builtin("NamespaceTransformer", "namespace: a", "namespace: b"),
    "suffix": builtin("PrefixTransformer", "prefix: a-\nsuffix: -b"),
    "prefix": builtin("SuffixTransformer", "prefix: a-\nsuffix: -b"),
}


@pytest.mark.parametrize("name", IGNORED)
def test_a_field_that_a_builtin_config_ignores(project, same_as_kustomize, name):
    project(IGNORED[name])
    assert same_as_kustomize().stderr.count("warning[field-ignored]") == 1


QUIRKS = {
    "new namespace of a subject": layer(
        manifest("ServiceAccount", "bot") + inputs.binding("kind: ServiceAccount, name: bot"),
        "namespace: '123'",
    ),
    "old namespace of a subject": FAULTS["value-not-string"]["subject"],
    "number over a set image": layer(
        deployment(f"priority: 8, {inputs.APP}"),
        inputs.RETAG
        + "\n"
        + inputs.replacements(inputs.copying(PRIORITY, "spec.template.spec.containers.0.image")),
    ),
    "octal var": layer(inputs.widget("a: 0644"), VAR),
    "hexadecimal var": layer(inputs.widget("a: 0x1F"), VAR),
    "source among the targets": layer(
        inputs.widget("l: [a, b, c]\nm: d"),
        "replacements: [{source: {kind: Widget, fieldPath: l.1}, targets: "
        "[{select: {}, fieldPaths: [l.*, m], options: {delimiter: /, index: 9}}]}]",
    ),
}


@pytest.mark.parametrize("name", QUIRKS)
def test_quirks_are_kustomizes(project, same_as_kustomize, name):
    project(QUIRKS[name])
    same_as_kustomize()
