"""`krm localize`: write the copy beside its place, check that it builds the same, and move it there."""

import os
import shutil
from collections.abc import Mapping

from krm.base.errors import InputError
from krm.edit.localize.copying import Copier, Copy, Root
from krm.edit.localize.places import default_destination, pinned_url
from krm.edit.same_build import describe_differences, try_build
from krm.model.typed.model import Text
from krm.orchestrator.load.loader import Loader, may_be_remote
from krm.orchestrator.load.paths import Directory, is_inside, resolve
from krm.orchestrator.options import BuildOptions

_UNVERIFIED = "--no-verify copies it all the same"


def localize(target: str, destination: str, scope: str, options: BuildOptions, *, verify: bool) -> str:
    """Return the path of the new kustomization. After an error, the destination does not exist."""
    url = pinned_url(Text(target)) if may_be_remote(target) else None
    if url and scope:
        raise InputError(
            "argument-invalid", "the scope of a remote target is its repository", help="drop --scope"
        )
    with Loader(options) as loader:
        top = loader.top_directory(target)
        scope = resolve(os.getcwd(), Text(scope)).path if scope else top.clone or top.path
        if not is_inside(top.path, scope):
            raise InputError(
                "argument-invalid", f'"{target}" is not inside the scope, {loader.display(scope)}'
            )
        destination = (destination or default_destination(top, url)).rstrip("/") or "/"
        if os.path.lexists(destination):
            raise InputError("edit-conflict", f"{destination} is there already", help="name a new folder")
        inside = os.path.relpath(top.path, scope)
        copier = Copier(loader, scope)
        copier.kustomization(Root(top, inside))
        draft = os.path.join(os.path.dirname(destination), f".krm-{os.urandom(6).hex()}.tmp")
        try:
            _write(copier.copies, draft)
            if verify:
                _require_same_build(top, loader, os.path.join(draft, inside))
            os.rename(draft, destination)
        except OSError as error:
            raise InputError("output-failed", f"cannot write {destination}: {error.strerror}") from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return os.path.normpath(os.path.join(destination, inside))


def _write(copies: Mapping[str, Copy], folder: str) -> None:
    os.mkdir(folder)
    for name, (content, mode) in copies.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(path, flags, 0o666 if mode is None else mode | 0o200), "wb") as stream:
            stream.write(content)


def _require_same_build(top: Directory, loader: Loader, copy: str) -> None:
    original = try_build(top, loader)
    if isinstance(original, InputError):
        original.help = "\n".join(filter(None, (original.help, _UNVERIFIED)))
        raise original
    # A copy that still fetches something is not local.
    with Loader(loader.options.replace(remote_bases=False)) as own_loader:
        copied = try_build(copy, own_loader)
    if isinstance(copied, InputError):
        raise InputError("localize-failed", f"the copy does not build: {copied.message}", help=_UNVERIFIED)
    if copied.text != original.text:
        help = f"{describe_differences(original, copied)}\n{_UNVERIFIED}"
        raise InputError("localize-failed", "the copy builds differently from the original", help=help)
