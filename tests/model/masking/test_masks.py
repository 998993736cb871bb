"""What is masked where, and what stays readable."""

import base64
import json
import pickle
from urllib.parse import quote

import pytest

from krm.base.source import Place, Source
from krm.kyaml.nodes import go_json
from krm.model.masking.known import known_values
from krm.model.masking.masks import mask_field, mask_text
from krm.model.masking.notes import current_notes, note_copied, note_resources, separate_notes
from krm.model.resources.resource import Resource
from tests.model.masking.planted_trees import dumped, encoded, resource

TRICKY = 'pa\\ss "wo\'rd" & <é> 100%41\nsecond line'


@pytest.fixture(autouse=True)
def _notes():
    with separate_notes():
        yield


def hold(name="s", **values):
    return Resource(resource("Secret", name, stringData=values))


@pytest.mark.parametrize(
    "form",
    [
        str,
        repr,
        ascii,
        json.dumps,
        go_json,
        quote,
        str.upper,
        encoded,
        lambda text: json.dumps(json.dumps(text)),
        lambda text: quote(quote(text)),
        lambda text: text.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;"),
        lambda text: text.replace("'", "''"),
        lambda text: text.replace("\n", "\r\n    "),
        lambda text: text.replace("\n", ""),
        lambda text: encoded(f"user:{text}"),
        lambda text: encoded(json.dumps({"auth": encoded(f"u:{text}")})),
        lambda text: base64.encodebytes((text * 3).encode()).decode(),
    ],
)
def test_a_copied_value_is_known_in_any_form(form):
    note_copied(TRICKY)
    assert (
        mask_text(f"before ({form(TRICKY)}) after").replace("\n", "").translate({34: "", 39: "", 92: ""})
        == "before (***) after"
    )


@pytest.mark.parametrize("part", ["x7Kq2mZ4p", "2mZ4pLw9Rt", "ZZx7Kq2mZ4pLw9RtZZ"])
def test_a_part_of_a_random_value_is_known(part):
    hold(a="x7Kq2mZ4pLw9Rt")
    assert mask_text(f"is {part}...") == "is ***..."


@pytest.mark.parametrize(
    "value",
    [
        "admin",
        "true",
        "1",
        "5432",
        "default",
        "production",
        "shop-db.shop.svc:5432",
        "https://example.com/a/b",
        "IfNotPresent",
        "v1beta1",
        "ArgoCD",
        "RabbitMQ",
        "OAuth2",
        "DoesNotExist",
    ],
)
def test_an_ordinary_value_that_a_secret_only_holds_stays_readable(value):
    hold(setting=value)
    assert mask_text(f"it is {value}") == f"it is {value}"
    assert mask_field({"spec": {"a": value}}) == {"spec": {"a": value}}


def test_a_word_is_masked_if_its_key_calls_it_a_password_unless_git_holds_it_in_the_clear():
    hold(password="grafana", token="swordfish", config="db:\n  password: marmalade\n  host: storage")
    manifests = b"kind: Service\nname: grafana\npassword: swordfish\n---\nstringData: {a: marmalade}"
    note_resources([Resource({}, Place(Source("a.yaml", manifests)))])
    text = "grafana swordfish swordfishes marmalade storage"
    assert mask_text(text) == "grafana *** swordfishes *** storage"


def test_a_copied_word_that_git_holds_in_the_clear_is_masked_only_where_it_was_written():
    note_copied("shop-db", keys=["value"])
    body = {"name": "shop-db", "image": "shop-db:1", "env": [{"name": "USER", "value": "x-shop-db"}]}
    with separate_notes():
        note_copied("shop-db", keys=["value"])
        note_resources([Resource({}, Place(Source("a.yaml", b"name: shop-db")))])
        shared = pickle.dumps(known_values().as_notes())
    assert "shop" not in json.dumps(mask_field(body))
    current_notes().add(pickle.loads(shared))
    masked = mask_field(body)
    assert masked == body | {"env": masked["env"]} and "shop" not in json.dumps(masked["env"])


def test_text_inside_a_secret_makes_no_word_public():
    note_copied("swordfish")
    inner = Source.embedded("name: swordfish", Place(Source("a.yaml", b"")))
    note_resources([Resource({}, Place(inner))])
    assert mask_text("swordfish") == "***"


def test_a_word_in_the_name_of_its_own_secret_is_public():
    text = b"kind: Secret\nmetadata: {name: garage-region}\nstringData: {region: garage, username: trombone}"
    Resource(resource("Secret", "garage-region"), Place(Source("a.yaml", text)))
    note_copied(["garage", "trombone"])
    assert mask_text("garage-region trombone") == "garage-region ***"


def test_a_trivial_copy_is_masked_only_where_it_was_written():
    note_copied("admin", keys=["value"])
    body = {"value": "admin", "env": [{"value": "x-admin"}, {"value": "administrator"}], "role": "admin"}
    masked = {
        "value": "<secret 1>",
        "env": [{"value": "x-<secret 1>"}, {"value": "administrator"}],
        "role": "admin",
    }
    assert mask_field(body) == masked
    assert mask_text("the role admin") == "the role admin"


def test_a_value_is_known_although_it_came_later_or_has_gone():
    secret = hold(a="x7Kq2mZ4")
    secret.body["stringData"]["a"] = "Lw9Rt5nB"
    assert mask_text("x7Kq2mZ4 Lw9Rt5nB") == "*** ***"


SECRET = resource("Secret", "s", data={"p": "b25l"})


@pytest.mark.parametrize(
    "fields",
    [
        {"objects": [SECRET]},
        {"data": {"all.yaml": dumped(resource("Pod", "p"), SECRET)}},
        {"data": {"s.json": json.dumps(SECRET)}},
        {"template": "{{- if .x }}\nkind: Secret\ndata:\n  p: b25l\n{{- end }}"},
        {"patches": [{"target": {"kind": "Secret"}, "patch": "- {op: add, path: /data/p, value: b25l}"}]},
        {
            "patches": [
                {"target": {"name": "s"}, "patch": '[{"op": "add", "path": "/data", "value": {"p": "b25l"}}]'}
            ]
        },
        {"patches": [{"target": {"kind": "Secret"}, "patch": "kind: Any\ndata:\n  p: b25l"}]},
        {"secretGenerator": [{"name": "s", "literals": ["p=b25l"]}]},
        {"values": {"auth": {"rootPassword": "b25l"}}},
        *({"kind": kind, "data": {"p": "b25l"}} for kind in ("secret", "Secrets", "Secert")),
        {"kind": "Secret", "dtaa": {"p": "b25l"}},
        {"kind": "Secret", "metadata": {"name": "s", "data": {"p": "b25l"}}},
    ],
)
def test_a_secret_is_recognised_wherever_it_is_written(fields):
    shown = json.dumps(mask_field(resource("Thing", "t") | fields))
    assert "<secret " in shown
    assert "b25l" not in shown


@pytest.mark.parametrize(
    "fields",
    [
        {"substituteFrom": [{"kind": "Secret", "name": "s"}]},
        {"patches": [{"target": {"kind": "ConfigMap"}, "patch": "- {op: add, path: /data/p, value: b25l}"}]},
        {"patches": [{"target": {"name": "c"}, "patch": "- {op: add, path: /data/p, value: public}"}]},
        {"patches": [{"target": {"name": "c"}, "path": "patches/data.yaml"}]},
        {"openAPIV3Schema": {"properties": {"stringData": {"type": "object"}}}},
        {"values": {"existingSecret": "db", "passwordKey": "password", "password": "${FROM_ELSEWHERE}"}},
        {"description": "Write stringData or data of kind Secret."},
    ],
)
def test_what_only_speaks_of_secrets_is_shown(fields):
    assert mask_field(fields) == fields


def test_a_chart_value_is_followed_only_if_it_is_surely_a_credential():
    values = {
        "secrets": {"payments": "swordfish"},
        "env": [{"name": "DB_PASSWORD", "value": "marmalade"}],
        "dataKey": "body",
        "existingSecretKeys": {"password": "email"},
        "tlsSecret": {"certItem": "tls.crt"},
    }
    note_resources([Resource(resource("HelmRelease", "r", spec={"values": values}))])
    assert mask_text("swordfish marmalade body email tls.crt") == "*** *** body email tls.crt"


def test_a_nested_secret_is_known_elsewhere():
    note_resources(
        [Resource(resource("Template", "t", objects=[resource("Secret", "s", stringData={"a": "x7Kq2mZ4"})]))]
    )
    assert mask_text("x7Kq2mZ4") == "***"


def test_the_notes_of_a_worker_reach_its_parent():
    with separate_notes():
        hold(a="x7Kq2mZ4")
        note_copied("swordfish")
        shared = pickle.dumps(known_values().as_notes())
    assert mask_text("x7Kq2mZ4 swordfish") == "x7Kq2mZ4 swordfish"
    current_notes().add(pickle.loads(shared))
    assert mask_text("x7Kq2mZ4 swordfish") == "*** ***"
