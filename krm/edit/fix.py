"""`krm edit fix`: respell what is deprecated, unless that changes the build."""

import os

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.edit.changes.deprecated import respell_fields
from krm.edit.changes.variables import convert_vars
from krm.edit.file.kustomization_file import KustomizationFile
from krm.edit.same_build import Built, describe_differences, try_build
from krm.model.items.results import Result
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions

_BETWEEN_THE_PATCHES = "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations"


def fix(file: KustomizationFile, options: BuildOptions, *, with_vars: bool) -> list[str]:
    """Save the kustomization with its fields respelled, and return each change as `old -> new`."""
    _require_same_order(file)
    changes = respell_fields(file)
    if with_vars and file.has("vars"):
        convert_vars(file)
        changes.append("vars -> replacements")
    if changes:
        _require_same_build(file, options, file.changed_files())
    file.save()
    return changes


def _require_same_order(file: KustomizationFile) -> None:
    """Raise InputError if a Component's JSON patches would overtake a step, which only its users show."""
    overtaken = [name for name in _BETWEEN_THE_PATCHES if file.get(name)]
    if file.get("kind") == "Component" and file.get("patchesJson6902") and overtaken:
        message = f"no file is changed, since patchesJson6902 would then run before {overtaken[0]}"
        help = "move the entries to patches by hand, and compare the builds that use this Component"
        raise InputError("fix-changed-build", message, file.place("patchesJson6902"), help)


def _require_same_build(file: KustomizationFile, options: BuildOptions, contents: dict[str, bytes]) -> None:
    """Raise InputError if the new contents change the build. Warn if the old ones do not build."""
    before = _built(file, options, {})
    if isinstance(before, InputError):
        message = f"the old spelling does not build, so the two were not compared: {before.message}"
        file.results.append(Result("warning", "fix-unverified", message, before.at, before.help))
        return
    after = _built(file, options, contents)
    if isinstance(after, InputError):
        message = f"no file is changed, since the new spelling would not build: {after.message}"
        raise InputError("fix-changed-build", message, Place(file.source), after.help)
    if before.text != after.text:
        message = "no file is changed, since the new spelling would build differently"
        raise InputError(
            "fix-changed-build", message, Place(file.source), describe_differences(before, after)
        )


def _built(file: KustomizationFile, options: BuildOptions, contents: dict[str, bytes]) -> Built | InputError:
    """Return the build as it would be if these files had been saved."""
    with Loader(options) as loader:
        for path, data in contents.items():
            loader.sources[os.path.realpath(path)] = Source(loader.display(path), data)
        return try_build(file.folder, loader)
