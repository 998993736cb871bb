"""`krm edit fix`: respell what is deprecated, and compare the builds before and after."""

from krm.base.errors import InputError
from krm.edit.changes.deprecated import respell_fields
from krm.edit.changes.variables import convert_vars
from krm.edit.file.kustomization_file import KustomizationFile
from krm.edit.file.text_file import replace_files
from krm.edit.same_build import Built, describe_differences, try_build
from krm.model.items.results import Result
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions


def fix(file: KustomizationFile, options: BuildOptions, *, with_vars: bool) -> list[str]:
    """Save the kustomization with its fields respelled, and return each change as `old -> new`."""
    changes = respell_fields(file)
    if with_vars and file.has("vars"):
        convert_vars(file)
        changes.append("vars -> replacements")
    contents = file.changed_files()
    before = _built(file, options) if changes else None
    replace_files(contents)
    if before is not None:
        file.results += _comparison(before, _built(file, options))
    return changes


def _built(file: KustomizationFile, options: BuildOptions) -> Built | InputError:
    with Loader(options) as loader:
        return try_build(file.folder, loader)


def _comparison(before: Built | InputError, after: Built | InputError) -> list[Result]:
    if isinstance(before, InputError):
        message = f"the old spelling does not build, so the two were not compared: {before.message}"
        return [Result("warning", "fix-unverified", message, before.at, before.help)]
    if isinstance(after, InputError):
        message = f"the new spelling does not build: {after.message}"
        return [Result("warning", "fix-changed-build", message, after.at, after.help)]
    if before.text == after.text:
        return []
    message = "the new spelling builds differently from the old"
    return [Result("warning", "fix-changed-build", message, help=describe_differences(before, after))]
