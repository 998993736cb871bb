"""A chart that makes random values prints the same on every run."""

import pytest

from krm.base.errors import InputError
from tests.support.charts import chart_files

CALLS = [
    "randAlphaNum 16",
    "16 | randAlpha | upper",
    '.Values.absent | default (randAscii (int "8"))',
    "randNumeric 4 | atoi",
    "randBytes 8.0",
    "add 1 (randInt 1 1000)",
    'shuffle "abcdefghijkl"',
    "uuidv4",
    'now | date "15:04:05.000000"',
    "now.UnixNano",
    'htpasswd "a" "b"',
    'bcrypt "a"',
    'encryptAES "a" "b"',
    'genPrivateKey "ecdsa"',
    '(genCA "a" 1).Cert',
    '(genSelfSignedCert "a" nil (list "a.svc") 1).Key',
    '(genSignedCert "a" nil nil 1 (genCA "a" 1)).Cert | sha256sum',
    'keys (dict "a" 1 "b" 2 "c" 3 "d" 4 "e" 5 "f" 6) | join ""',
    "tpl .Values.given .",
    "tpl .Values.default .",
    'include "helper" .',
    'tpl "{{ randAlpha 12 }}" .',
    'tpl "{{ htpasswd \\"a\\" \\"b\\" }}" .',
    "tpl `{{ uuidv4 | upper }}` .",
    '(genSignedCertWithKey "a" nil nil 1 (genCA "a" 1) (genPrivateKey "rsa")).Cert',
]


def printing(calls, **more):
    lines = "".join(f"  k{n}: {{{{ {call} | quote }}}}\n" for n, call in enumerate(calls))
    return chart_files(
        map=f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n{lines}", more=more
    )


def test_two_runs_print_the_same(render):
    files = printing(CALLS) | {
        "values.yaml": "default: '{{ uuidv4 }}'",
        "templates/_helper.tpl": '{{ define "helper" }}{{ $a := randAlpha 9 }}{{ $a }}{{ end }}',
    }
    (first,), (second,) = (render(files, {"given": "{{ randAlpha 20 }}"}) for _ in range(2))
    assert first == second
    assert len(first["data"]["k0"]) == 16


@pytest.mark.parametrize("call", ['"randAlpha 5 now"', '(dict "now" "kept").now', ".Values.keys"])
def test_what_only_looks_like_a_call_stays(call, render):
    (printed,) = render(printing([call, "randAlpha 5"]), {"keys": "kept"})
    assert printed["data"]["k0"] in ("randAlpha 5 now", "kept")


def test_an_unlucky_draw_decides_nothing(render):
    text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
    (printed,) = render(chart_files(map=text + '  a: "{{ randAscii 4000 }}"'))
    assert printed["data"]["a"].startswith("placeholder")


def test_a_checksum_changes_only_with_what_else_it_covers(render):
    files = printing(["print (randAlpha 20) .Values.a | sha256sum"])
    one, same, other = (render(files, values) for values in ({"a": 1}, {"a": 1, "b": 1}, {"a": 2}))
    assert one == same != other


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("randAlphaNum .Values.length", "expected int"),
        ('genSignedCert "a" .Values.ips nil 1 (genCA "a" 1)', "wrong type"),
        ("randAlpha 1 2", "wrong number of args"),
        ('genSelfSignedCert "a" (list "no address") nil 1', "error parsing ip"),
        ('genSignedCert "a" nil nil 1', "wrong number of args"),
        ("htpasswd .Values.length .Values.length", "expected string"),
    ],
)
def test_an_argument_that_helm_refuses_is_refused(call, cause, render):
    with pytest.raises(InputError) as raised:
        render(printing([call]), {"length": 16})
    assert cause in raised.value.help
