"""Hover on what only the cluster or a server has."""

import pytest

from tests.lsp.test_requests import hover, places

OPTIONS, SETTINGS = "apps/base/options.yaml", "clusters/prod/settings.yaml"
OPTED_OUT = "  name: options\n  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n"


@pytest.fixture
def encrypted(editor):
    editor.replace(SETTINGS, "tr0ub4dor-and-three", "ENC[AES256_GCM,data:abcd,iv:abcd,tag:abcd,type:str]")
    editor.replace(OPTIONS, "fast", "${DB_LOGIN}")
    return editor


def test_an_encrypted_variable_leads_to_its_secret(encrypted):
    expected = f"only the cluster knows it, through `{SETTINGS}:15` in `clusters/prod`"
    assert expected in hover(encrypted, OPTIONS, "DB_LOGIN")
    assert f"{SETTINGS}:15" in places(encrypted, "definition", OPTIONS, "DB_LOGIN")


def test_an_object_that_opts_out_has_no_variables(encrypted):
    encrypted.replace(OPTIONS, "  name: options\n", OPTED_OUT)
    assert "- not set in `clusters/prod`, `clusters/test`" in hover(encrypted, OPTIONS, "DB_LOGIN")


def test_a_remote_base_asks_for_the_servers_own_flag(editor):
    editor.replace("apps/prod/kustomization.yaml", "- ../base", "- ../base\n- https://git.invalid/acme/base")
    assert "since a remote base needs --fetch" in hover(editor, "apps/prod/kustomization.yaml", "newTag")
