"""On texts in random styles: an edit reads back as the new data, and leaves the other text alone."""

import json
import random

import pytest

from krm.base.source import Source
from krm.kyaml.edit.editing import rewrite_document
from krm.kyaml.nodes import copy, to_json_data
from krm.kyaml.read.reader import read_document

SEEDS = range(6)
ROUNDS = 150
SCALARS = [
    "a",
    "b-c",
    "x y",
    "1",
    "012",
    "1.50",
    "true",
    "~",
    "yes",
    "''",
    "'it''s'",
    '"a\\nb"',
    "é😀",
    "!!str 3",
]
VALUES = ["a", "", "yes", "1", "a: b", "# no", "x\ny\n", " x\n\n", "'", "\t\u2028", "<<", 0, 1, True, None]


class Author:
    """Writes YAML as people do, and with `odd` also as they hardly ever do."""

    def __init__(self, rng, odd):
        self.rng = rng
        self.odd = odd
        self.anchors = []
        self.count = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def word(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def comment(self):
        return f"  # {self.word('note')}." if self.chance(0.3) else ""

    def flow(self, depth):
        if depth == 0 or self.chance(0.5):
            return self.rng.choice(SCALARS + ["[a: b]", "{a}", "{a: }", "[a,\n b,]"] * self.odd)
        values = [self.flow(depth - 1) for _ in range(self.rng.randrange(3))]
        if self.chance(0.5):
            return "[" + ", ".join(values) + "]"
        return "{" + ", ".join(f"{self.word('k')}: {value}" for value in values) + "}"

    def block(self, column, depth, is_map):
        text, pad = "", " " * column
        for _ in range(self.rng.randint(1, 4)):
            if self.chance(0.2):
                text += self.rng.choice(["\n", f"{pad}# {self.word('note')}.\n", f"# {self.word('note')}.\n"])
            maps = [name for name, holds_map in self.anchors if holds_map]
            if is_map and maps and self.chance(0.1):
                text += f"{pad}<<: *{self.rng.choice(maps)}\n"
            key = f"? {self.word('k')}\n{pad}:" if self.odd and self.chance(0.1) else f"{self.word('k')}:"
            text += pad + (key if is_map else "-") + self.value(column, depth, is_map)
        return text

    def value(self, column, depth, in_map):
        if self.anchors and self.chance(0.1):
            return f" *{self.rng.choice(self.anchors)[0]}{self.comment()}\n"
        name = self.word("a") if self.chance(0.1) else ""
        anchor, is_map = f" &{name}" if name else "", False
        if depth and self.chance(0.5):
            is_map = self.chance(0.6)
            step = self.rng.choice([2, 4] if is_map or not in_map else [0, 2])
            inner = self.block(column + step, depth - 1, is_map)
            is_compact = (
                not (in_map or name)
                and inner[column + step :][:1] in "k-"
                and "#" not in inner.split("\n")[0]
            )
            is_compact = is_compact and inner.startswith(" " * (column + step))
            text = inner[column + 1 :] if is_compact else f"{anchor}{self.comment()}\n{inner}"
        elif self.chance(0.15):
            pad = " " * (column + 2)
            text = f"{anchor} {self.rng.choice(['|', '|-', '>', '|+'])}\n{pad}one\n{pad}# two\n"
            text += "\n" * self.rng.randrange(2)
        else:
            text = f"{anchor}{'' if self.chance(0.1) else ' ' + self.flow(2)}{self.comment()}\n"
            if self.odd and self.chance(0.1):
                text += " " * (column + 6) + self.rng.choice(["# deep\n", "\n"])
        if name:
            self.anchors.append((name, is_map))
        return text

    def text(self):
        text = self.block(0, 3, is_map=True)
        if self.odd and self.chance(0.2):
            text = text.removesuffix("\n")
        return text.replace("\n", "\r\n") if self.chance(0.2) else text


def read(text):
    return read_document(Source("", text.encode()))[0]


def as_json(document):
    return json.dumps(to_json_data(document), sort_keys=True).replace('""', "null")


def containers(node):
    if type(node) in (dict, list):
        yield node
        for child in node.values() if type(node) is dict else node:
            yield from containers(child)


def new_value(rng):
    value = rng.choice(VALUES)
    return rng.choice([value, value, [value], {"new": value, "more": [{"a": value}]}, {}, []])


def add(rng, container):
    if type(container) is dict:
        container[rng.choice(["added", "a b", "1", "on"])] = new_value(rng)
    else:
        container.insert(rng.randint(0, len(container)), new_value(rng))


def edit(rng, container):
    slots = list(container) if type(container) is dict else range(len(container))
    action = rng.randrange(4) if slots else 0
    if action == 0:
        add(rng, container)
    elif action == 1:
        del container[rng.choice(slots)]
    elif action == 2 and type(container) is list:
        rng.shuffle(container)
    else:
        container[rng.choice(slots)] = new_value(rng)


def samples(seed, odd):
    rng = random.Random(seed)
    for _ in range(ROUNDS):
        text = Author(rng, odd).text()
        yield rng, text, copy(read(text))


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_read_back(seed):
    for rng, text, document in samples(seed, odd=True):
        for _ in range(rng.randint(1, 4)):
            edit(rng, rng.choice(list(containers(document))))
        assert as_json(read(rewrite_document(text, document))) == as_json(document), text


@pytest.mark.parametrize("seed", SEEDS)
def test_no_edit_gives_the_same_text(seed):
    for _, text, document in samples(seed, odd=True):
        assert rewrite_document(text, document) == text


@pytest.mark.parametrize("seed", SEEDS)
def test_a_new_key_changes_at_most_one_old_line(seed):
    for rng, text, document in samples(seed, odd=False):
        add(rng, rng.choice([each for each in containers(document) if type(each) is dict]))
        remaining = rewrite_document(text, document).splitlines()
        lost = [line for line in text.splitlines() if line not in remaining and "*a" not in line]
        assert len(lost) <= 1, text
        if "<<" not in text:  # a merge key goes, with its comment, once it brings in too much
            assert all(line.partition("#")[2] in "".join(remaining) for line in text.splitlines()), text
