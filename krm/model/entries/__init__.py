"""Entries that both a kustomization and a function's config hold."""

from collections.abc import Mapping, Sequence

from krm.base.errors import InputError
from krm.model.resources.fieldspec import TypeFilter
from krm.model.resources.selector import Selector
from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text


class Image(Model):
    name: str = ""
    """The image to change, without tag or digest. It is a regular expression."""
    new_name: str = ""
    new_tag: str = ""
    tag_suffix: str = ""
    """Added to the tag, unless `newTag` or `digest` is given."""
    digest: str = ""

    def require_name_and_change(self) -> None:
        """Raise InputError for an entry that can change nothing, which kustomize lets pass."""
        help = "for example: name=app newTag=2.0"
        if not self.name:
            raise InputError("field-missing", "the image has no name", self.at, help)
        if not (self.new_name or self.new_tag or self.tag_suffix or self.digest):
            message = f'the image "{self.name}" needs a newName, a newTag or a digest'
            raise InputError("field-missing", message, self.at, help)


class Replica(Model):
    name: str = ""
    """The workload's current name, or an earlier one."""
    count: int = 0


class PatchOptions(Model):
    allow_name_change: bool = False
    """Let a strategic merge patch rename its target."""
    allow_kind_change: bool = False


class Patch(Model):
    path: Text = NO_TEXT
    """A file with the patch."""
    patch: Text = NO_TEXT
    """The patch itself: objects for a strategic merge, or a list of JSON 6902 operations."""
    target: Selector | None = None
    """What to patch. Without it, a strategic merge patch finds the object that it names."""
    options: PatchOptions = PatchOptions()


class FieldOptions(Model):
    delimiter: str = ""
    """Split the value with this, and use only the piece at `index`."""
    index: int = 0
    encoding: str = ""
    """Accepted and ignored, as in kustomize."""
    create: bool = False
    """Create a target field that is missing."""


class ReplacementSource(TypeFilter):
    name: str = ""
    namespace: str = ""
    field_path: str = ""
    """The field to copy; `metadata.name` by default."""
    options: FieldOptions = FieldOptions()


class ReplacementTarget(Model):
    select: Selector
    reject: Sequence[Selector] = ()
    field_paths: Sequence[Text] = ()
    """The fields to write; `metadata.name` by default."""
    options: FieldOptions = FieldOptions()


class Replacement(Model):
    path: Text = NO_TEXT
    """A file with one replacement or a list of them, instead of the other fields."""
    source: ReplacementSource | None = None
    source_value: str | None = None
    """A fixed value, instead of `source`."""
    targets: Sequence[ReplacementTarget] = ()

    def check(self) -> None:
        if self.path and (self.source or self.targets):
            raise InputError(
                "field-value", "a replacement has either a path, or a source and targets", self.at
            )


class ObjectReference(TypeFilter):
    api_version: str = ""
    name: str = ""
    namespace: str = ""


class FieldReference(Model):
    field_path: str = ""
    """`metadata.name` by default."""


class Var(Model):
    name: str = ""
    objref: ObjectReference = ObjectReference()
    fieldref: FieldReference = FieldReference()


class LegacySortOptions(Model):
    order_first: Sequence[str] = ()
    order_last: Sequence[str] = ()


class SortOptions(Model):
    # The sort function checks these, since kustomize lets a base have any.
    order: str = ""
    """`legacy` sorts by kind, namespace and name; `fifo` keeps the order of the input."""
    legacy_sort_options: LegacySortOptions | None = None
    """The kinds to put first and last, instead of the usual ones."""


class GeneratorOptions(Model):
    labels: Mapping[str, str] = EMPTY
    annotations: Mapping[str, str] = EMPTY
    disable_name_suffix_hash: bool = False
    immutable: bool = False


class Generator(Model):
    name: str = ""
    namespace: str = ""
    behavior: Text = NO_TEXT
    """`create` (the default), `merge` or `replace`."""
    literals: Sequence[Text] = ()
    """`key=value` pairs."""
    files: Sequence[Text] = ()
    """`path` or `key=path`; each file becomes one value."""
    envs: Sequence[Text] = ()
    """Files with a `key=value` pair on each line."""
    env: Text = NO_TEXT
    """The old spelling of one entry of `envs`."""
    options: GeneratorOptions = GeneratorOptions()


class ConfigMapEntry(Generator):
    emit_binary_data: bool | None = None
    """Put every value in `binaryData`, in base64."""


class SecretEntry(Generator):
    type: str = ""
    """`Opaque` by default."""
    emit_string_data: bool | None = None
    """Put text in `stringData`, unencoded. What is not UTF-8 or has control characters goes to `data`."""
