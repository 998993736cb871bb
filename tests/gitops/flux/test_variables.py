"""Where variables come from, what is reported about them, and that Secrets' values stay secret."""

import pytest

from krm.base.errors import InputError
from krm.model.masking.masks import mask_field
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest, secret, variables_from

USER = {"app/site.yaml": config_map("site", host="${ZONE}")}
VARS = config_map("vars", "flux-system", ZONE="orchard")
FROM_VARS = flux_object(postBuild=variables_from("vars"))


def substituting(project, text, **values):
    return Rendered(project({"ks.yaml": flux_object(postBuild={"substitute": values}), "app/a.yaml": text}))


@pytest.mark.parametrize(
    "files",
    [
        {"app/vars.yaml": VARS},
        {"ks.yaml": FROM_VARS + VARS},
        {"app/vars.yaml": config_map("vars", "flux-system", ZONE="${OTHER}", OTHER="orchard")},
        {
            "app/v/kustomization.yaml": """
                namespace: flux-system
                generatorOptions: {disableNameSuffixHash: true}
                configMapGenerator: [{name: vars, literals: [ZONE=orchard]}]
            """
        },
    ],
    ids=["own output", "same file", "itself substituted", "generated"],
)
def test_sources_of_substitute_from(files, project):
    rendered = Rendered(project({"ks.yaml": FROM_VARS} | USER | files))
    assert (rendered.data("site"), rendered.codes) == ({"host": "orchard"}, [])


def test_precedence(project):
    sources = [{"kind": "ConfigMap", "name": "low"}, {"kind": "Secret", "name": "high"}]
    files = {
        "ks.yaml": flux_object(postBuild={"substituteFrom": sources, "substitute": {"D": "inline"}}),
        "app/site.yaml": config_map("site", all="${A} ${B} ${C} ${D}"),
        "app/low.yaml": config_map("low", "flux-system", A="rendered"),
        "given.yaml": config_map("low", A="given", B="low", C="low", D="low")
        + manifest(
            "v1", "Secret", "high", data={"B": "ZGF0YQo=", "C": "eA=="}, stringData={"C": "text", "D": "x"}
        ),
    }
    root = project(files)
    assert Rendered(root, vars_from=[str(root / "given.yaml")]).data("site") == {
        "all": "given data text inline"
    }


def test_one_kustomization_finds_variables_elsewhere_in_its_cluster(project):
    files = {"prod/app.yaml": FROM_VARS, "prod/infra.yaml": flux_object("infra"), "infra/vars.yaml": VARS}
    rendered = Rendered(project(files | USER), "prod/app.yaml")
    assert (rendered.names, rendered.data("site"), rendered.codes) == (["site"], {"host": "orchard"}, [])


def test_a_recursive_walk_finds_variables_that_come_later(project):
    infra = flux_object("infra", postBuild=variables_from("base"))
    files = {
        "prod/all.yaml": FROM_VARS + infra + flux_object("base"),
        "infra/vars.yaml": config_map("vars", "flux-system", ZONE="a.${TOP}"),
        "base/vars.yaml": config_map("base", "flux-system", TOP="example"),
    }
    rendered = Rendered(project(files | USER), "prod", recursive=True, strict_substitute=True)
    assert (rendered.data("site"), rendered.codes) == ({"host": "a.example"}, [])


def test_a_variable_that_grows_for_ever(project):
    root = project({"ks.yaml": FROM_VARS, "app/vars.yaml": config_map("vars", "flux-system", A="a${A}")})
    with pytest.raises(InputError) as raised:
        Rendered(root)
    assert raised.value.code == "flux-variables-unstable"


@pytest.mark.parametrize(
    ("source", "optional", "compat", "codes"),
    [
        (secret("vars", "other", ZONE="x"), False, False, ["flux-variables-missing"]),
        ("", True, False, []),
        (secret("vars", ZONE="x"), False, True, ["flux-variables-skipped"]),
    ],
)
def test_an_unresolved_source(source, optional, compat, codes, project):
    spec = flux_object(postBuild=variables_from("vars", "Secret", optional=optional))
    rendered = Rendered(project({"ks.yaml": spec + source} | USER), compat=compat)
    assert (rendered.codes, rendered.data("site")) == (codes, {"host": "${ZONE}"})


@pytest.mark.parametrize("field", ["data", "stringData"])
def test_an_encrypted_variable_is_set_but_stays_a_reference(field, project):
    encrypted = "ENC[AES256_GCM,data:abc,type:str]"
    source = manifest("v1", "Secret", "vars", sops={"mac": encrypted}, **{field: {"ZONE": encrypted}})
    spec = flux_object(postBuild=variables_from("vars", "Secret", optional=True))
    files = {"ks.yaml": spec + source, "app/a.yaml": config_map("a", a="${ZONE} ${ZONE:=d} ${OTHER:=d}")}
    rendered = Rendered(project(files), strict_substitute=True)
    assert (rendered.codes, rendered.data("a")) == (["flux-variables-encrypted"], {"a": "${ZONE} ${ZONE} d"})


def test_strategy_always(project):
    spec = flux_object(postBuild={"substituteStrategy": "Always"})
    assert Rendered(project({"ks.yaml": spec, "app/a.yaml": config_map("a", a="${U:=d}")})).data("a") == {
        "a": "d"
    }


def test_an_unset_variable_warns_unless_strict(project, tmp_path):
    rendered = substituting(project, config_map("a", script="ls ${dir}/${A} ${dir^^} ${other:=x}"), A="a")
    assert rendered.codes == ["flux-variable-unset"]
    assert "$${dir}" in rendered.text
    assert rendered.reported[0].field == ("data", "script")
    assert Rendered(tmp_path, strict_substitute=True).errors == ["flux-variable-unset"]


@pytest.mark.parametrize(
    ("fields", "value", "warns"),
    [
        ("kind: ConfigMap\ndata:\n  a: ${A}", "yes", True),
        ("kind: ConfigMap\ndata:\n  a: ${A}", "", True),
        ("kind: ConfigMap\ndata:\n  a: ${A}", '"12"', False),
        ("kind: X\nspec:\n  count: '${A}'", "3", True),
        ("kind: HelmRelease\nspec:\n  values:\n    env:\n      LEVEL: '${A}'", "3", False),
        ("kind: HelmRelease\nspec:\n  values:\n    env:\n      DEBUG: '${A}'", "true", False),
        ("kind: HelmRelease\nspec:\n  values:\n    env:\n      DEBUG: '${A}'", "yes", True),
        ("kind: X\nspec:\n  count: ${A}", "3", False),
        ("kind: X\nspec:\n  replicas: '${A}'", "3", False),
        ("kind: X\nspec:\n  version: ${A}", "1.20", True),
        ("kind: X\nspec:\n  hosts: ${A}", "[a, b]", False),
    ],
)
def test_a_changed_type(fields, value, warns, project):
    rendered = substituting(project, f"apiVersion: v1\nmetadata: {{name: a}}\n{fields}", A=value)
    assert rendered.codes == ["flux-type-changed"] * warns


@pytest.mark.parametrize(
    ("entry", "codes"),
    [
        ("literals: ['a=${A}']", ["flux-variable-hidden"]),
        ("literals: ['a=${HOME} $${A}']", []),
        ("literals: ['a=${A}'], emitStringData: true", []),
    ],
)
def test_a_variable_in_a_generated_secret(entry, codes, project):
    spec = flux_object(postBuild={"substitute": {"A": "value"}})
    rendered = Rendered(
        project({"ks.yaml": spec, "app/kustomization.yaml": f"secretGenerator: [{{name: s, {entry}}}]"})
    )
    assert rendered.codes == codes
    assert rendered.resources[0].body.get("stringData") == ({"a": "value"} if "emit" in entry else None)


@pytest.mark.parametrize(
    ("text", "code"), [("${a.b}", "flux-substitute-syntax"), ("${A}", "flux-substitute-yaml")]
)
def test_a_failure_names_the_field(text, code, project):
    rendered = substituting(project, config_map("a", good="x${B}", bad=text), A="b: c", B="b")
    assert rendered.errors == [code]
    assert rendered.reported[0].at.path == ("data", "bad")


@pytest.mark.parametrize("value", ["8675309", "8675309: [", "*8675309", "8675309_X"])
def test_no_message_shows_a_secret(value, project):
    child = flux_object("child", path="./${S}", serviceAccountName="a${S}_", dependsOn=[{"name": "x${S}"}])
    files = {
        "ks.yaml": flux_object(postBuild=variables_from("vars", "Secret")) + secret("vars", S=value),
        "app/all.yaml": config_map("a", a="${S}") + child,
    }
    rendered = Rendered(project(files), recursive=True)
    assert rendered.codes
    assert "8675309" not in rendered.text


def test_a_secret_is_masked_down_the_walk(project):
    patch = {"target": {"name": "b"}, "patch": "- {op: add, path: /data/patched, value: '${S}'}"}
    child = flux_object("child", postBuild={"substitute": {"PASSED": "${S}", "OPEN": "x"}}, patches=[patch])
    files = {
        "ks.yaml": flux_object(postBuild=variables_from("vars", "Secret")) + secret("vars", S="hunter2"),
        "app/all.yaml": config_map("a", loud="${S^^}", plain="text") + child,
        "child/b.yaml": config_map("b", passed="${PASSED^^}", open="${OPEN}"),
    }
    rendered = Rendered(project(files), recursive=True)
    data = {
        key: text for name in "ab" for key, text in mask_field(rendered.resource(name).body)["data"].items()
    }
    assert sorted(key for key, text in data.items() if text.startswith("<secret ")) == [
        "loud",
        "passed",
        "patched",
    ]


def test_the_function_on_its_own_keeps_comments_and_finds_sources(project, krm):
    project({"config.yaml": manifest("krm/v1", "FluxSubstitution", "f", **variables_from("s", "Secret"))})
    text = (
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a # kept\ndata:\n  z: '1'\n  a: ${A}\n"
        + secret("s", A="b")
    )
    done = krm("fn", "flux-substitute", "--config", "config.yaml", input=text)
    assert (done.stdout, done.stderr) == (text.replace("${A}", "b"), "")
