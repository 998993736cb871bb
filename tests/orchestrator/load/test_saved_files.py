"""Files as people really save them give the same result as clean ones."""

import json
import os

import pytest

from tests.support.building import build
from tests.support.manifests import deployment, manifest

CLEAN = {
    "kustomization.yaml": (
        "resources: [café.yaml]\nconfigMapGenerator: [{name: a, envs: [a.env]}]\n"
        "patches:\n- path: merge.yaml\n- {path: json.yaml, target: {name: web}}\n"
    ),
    "café.yaml": deployment() + manifest("ConfigMap", "größe", "data:\n  text: |\n    one ✓\n    two"),
    "merge.yaml": deployment("containers: [{name: main, image: other}]"),
    "json.yaml": '[\n  {"op": "add", "path": "/spec/replicas", "value": 2}\n]\n',
    "a.env": "A=é\nB=2\n",
}
WAYS_TO_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


@pytest.fixture
def expected(project):
    built = build(project(CLEAN))
    assert len(built.objects) == 3
    return built


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_encodings_and_line_ends(project, expected, way):
    built = build(project({name: WAYS_TO_SAVE[way](text) for name, text in CLEAN.items()}))
    assert (built.text, built.warnings) == (expected.text, [])


def test_empty_and_comment_only_documents(project, expected):
    padded = {name: f"---\n# a\n---\n{CLEAN[name]}---\n---\n# b\n" for name in ("café.yaml", "merge.yaml")}
    assert build(project(padded)).text == expected.text


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_manifests(project, expected, indent):
    text = json.dumps({"kind": "List", "items": expected.objects}, indent=indent)
    assert (
        build(project({"kustomization.yaml": '{"resources": ["all.json"]}', "all.json": text})).text
        == expected.text
    )


@pytest.mark.parametrize("locale", ["C", "POSIX", "en_US.ISO-8859-1"])
def test_any_locale(krm, expected, locale):
    legacy = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert krm("build", env=os.environ | legacy).stdout == expected.text
