"""kustomize has three kinds of patch config. Each boils down to a list of requests."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from krm.base.source import Place, Source, is_inline
from krm.model.entries import Patch
from krm.model.typed.model import NO_TEXT, Text
from krm.sdk import Config, InputError, Selector


class Request(NamedTuple):
    source: Source
    at: Place
    target: Selector | None = None


class PatchConfig(Config):
    like_kustomize: bool = False
    """Let a JSON patch forget how each scalar was written, and a merge retype a name such as `123`."""

    def requests(self) -> list[Request]:
        raise NotImplementedError

    def _one_source(self, path: Text, inline: Text, *, trim: bool) -> Source:
        if bool(path) == bool(inline.strip()):
            raise InputError(
                "field-value", "a patch needs either a path or inline text, and not both", self.at
            )
        if path:
            return self.file(path)
        # Leading line breaks go back in, so that line numbers hold.
        skipped = inline[: len(inline) - len(inline.lstrip())].count("\n")
        return Source.embedded("\n" * skipped + inline.strip() if trim else inline, inline.at)


class PatchTransformer(PatchConfig, Patch):
    """Apply a strategic merge patch or a JSON 6902 patch."""

    def paths(self) -> Iterable[Text]:
        return [self.path] if self.path else []

    def requests(self) -> list[Request]:
        return [Request(self._one_source(self.path, self.patch, trim=True), self.at, self.target)]


class PatchStrategicMergeTransformer(PatchConfig):
    """kustomize's older kind for strategic merge patches."""

    sources: Sequence[Text] = ()
    """Files, or patches written inline."""
    patches: Text = NO_TEXT
    """Patches written inline."""

    spellings = {"sources": "paths"}

    def paths(self) -> Iterable[Text]:
        return [entry for entry in self.sources if _is_path(entry)]

    def requests(self) -> list[Request]:
        requests = [
            Request(self.file(entry) if _is_path(entry) else Source.embedded(entry, entry.at), entry.at)
            for entry in self.sources
        ]
        requests.append(Request(Source.embedded(self.patches, self.patches.at), self.patches.at))
        if all(request.source.is_blank for request in requests):
            raise InputError("patch-invalid", "the patch is empty", self.at)
        return requests


class PatchJson6902Transformer(PatchConfig):
    """kustomize's older kind for JSON patches. References do not follow a rename made with it."""

    target: Selector
    path: Text = NO_TEXT
    json_op: Text = NO_TEXT
    """The operations, written inline."""

    def check(self) -> None:
        if not self.target.name:
            raise InputError("field-missing", "the target needs a name", self.target.at)

    def paths(self) -> Iterable[Text]:
        return [self.path] if self.path else []

    def requests(self) -> list[Request]:
        return [Request(self._one_source(self.path, self.json_op, trim=False), self.at, self.target)]


def _is_path(entry: str) -> bool:
    return bool(entry) and not is_inline(entry)
