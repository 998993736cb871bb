"""Go templates render as in Go, reach nothing of the machine, and cannot run away."""

import pytest

from krm.base.errors import InputError
from krm.gitops.core.go_templates import (
    GoTemplates,
    UnpredictableTemplate,
    slim_sprig_functions,
    sprig_functions,
)

DATA = {"name": "shop", "size": 1e6, "tags": {"b": 2, "a": 1}, "none": None}
TEMPLATES = GoTemplates(sprig_functions())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ .name | upper | repeat 2 }}", "SHOPSHOP"),
        ("{{ .size }} {{ .gone }} {{ .gone.deeper }}", "1e+06 <no value> <no value>"),
        ('{{ .gone | default "x" }} {{ index .tags "a" }}', "x 1"),
        ('{{ (index . "gone").a | default "x" }}', "x"),
        (
            '{{ index .tags "z" | toString }} {{ index .tags "z" | not }} {{ index .tags "z" }}',
            "<nil> true <no value>",
        ),
        ("{{ range $k, $v := .tags }}{{ $k }}={{ $v }};{{ end }}", "a=1;b=2;"),
        ('{{ printf "%s-%d" .name 3 }} {{ (semver "1.2.3-rc").Minor }} {{ seq 3 }}', "shop-3 2 1 2 3"),
    ],
)
def test_renders(text, expected):
    assert TEMPLATES.render(text, DATA, None) == expected


def test_delimiters_functions_and_missing_keys():
    functions = slim_sprig_functions() | {"inputs": lambda: DATA}
    templates = GoTemplates(functions, delimiters=("<<", ">>"), missing_key="error")
    assert templates.render("{{ é }} << inputs.name | quote >>", None, None) == '{{ é }} "shop"'
    with pytest.raises(InputError, match='line 2 of the template fails: there is no key "nmae"'):
        templates.render("a\n<< inputs.nmae >>", None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ .name", "does not parse"),
        ("{{ name }}", "does not parse: function .name. not defined"),
        ('{{ env "HOME" }}', "not defined"),
        ("{{ .name.upper }}", '"upper" is looked up in a value that is not a map'),
        ("{{ .none.a }}", "not a map"),
        ('{{ fail "no" }}', "fails: .*no"),
        ("{{ upper 1 2 }}", "wrong number of args"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(InputError, match=message) as raised:
        TEMPLATES.render(text, DATA, None)
    assert raised.value.code == "template-invalid"


@pytest.mark.parametrize("text", ["{{ now }}", "{{ randAlpha 3 | lower }}", "{{ upper uuidv4 }}"])
def test_chance_is_not_guessed(text):
    with pytest.raises(UnpredictableTemplate):
        TEMPLATES.render(text, DATA, None)


@pytest.mark.parametrize(
    "text",
    [
        "{{ range 1000000000 }}{{ end }}",
        "{{ until 100000000000 }}",
        '{{ repeat 100000000000 "ab" }}',
        '{{ $a := "x" }}{{ range 99 }}{{ $a = print $a $a }}{{ end }}',
        "{{ $a := list }}{{ range 99 }}{{ $a = list $a $a }}{{ end }}{{ toJson $a }}",
        '{{ $a := dict }}{{ set $a "a" $a }}',
        '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}',
    ],
    ids=lambda text: text[:40],
)
def test_a_runaway_is_stopped(text):
    with pytest.raises(InputError) as raised:
        TEMPLATES.render(text, DATA, None)
    assert raised.value.code == "limit-exceeded"
