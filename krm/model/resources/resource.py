"""A Kubernetes object, its identity, and what a build remembers about it."""

from functools import lru_cache
from typing import Any, NamedTuple

from krm.base.source import NOWHERE, Path, Place
from krm.base.source import FieldPath as FieldPath
from krm.kyaml import nodes
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import BadKey, text_of
from krm.model.masking.notes import note_secret
from krm.model.resources.annotation_names import KRM_PREFIX, LOCAL_CONFIG

CLUSTER_SCOPE = "_non_namespaceable_"


@lru_cache(maxsize=1024)
def _group_and_version(api_version: str) -> tuple[str, str]:
    """Cached, so that all resources share these strings, which every lookup by type hashes."""
    group, _, version = api_version.rpartition("/")
    return group, version


class Name(NamedTuple):
    """The parts of an id that a build can change. `namespace` is the effective one."""

    kind: str
    name: str
    namespace: str


class Resource:
    """One object. `body` is the document, as dicts and lists.

    `group`, `version`, `kind`, `name` and `namespace` are copies of what the body says. After editing
    those in the body, call `ResourceList.changed`; `ResourceList.rename` does both.
    """

    __slots__ = (
        "at",
        "body",
        "cluster_scoped",
        "derived",
        "group",
        "kind",
        "marks",
        "name",
        "namespace",
        "needs_hash",
        "prefixes",
        "previous",
        "suffixes",
        "version",
    )

    def __init__(self, body: Map, at: Place = NOWHERE) -> None:
        self.body = body
        self.at = at
        self.cluster_scoped = False
        self.previous: tuple[Name, ...] = ()
        self.prefixes: tuple[str, ...] = ()
        self.suffixes: tuple[str, ...] = ()
        self.needs_hash = False
        # Other build annotations, kept out of the body. Replaced, never edited, so copies share it.
        self.marks: dict[str, str] = _NO_MARKS
        self.derived: dict[object, Any] | None = None  # see `once_if_frozen`
        self.group: str
        self.version: str
        self.kind: str
        self.name: str
        self.namespace: str
        self.read_identity()
        if self.kind == "Secret":
            note_secret(self)

    def read_identity(self) -> None:
        """Copy the type, name and namespace from the body."""
        body = self.body
        metadata = body.get("metadata")
        if type(metadata) is not dict:
            metadata = {}
        api_version, kind = body.get("apiVersion"), body.get("kind")
        name, namespace = metadata.get("name"), metadata.get("namespace", "")
        # This runs for each resource in each step, so the usual case makes no call.
        self.kind = kind if type(kind) is str else nodes.text_at(kind)
        self.name = name if type(name) is str else nodes.text_at(name)
        self.namespace = namespace if type(namespace) is str else nodes.text_at(namespace)
        if type(api_version) is not str:  # kustomize takes `null` for the name of a version
            api_version = str(text_of(api_version)) if "apiVersion" in body else ""
        self.group, self.version = _group_and_version(api_version)

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    @property
    def effective_namespace(self) -> str:
        return CLUSTER_SCOPE if self.cluster_scoped else self.namespace or "default"

    @property
    def id(self) -> tuple[str, str, str, str, str]:
        """Return the group, version, kind, name and namespace, which are unique within a build."""
        namespace = CLUSTER_SCOPE if self.cluster_scoped else self.namespace or "default"
        return self.group, self.version, self.kind, self.name, namespace

    @property
    def current(self) -> Name:
        namespace = CLUSTER_SCOPE if self.cluster_scoped else self.namespace or "default"
        return tuple.__new__(Name, (self.kind, self.name, namespace))  # twice as quick as `Name(...)`

    @property
    def original(self) -> Name:
        """Return the kind, name and namespace before any renaming."""
        return self.previous[0] if self.previous else self.current

    @property
    def names(self) -> tuple[Name, ...]:
        """Return every kind, name and namespace that the resource has had, the oldest first."""
        return (*self.previous, self.current)

    @property
    def labels(self) -> dict[str, str]:
        """Return a copy of the labels, as text."""
        return string_map(nodes.in_metadata(self.body, "labels"))

    @property
    def annotations(self) -> dict[str, str]:
        """Return a copy of the annotations, as text."""
        return string_map(nodes.in_metadata(self.body, "annotations"))

    @property
    def is_local_config(self) -> bool:
        annotations = nodes.in_metadata(self.body, "annotations")
        if type(annotations) is not dict or LOCAL_CONFIG not in annotations:
            return False
        return text_of(annotations[LOCAL_CONFIG]) != "false"

    @property
    def has_build_state(self) -> bool:
        """Return whether kustomize would by now have annotations of its own on this resource."""
        has_marks = any(not key.startswith(KRM_PREFIX) for key in self.marks)
        return bool(self.previous or self.prefixes or self.suffixes or self.needs_hash or has_marks)

    # The next four import what they need when called, since a plain build uses none of them.

    def get(self, path: FieldPath, default: Any = None) -> Any:
        """Return a copy of a field as plain data, or `default` if it is absent or null."""
        from krm.model.resources.accessors import get_field

        return get_field(self, path, default)

    def set(self, path: FieldPath, value: Any) -> None:
        """Set a field to a copy of `value`, and create what is missing on the way."""
        from krm.model.resources.accessors import set_field

        set_field(self, path, value)

    def delete(self, path: FieldPath) -> bool:
        """Remove a field or an element of a list, and return whether it was there."""
        from krm.model.resources.accessors import delete_field

        return delete_field(self, path)

    def to_dict(self) -> Map:
        """Return a copy of the body that holds JSON's types alone."""
        from krm.model.typed.python_values import to_plain_data

        data: Map = to_plain_data(self.body)
        return data

    def place_of(self, path: Path) -> Place:
        """Return where the field that is now at `path` was written, or else the nearest one above it."""
        return self.at.child(
            *(nodes.named_step(nodes.dig(self.body, *path[:n]), part) for n, part in enumerate(path))
        )

    def set_metadata(self, field: str, value: Any) -> None:
        """Set a field of `metadata`. An empty value removes it."""
        metadata = self.body.get("metadata")
        if type(metadata) is not dict:
            metadata = self.body["metadata"] = {}
        if value in ("", {}):
            metadata.pop(field, None)
        else:
            metadata[field] = value

    def stringify_annotations(self) -> None:
        """Turn annotation values into text and drop an empty map, as kustomize does on each write."""
        self.join_repeated("annotations")
        metadata = self.body.get("metadata")
        if type(metadata) is dict and "annotations" in metadata:
            self.set_metadata("annotations", string_map(metadata["annotations"]))

    def join_repeated(self, field: str) -> None:
        """Make one map of `labels` or `annotations` that appear twice, as kustomize does when it writes them.

        Of a key that both have, the first value wins.
        """
        metadata = self.body.get("metadata")
        if type(metadata) is dict and BadKey in map(type, metadata):
            for key in [key for key in metadata if type(key) is BadKey and key.text == field]:
                self.set_metadata(field, string_map(metadata.pop(key)) | string_map(metadata.get(field)))

    def remember_name(self, prefix: str = "", suffix: str = "") -> None:
        """Record the current id, so that references to it can be repaired after it changes.

        A prefix or suffix that the name is about to get tells apart the copies of one base.
        """
        self.previous += (self.current,)
        if prefix:
            self.prefixes += (prefix,)
        if suffix:
            self.suffixes += (suffix,)

    def forget_build_state(self) -> None:
        self.previous = self.prefixes = self.suffixes = ()
        self.needs_hash = False
        self.marks = {key: text for key, text in self.marks.items() if key.startswith(KRM_PREFIX)}

    def copy(self, *, only_metadata: bool = False) -> "Resource":
        """Return a copy. With `only_metadata`, the other fields of its body are shared."""
        twin = Resource.__new__(Resource)
        for slot in Resource.__slots__:
            setattr(twin, slot, getattr(self, slot))
        twin.derived = None
        if only_metadata and "metadata" in self.body:
            twin.body = self.body | {"metadata": nodes.copy(self.body["metadata"])}
        else:
            twin.body = nodes.copy(self.body)
        if twin.kind == "Secret":
            note_secret(twin)
        return twin

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


_NO_MARKS: dict[str, str] = {}


def secret_values(body: Map) -> dict[str, str]:
    """Return a Secret's `data` and `stringData` together, as they are written."""
    return string_map(body.get("data")) | string_map(body.get("stringData"))


def string_map(node: Any) -> dict[str, str]:
    """Return a copy of a map with its keys and values as text. Anything else gives an empty one."""
    if type(node) is not dict:
        return {}
    for key, value in node.items():
        if type(key) is not str or type(value) is not str:
            return {text_of(key): str(text_of(value)) for key, value in node.items()}
    return node.copy()
