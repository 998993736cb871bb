import pytest

from krm.kyaml.nodes import to_json_data
from krm.kyaml.write.writer import format_canonical
from tests.apiserver.flux.examples import PROFILES
from tests.apiserver.flux.running import (
    CRD_NAME,
    VALID,
    hardened_crd,
    installation,
    items_of,
    run,
    spec_schema,
)
from tests.support.peers import ROOT

SMALL_CRD = (ROOT / "functions/krm_functions/flux_harden_crd/example/input.yaml").read_text()


def harden(items, profile):
    return run("flux-harden-crd", items, profile=profile)


def bodies(items):
    return [to_json_data(resource.body) for resource in items]


@pytest.mark.parametrize("profile", PROFILES)
def test_only_the_kustomization_crd_changes(profile):
    after = harden(installation(), profile)
    changed = [old.name for old, new in zip(installation(), after, strict=True) if old.body != new.body]
    assert changed == ([] if profile == "upstream" else [CRD_NAME])
    assert after.results == []


@pytest.mark.parametrize("earlier", ["recommended", "strict"])
def test_hardening_a_hardened_crd_adds_nothing_twice(earlier):
    once = harden(items_of(hardened_crd("upstream")), earlier)
    twice = harden(items_of(format_canonical(bodies(once))), "strict")
    assert bodies(twice) == [hardened_crd("strict")]


def test_no_field_is_added():
    stock, strict = (spec_schema(hardened_crd(profile))["properties"] for profile in ("upstream", "strict"))
    assert list(strict) == list(stock)
    assert "resources" not in strict


def test_constraints_that_are_there_are_never_loosened():
    [crd] = bodies(items_of(SMALL_CRD))
    own_rule = {"rule": "self.endsWith('m')"}
    fields = spec_schema(crd)["properties"]
    fields["components"]["maxItems"] = 1000
    fields["interval"]["x-kubernetes-validations"] = [own_rule]
    fields["targetNamespace"] |= {"minLength": 6, "maxLength": 20, "pattern": "^team-"}

    [hardened] = bodies(harden(harden(items_of(crd), "recommended"), "recommended"))

    fields = spec_schema(hardened)["properties"]
    assert fields["components"]["maxItems"] == 256
    assert fields["interval"]["x-kubernetes-validations"][:-1] == [own_rule]
    assert fields["targetNamespace"] == {
        "type": "string",
        "minLength": 6,
        "maxLength": 20,
        "pattern": "^team-",
        "allOf": [{"pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}],
    }


def test_strict_gives_each_optional_boolean_a_default():
    schema = {"type": "boolean"}
    [crd] = bodies(items_of(SMALL_CRD))
    references = {"substituteFrom": {"items": {"properties": {"optional": schema}}}}
    spec_schema(crd)["properties"] = {
        "force": schema,
        "prune": schema,
        "postBuild": {"properties": references},
    }

    [hardened] = bodies(harden(items_of(crd), "strict"))

    fields = spec_schema(hardened)["properties"]
    assert fields["force"]["default"] is False
    assert (
        fields["postBuild"]["properties"]["substituteFrom"]["items"]["properties"]["optional"]
        == fields["force"]
    )
    assert "default" not in fields["prune"]


def test_a_missing_crd_is_reported():
    assert [result.code for result in harden(items_of(VALID), "strict").results] == ["flux-crd-missing"]
