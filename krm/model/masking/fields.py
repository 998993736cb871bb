"""Tell from a field's place in a document whether it holds a Secret's value."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from krm.base.base64_text import decoded_text
from krm.base.source import Path
from krm.kyaml.nodes import dig, leaves, texts_at
from krm.kyaml.read.reader import collections_in
from krm.kyaml.scalars import is_null, text_of
from krm.model.masking.credentials import field_name_in, is_reference, names_credential
from krm.model.masking.texts import ends_in_credential

# Fields whose content a controller or a chart puts into other objects, and so perhaps into a Secret.
_INPUT_FIELDS = frozenset(
    {"patch", "substitute", "values", "valuesObject", "valuesInline", "parameters", "elements", "inputs"}
    | {"defaultValues", "templatePatch"}
)
_VALUES_FILE = re.compile(r"[\w.-]*values[\w.-]*\.ya?ml")
_OTHER_SECRET_FIELDS = frozenset({"apiVersion", "kind", "metadata", "type", "immutable", "sops", "$patch"})
_WEAK_NAME = re.compile(r"(?i)(?<!api)(?<!access)(?<!secret)(?<!_)key$|s$")
_SECRET_KIND = re.compile(r"(?i)s[ecrt]{4,6}s?")
_DATA = re.compile(r"""\b(?:data|stringData|literals)\\?["']?\s*:|/(?:data|stringData)\b""")
_SECRET = re.compile(
    r"""\bkind\\?["']?\s*:\s*\\?["']?[Ss]ecret(?:Generator)?\b"""
    r"""|\b(?:secretGenerator|stringData)["']?\s*:|/stringData\b"""
)


class Role(IntEnum):
    """What a field is to Secrets. A later role hides more."""

    PUBLIC = auto()
    SCHEMA = auto()  # describes fields, and holds none
    SECRET_METADATA = auto()
    INPUT = auto()  # may be on its way into a Secret
    UNTYPED_PATCH = auto()  # its target names no kind
    SECRET_PATCH = auto()
    SECRET_GENERATOR = auto()
    SECRET = auto()


INPUT_ROLES = Role.INPUT, Role.UNTYPED_PATCH, Role.SECRET_PATCH


class Field(NamedTuple):
    """Where a value stands: all that masking needs to know of the keys above it. The greater hides more."""

    role: Role = Role.PUBLIC
    is_credential: bool = False
    name: str = ""
    key: str = ""
    command: str = ""  # for a container's `args`

    def child(self, parent: dict[Any, Any], key: Any) -> "Field":
        name, role = field_name_in(parent, text_of(key), self.name), _role_of(parent, key, self.role)
        said = names_credential(name, type(parent[key]) is dict)
        is_credential = role is not Role.SCHEMA and (self.is_credential if said is None else said)
        command = " ".join(texts_at(parent, "command"))[-200:] if key == "args" else ""
        return Field(role, is_credential, name, text_of(key), command)

    def holds_credential(self, text: str) -> bool:
        return self.is_credential and not is_reference(self.name, text)

    def key_holds_credential(self, parent: Any, key: Any) -> bool:
        """Say whether a key is really a credential, as in `password: {a}`, or its end: `{value: a,b}`."""
        if type(parent) is not dict or (parent.get(key, 0) != "" and not is_null(parent.get(key, 0))):
            return False
        is_end = ("value", key) in pairwise(parent) and self.child(parent, "value").is_credential
        is_sole = len(parent) == 1 and self.is_credential and not self.name.endswith("s") and key != "value"
        return (is_sole or is_end) and names_credential(text_of(key)) is None

    def element(self, elements: list[Any], index: int) -> "Field":
        """Return the field of a list's element, which the words before it may name: `[--token, abc]`."""
        near = elements[max(index - 14, 0) : index + 1]
        words = ["" if type(each) in (dict, list) else text_of(each) for each in near]
        *_, before, last = "", "", *words
        if "-" not in before[:1] + last[:1] or self.role is Role.SCHEMA:
            return self
        if ends_in_credential(" ".join([self.command, *words[:-1]]), last):
            return self._replace(name="password", is_credential=True)
        if re.fullmatch(r"--?[\w.-]+", before):
            return self._replace(
                name=before, is_credential=last[:1] != "-" and bool(names_credential(before))
            )
        return self


def field_at(body: Any, path: Path) -> Field:
    """Return the field at `path`, which need not exist."""
    field = Field()
    for part in path:
        if isinstance(part, str):
            field = field.child({part: None} | (body if type(body) is dict else {}), part)
        elif type(body) is list:
            field = field.element(body, part)
        body = dig(body, part)
    return field


def _role_of(parent: dict[Any, Any], key: Any, role: Role) -> Role:
    """Return the role of the field `key` in a map whose own role is `role`."""
    if role in (Role.SECRET, Role.SCHEMA):
        return role
    if key == "secretGenerator" or parent.get("kind") == "SecretGenerator":
        role = Role.SECRET_GENERATOR
    if _holds_values(parent, key, role):
        return Role.SECRET
    if key == "metadata" and _is_secret(parent):
        return Role.SECRET_METADATA
    if key == "openAPIV3Schema":
        return Role.SCHEMA
    if key in ("patch", "path") and type(parent.get("target")) is dict:
        kind = text_of(parent["target"].get("kind", ""))
        return Role.SECRET_PATCH if "Secret" in kind else Role.INPUT if kind else Role.UNTYPED_PATCH
    is_values_file = role is Role.PUBLIC and str(key).endswith("ml") and _VALUES_FILE.fullmatch(key)
    return Role.INPUT if is_values_file or key in _INPUT_FIELDS else role


def _is_secret(body: dict[Any, Any]) -> bool:
    """Say whether a map is meant as a Secret, although its kind may be mistyped or missing."""
    kind = body.get("kind", "Secret" if "apiVersion" in body and body.get("type") == "Opaque" else "")
    return isinstance(kind, str) and bool(_SECRET_KIND.fullmatch(kind))


def _holds_values(parent: dict[Any, Any], key: Any, role: Role) -> bool:
    if parent.get("apiVersion") == "v1" and "metadata" in parent and _is_secret(parent):
        return key not in _OTHER_SECRET_FIELDS  # so also under a misspelt or misplaced key
    if key == "stringData" or (key == "literals" and role is Role.SECRET_GENERATOR):
        return True
    if key == "value" and "op" in parent:  # a JSON patch
        target = text_of(parent.get("path", "")).lstrip("/").partition("/")[0]
        return target in ("data", "stringData") and _holds_values({target: parent[key]}, target, role)
    if key == "data" and role is Role.UNTYPED_PATCH and not _is_secret(parent):  # only base64 can tell
        return any(decoded_text(text_of(value)) for _, value in leaves(parent[key]))
    return key == "data" and (role in (Role.SECRET_PATCH, Role.SECRET_METADATA) or _is_secret(parent))


@lru_cache(maxsize=1024)  # many units have the same patch
def embedded_secret(text: str, role: Role) -> list[Any] | int | None:
    """Return the documents in a string that may hold a Secret or a patch to one, and else None.

    If the text is no YAML, as a template is not, return the index from which it is secret.
    """
    if role is Role.SCHEMA or not ("ata" in text or "literals" in text) or not (data := _DATA.search(text)):
        return None
    is_patch = role in (Role.SECRET_PATCH, Role.UNTYPED_PATCH)
    may_hold_one = (is_patch and ":" in text) or _SECRET.search(text)
    return (collections_in(text) or data.end()) if may_hold_one else None


def secret_fields(node: Any, field: Field) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each secret value in a document, however deeply it is nested."""
    if type(node) is dict and field.role is not Role.SCHEMA:
        for key, child in node.items():
            is_public = field.role is Role.PUBLIC is _role_of(node, key, field.role)  # then no name matters
            yield from secret_fields(child, field if is_public else field.child(node, key))
    elif type(node) is list:
        for element in node:
            yield from secret_fields(element, field)
    elif field.role is Role.SECRET:
        text = "" if is_null(node) else str(text_of(node))
        name, equals, value = text.partition("=")
        yield (name, value) if field.key == "literals" and equals else (field.key, text)
    elif field.role in INPUT_ROLES and field.holds_credential(text_of(node)):
        # A template may put it anywhere. `dataKey: body` or `certItem: tls.crt` is no reason to hide a word.
        text = str(text_of(node))
        is_weak = _WEAK_NAME.search(field.name) if names_credential(field.name) else "." in text
        yield "" if is_weak else "password", text
    elif isinstance(node, str) and (found := embedded_secret(node, field.role)):
        yield from [(field.key, node[found:])] if isinstance(found, int) else secret_fields(found, field)
