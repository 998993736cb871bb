"""Every index gives what a plain scan gives, at sizes on both sides of the one from which it is used."""

import random

import pytest
import re2

from krm.model.items import index
from krm.model.names import affixes
from krm.model.resources import patterns
from krm.model.resources.fieldspec import fields_at
from krm.model.resources.path_tree import PathTree
from krm.sdk import Resource, ResourceList, Selector
from krm_functions.image import fields as image_fields
from tests.support.building import build, where

NAMES = ["web", "web-1", "web.1", "wex-1", "db", "db-main", "a\nb", "é"]
PATTERNS = [
    "web",
    "web.1",
    "web.*",
    ".*-1",
    "db|web",
    "we[bx].*",
    "(?i)WEB.*",
    "a.b",
    "(?s).*",
    "db?",
    r"\Aw.*",
]
SELECTORS = ["tier=a", "tier in (a,b)", "tier", "!tier", "tier!=a", "tier=1", "tier=a,zone=b", "zone="]


def around(threshold):
    return pytest.mark.parametrize("size", [threshold - 1, threshold, threshold + 1, 4 * threshold])


def random_pairs(rng):
    return {key: rng.choice(["a", "b", "", 1]) for key in ("tier", "zone") if rng.random() < 0.5}


def random_resource(rng, number):
    metadata = {"name": f"{rng.choice(NAMES)}{rng.choice(['', number])}", "labels": random_pairs(rng)}
    metadata |= rng.choice([{}, {"namespace": "shop"}, {"namespace": "default"}])
    # The version keeps the ids apart.
    return Resource(
        {"apiVersion": f"v{number}", "kind": rng.choice(["Pod", "Namespace"]), "metadata": metadata}
    )


def random_selector(rng):
    choices = {
        "name": PATTERNS,
        "kind": ["Pod", "P.*", "Namespace"],
        "namespace": ["shop", "default", "sh.*"],
        "label_selector": SELECTORS,
        "annotation_selector": SELECTORS,
    }
    return Selector(
        **{field: rng.choice(choices[field]) for field in rng.sample(list(choices), rng.randint(1, 2))}
    )


@around(index._FEW)
def test_selecting_again_after_setting_the_label(size):
    items = ResourceList(Resource({"kind": "A", "metadata": {"name": f"a{n}"}}) for n in range(size))
    everything = list(items)
    for value in ("one", "two"):
        selector = Selector(label_selector=f"tier={value}")
        assert items.select(selector) == []
        for resource in everything:
            resource.body["metadata"].setdefault("labels", {})["tier"] = value
        assert items.select(selector) == everything


@around(index._FEW)
@pytest.mark.parametrize("seed", range(10))
def test_the_items_under_random_steps_and_edits(size, seed):
    rng = random.Random(seed)
    scanned = [random_resource(rng, number) for number in range(size)]
    items, held = ResourceList(scanned), []
    for turn in range(size, size + 400):
        selector, name, wanted = random_selector(rng), rng.choice(NAMES), rng.choice(scanned).copy()
        resource = rng.choice(held) if held else None
        match rng.randrange(12):
            case 0:
                items.start_step(object())
                held = []
            case 1 if rng.random() < 0.2:
                held = list(items)
            case 2 | 3 | 4 if resource:
                field = rng.choice(["labels", "annotations"])
                resource.body["metadata"].setdefault(field, {}).update(random_pairs(rng))
            case 5 if resource:
                items.rename(resource, name=name, namespace=rng.choice([None, "shop"]))
            case 6 if resource in items:  # one goes and one comes, so that the size stays
                items.remove(resource)
                scanned.remove(resource)
                scanned.append(random_resource(rng, turn))
                items.add(scanned[-1])
                held.append(scanned[-1])
            case 7:
                found = items.find_by_name(name)
                assert found == [each for each in scanned if name in [old.name for old in each.names]]
                held += found
            case 8:
                same_type = [each for each in scanned if each.api_version == wanted.api_version]
                assert items.find_by_id(wanted) == [
                    each for each in same_type if wanted.current in each.names
                ]
            case _:
                found = items.select(selector)
                assert found == [each for each in scanned if selector.matches(each)]
                held += found


@around(patterns._FEW)
def test_patterns(size):
    rng, table, texts = random.Random(size), patterns.PatternIndex(), set()
    for goal in (size, size + 2):  # texts that come after a search must be found too
        while len(texts) < goal:
            text = rng.choice(NAMES) + rng.choice(["", *map(str, range(12))])
            texts.add(text)
            table.add(text, text)
        for pattern in PATTERNS:
            found = {text for group in table.matching(pattern) for text in group}
            assert found == {text for text in texts if patterns.matches(pattern, text)}
            if "\n" not in "".join(found):
                assert found == {text for text in texts if re2.fullmatch(pattern, text)}


@around(affixes._FEW)
def test_copies_of_one_base(size, monkeypatch):
    rng = random.Random(size)

    def with_affixes():
        resource = Resource({})
        resource.prefixes, resource.suffixes = (tuple(rng.choices("ab", k=rng.randrange(3))) for _ in "ps")
        return resource

    rivals, referrers = [with_affixes() for _ in range(size)], [with_affixes() for _ in range(60)]
    indexed = list(map(affixes.Rivals(rivals).closest_to, referrers))
    monkeypatch.setattr(affixes, "_FEW", 10**6)
    assert any(indexed) and indexed == list(map(affixes.Rivals(rivals).closest_to, referrers))


@around(image_fields._FEW)
def test_images_between_patches(size, project, monkeypatch):
    rng, images = random.Random(size), ["web", "web-1", "r.example/web", "r.example:5000/db"]
    pod = "{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {containers: [{name: c, image: '%s'}]}}"
    pods = [pod % (n, rng.choice(images) + rng.choice(["", ":1", "@sha256:ab"])) for n in range(size)]
    files = {"0/kustomization.yaml": "resources: [pods.yaml]", "0/pods.yaml": "\n---\n".join(pods)}
    for layer in range(1, 13):
        patch = f'[{{"op": "add", "path": "/spec/containers/0/image", "value": "{rng.choice(images)}"}}]'
        files[f"{layer}/kustomization.yaml"] = f"""
            resources: [../{layer - 1}]
            patches: [{{target: {{name: p{rng.randrange(size)}}}, patch: '{patch}'}}]
            images:
            - {{name: '{rng.choice(images)}', newName: '{rng.choice(images)}'}}
            - {{name: '{rng.choice([*images, "web.*", ".*/db"])}', newTag: t{layer}}}
        """
    top = project(files) / "12"
    indexed = build(top).text
    monkeypatch.setattr(image_fields, "_FEW", 10**6)
    assert ":t" in indexed and indexed == build(top).text


def test_many_paths_in_one_walk():
    resource = Resource({"a": [{"b": {"c": 1}}, {"b": [{"c": 2}, {"d": 3}]}, None], "e": {"b": 4}})
    paths = ["a/b/c", "e/b", "a/b", "a/x/c", "a[]/b/d", "e"]
    scanned = [(number, *slot) for number, path in enumerate(paths) for slot in fields_at(resource, path)]
    assert PathTree(paths).find(resource) == scanned


@pytest.mark.parametrize("listed", ["{path: p.yaml}", "{patch: 'PATCH'}"])
def test_patches_with_the_same_bytes_keep_their_own_places(project, listed):
    patch = "{apiVersion: example.com/v1, kind: Dial, metadata: {name: dial}, spec: {pin: 0123}}"
    files = {"kustomization.yaml": "resources: [a, b]"}
    for name in "ab":
        entry = listed.replace("PATCH", patch)
        files[f"{name}/kustomization.yaml"] = f"resources: [d.yaml]\nnamespace: {name}\npatches: [{entry}]"
        files[f"{name}/d.yaml"] = patch.replace("0123", "1")
        files[f"{name}/p.yaml"] = patch
    warnings = build(project(files)).warnings
    assert [where(warning)[0] for warning in warnings] == ["value-changed"] * 2
    assert [warning.at.position().file.split("/")[-2] for warning in warnings] == ["a", "b"]
