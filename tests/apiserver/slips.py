"""Make one slip in a healthy object, as a person might. The same seed gives the same slips.

maker = SlipMaker(objects, schema_of, seed=1)
slip = maker.slip(objects[0])
"""

import copy
import json
import random
from collections import defaultdict
from typing import NamedTuple

from krm.kyaml.nodes import dig

ODD_TEXTS = (
    "", " ", "*", "-", ".", "..", "/", "0", "8080", "true", "None", "none", "a/b", "a/b/c", "../up", "/root",
    "a:b", "a,b", "a=b", "ü", "5%", "200%", "1GB", "1.5", "500m", "8Gi", "-1Gi", "1e3", "10s", "3 days",
    "127.0.0.1", "10.0.0.300", "10.0.0.1", "10.0.0.0/33", "10.0.0.0/4", "2001:db8::1", "example.com",
    "*.example.com", "http://example.com", "https://example.com/?a=b", "61 * * * *", "0 0 * * 7", "0 0 * *",
    "@daily", "Mars/Olympus",
)  # fmt: skip
ODD_NUMBERS = (-1, 0, 1, 2, 7, 31, 101, 644, 755, 3601, 65535, 65536, 70000, 2**31, 2**40)
TEXT_CHANGES = (
    str.upper, str.lower, str.capitalize, "{}x".format, "{}_1".format, "{} b".format, "{}-".format,
    "-{}".format, "{}.".format, "1{}".format, "{}.v2".format, " {}".format, "{}\n".format, "{}/".format,
    lambda text: text[:-1], lambda text: text[1:], lambda text: text.replace("-", "_"),
    lambda text: f"{text}-{'n' * 50}", lambda text: f"{text}-{'n' * 64}", lambda text: f"{text}-{'n' * 260}",
)  # fmt: skip
WEIGHTS = {
    "value": 30, "borrow": 8, "drop": 14, "empty": 6, "retype": 8, "typo": 8, "outdent": 4, "indent": 2,
    "repeat": 4, "add": 24, "swap": 2, "move": 2, "split": 2,
}  # fmt: skip


class Slip(NamedTuple):
    kind: str
    path: tuple
    object: dict


def paths_in(node, path=()):
    children = node.items() if type(node) is dict else enumerate(node) if type(node) is list else ()
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


def field_name(path):
    return next(part for part in reversed(path) if type(part) is str)


class SlipMaker:
    """`schema_of(object, path)` returns the OpenAPI schema of a part, from which a field may be added."""

    def __init__(self, objects, schema_of, seed):
        self.random = random.Random(seed)
        self.schema_of = schema_of
        self.values_by_name = defaultdict(list)
        for each in objects:
            for path in paths_in(each):
                if type(path[-1]) is str:
                    self.values_by_name[path[-1]].append(dig(each, *path))

    def slip(self, healthy):
        paths = [path for path in paths_in(healthy) if path not in (("apiVersion",), ("kind",))]
        # Metadata is the same in every kind, so it gets fewer slips than its share.
        paths = [path for path in paths if path[0] != "metadata" or self.random.random() < 0.3] or paths
        text = json.dumps(healthy)
        while True:
            (kind,) = self.random.choices(list(WEIGHTS), WEIGHTS.values())
            changed = json.loads(text)
            path = self.random.choice([*paths, ()] if kind == "add" else paths)
            added = getattr(self, f"_{kind}")(changed, path)
            if changed != healthy:
                return Slip(kind, (*path, added) if added else path, changed)

    def _value(self, body, path):
        value, choice = dig(body, *path), self.random.choice
        if type(value) is bool:
            value = not value
        elif type(value) in (int, float):
            value = choice((*ODD_NUMBERS, value + 1, value * 100))
        elif type(value) is str:
            others = self.schema_of(body, path).get("enum") or ODD_TEXTS
            value = choice(others) if self.random.random() < 0.4 else choice(TEXT_CHANGES)(value)
        dig(body, *path[:-1])[path[-1]] = value

    def _borrow(self, body, path):
        """Paste what a field of the same name holds elsewhere."""
        if values := self.values_by_name.get(path[-1]):
            dig(body, *path[:-1])[path[-1]] = copy.deepcopy(self.random.choice(values))

    def _drop(self, body, path):
        del dig(body, *path[:-1])[path[-1]]

    def _empty(self, body, path):
        dig(body, *path[:-1])[path[-1]] = self.random.choice((None, type(dig(body, *path))()))

    def _retype(self, body, path):
        value = dig(body, *path)
        if type(value) is list:
            others = [*value[:1], "text"]
        elif type(value) is dict:
            others = [[value], "text"]
        else:
            others = [8080, 1.5, True, [value]] if type(value) is str else [str(value).lower(), 1.5]
        dig(body, *path[:-1])[path[-1]] = self.random.choice(others)

    def _typo(self, body, path):
        if type(key := path[-1]) is str:
            spellings = (key[:-1], f"{key}s", key.lower(), key.title(), f"{key} x", f"{key}_", f"a/b/{key}")
            holder = dig(body, *path[:-1])
            holder[self.random.choice(spellings)] = holder.pop(key)

    def _outdent(self, body, path):
        outer = [dig(body, *path[:end]) for end in range(len(path) - 1)]
        maps = [each for each in outer if type(each) is dict]
        if type(path[-1]) is str and maps and path[-1] not in maps[-1]:
            maps[-1][path[-1]] = dig(body, *path[:-1]).pop(path[-1])

    def _indent(self, body, path):
        holder = dig(body, *path[:-1])
        if type(holder) is dict:
            maps = [each for key, each in holder.items() if type(each) is dict and key != path[-1]]
            if maps:
                self.random.choice(maps)[path[-1]] = holder.pop(path[-1])

    def _repeat(self, body, path):
        if type(path[-1]) is int:
            dig(body, *path[:-1]).append(copy.deepcopy(dig(body, *path)))

    def _swap(self, body, path):
        """Mix up the values of two fields of one map."""
        holder = dig(body, *path[:-1])
        if type(holder) is dict and len(path) > 1:
            other = self.random.choice(list(holder))
            holder[other], holder[path[-1]] = holder[path[-1]], holder[other]

    def _move(self, body, path):
        """Paste a field into some other map of the object."""
        maps = [each for each in paths_in(body) if type(dig(body, *each)) is dict]
        if maps := [each for each in maps if each[: len(path)] != path and type(path[-1]) is str]:
            dig(body, *self.random.choice(maps))[path[-1]] = dig(body, *path[:-1]).pop(path[-1])

    def _split(self, body, path):
        """Put a stray "- " before a field of a list's element."""
        if len(path) > 1 and type(path[-2]) is int and type(path[-1]) is str:
            dig(body, *path[:-2]).insert(path[-2] + 1, {path[-1]: dig(body, *path[:-1]).pop(path[-1])})

    def _add(self, body, path):
        """Add a field that the schema has and the object lacks, which reaches rules that no object shows."""
        holder = dig(body, *path)
        if type(holder) is not dict:
            return None
        absent = self.schema_of(body, path).get("properties", {}).keys() - holder.keys()
        absent = sorted(absent - {"status"} if self.random.random() < 0.9 else absent)
        if not absent:
            return None
        name = self.random.choice(absent)
        holder[name] = self._invented(body, (*path, name))
        return name

    def _invented(self, body, path):
        schema, choice = self.schema_of(body, path), self.random.choice
        kind = schema.get("type")
        python_type = {"object": dict, "array": list, "integer": int, "boolean": bool}.get(kind, str)
        seen = [each for each in self.values_by_name.get(field_name(path), ()) if type(each) is python_type]
        if seen and self.random.random() < 0.6:
            return copy.deepcopy(choice(seen))
        if kind == "array":
            return [self._invented(body, (*path, 0))]
        if kind == "object" and type(schema.get("additionalProperties")) is dict:
            key = choice(("name", "cpu", "example.com/name", choice(ODD_TEXTS)))
            return {key: self._invented(body, (*path, key))}
        if kind == "object":
            wanted = [
                name
                for name in schema.get("properties", ())
                if name in schema.get("required", ()) or self.random.random() < 0.5 / len(path)
            ]
            return {name: self._invented(body, (*path, name)) for name in wanted}
        if kind == "boolean":
            return choice((True, False))
        if kind in ("integer", "number"):
            return choice((1, 2, 10, choice(ODD_NUMBERS)))
        return choice(schema.get("enum") or ("name", "name", "Other_Name", choice(ODD_TEXTS)))
