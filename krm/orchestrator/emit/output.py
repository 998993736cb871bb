"""Write the result to a file or a folder. A file is replaced whole or not at all."""

import os
from collections.abc import Collection, Container, Mapping
from contextlib import suppress

from krm.base.errors import InputError
from krm.kyaml.write.writer import format_canonical
from krm.model.resources.resource import Resource


def output_files(resources: Collection[Resource], path: str) -> dict[str, str]:
    """Return the text of each file to write. A folder gets one for each resource, named as by kustomize."""
    if not (os.path.isdir(path) or path.endswith("/")):
        return {path: format_canonical(resource.body for resource in resources)}
    namespaces = {resource.effective_namespace for resource in resources if not resource.cluster_scoped}
    files = {os.path.join(path, ""): ""}
    for resource in resources:
        namespace = (
            resource.effective_namespace if len(namespaces) > 1 and not resource.cluster_scoped else ""
        )
        parts = namespace, resource.group, resource.version, resource.kind, resource.name
        name = "_".join(filter(None, parts)).lower() + ".yaml"
        files[unused_path(files, path, name, resource)] = format_canonical([resource.body])
    return files


def unused_path(files: Container[str], folder: str, name: str, resource: Resource) -> str:
    """Return the path for a resource's own file, or raise InputError if the name is unfit or taken."""
    path = os.path.join(folder, os.fsdecode(name.encode()))
    if "/" in name or "\0" in name or path in files:
        message = f"{resource} cannot have a file of its own called {name}"
        raise InputError("output-failed", message, resource.at)
    return path


def write_files(files: Mapping[str, str | bytes]) -> None:
    """Write every file beside its place first, so that a full disk damages none.

    A path that ends in "/" is a folder to create.
    """
    staged: dict[str, str] = {}
    path = ""
    try:
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            if path.endswith("/"):
                os.makedirs(path, exist_ok=True)
                continue
            if os.path.exists(path) and not os.path.isfile(path):  # such as /dev/stdout
                with open(path, "wb") as device:
                    device.write(data)
                continue
            target = os.path.realpath(path)
            staged[draft := draft_beside(target)] = target
            write_draft(draft, target, data)
        for draft, path in staged.items():
            os.replace(draft, path)
    except OSError as error:
        raise InputError("output-failed", f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft in staged:
            with suppress(OSError):
                os.unlink(draft)


def draft_beside(target: str) -> str:
    return os.path.join(os.path.dirname(target), f".krm-{os.urandom(6).hex()}.tmp")


def write_draft(draft: str, target: str, data: bytes) -> None:
    """Write a new file with the owner and the mode of the one that it is to replace, if there is one."""
    with open(draft, "xb") as stream:
        with suppress(FileNotFoundError):
            old = os.stat(target)
            with suppress(OSError):  # only root may give a file away
                os.fchown(stream.fileno(), old.st_uid, old.st_gid)
            os.fchmod(stream.fileno(), old.st_mode)
        stream.write(data)
