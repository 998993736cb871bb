"""The folder of an export. Each file is replaced whole, and only what the index lists is ever removed."""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from krm.base.errors import InputError
from krm.gitops.discovery.survey import EXPORT_INDEX
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display
from krm.review.export.index import Index, files_in, format_index, merged_indexes, read_index
from krm.review.export.rendering import File

# Its files have no extension, so no controller takes them for manifests.
_STAGING = ".krm-export.tmp"


@contextmanager
def opened(path: str) -> Iterator["ExportFolder"]:
    """Create and lock the folder. A fault of the disk within the block is an InputError."""
    folder, is_new = os.path.realpath(path), not os.path.lexists(path)
    try:
        os.makedirs(folder, exist_ok=True)
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield ExportFolder(folder)
        finally:
            if is_new:
                with suppress(OSError):  # it has files, unless the export was refused
                    os.rmdir(folder)
            os.close(lock)
    except OSError as error:
        raise InputError("output-failed", f"cannot write to {path}: {error.strerror}") from None


class ExportFolder:
    def __init__(self, path: str) -> None:
        self.path = path
        self._staging = f"{path}/{_STAGING}"
        names = sorted(set(os.listdir(path)) - {".git", _STAGING})
        if names and EXPORT_INDEX not in names:
            message = f"{display(path)} holds {display(f'{path}/{names[0]}')}, and no export"
            raise InputError("export-refused", message, help="name a new or empty folder")
        self.index: Index = read_index(read_file(f"{path}/{EXPORT_INDEX}")) if names else {}

    def update(self, files: Mapping[str, File], index: Index) -> tuple[int, int]:
        """Write the files, and remove those that have left the index. Return how many of each."""
        own = files_in(self.index)
        gone = own - files_in(index)
        self._require_no_links({os.path.dirname(each) for each in (*files, *gone)})
        changed = {name: file for name, file in files.items() if self._differs(name, file, name in own)}
        shutil.rmtree(self._staging, ignore_errors=True)
        os.mkdir(self._staging)
        try:
            # All is staged first, so that a full disk leaves the old export whole.
            drafts = {name: self._staged(str(number), changed[name]) for number, name in enumerate(changed)}
            during = self._staged("during", File(format_index(merged_indexes(self.index, index)), False))
            after = self._staged("after", File(format_index(index), False))
            os.replace(during, f"{self.path}/{EXPORT_INDEX}")
            for folder in {os.path.dirname(name) for name in drafts}:
                os.makedirs(f"{self.path}/{folder}", exist_ok=True)
            for name, draft in drafts.items():
                os.replace(draft, f"{self.path}/{name}")
            for name in gone:
                self._remove(name)
            os.replace(after, f"{self.path}/{EXPORT_INDEX}")
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
        return len(changed), len(gone)

    def _require_no_links(self, folders: set[str]) -> None:
        for folder in sorted(folders):
            path = os.path.normpath(f"{self.path}/{folder}")
            if os.path.realpath(path) != path:
                message = f"{display(path)} leads through a symbolic link"
                raise InputError("export-refused", message, help="remove the link")

    def _differs(self, name: str, file: File, is_own: bool) -> bool:
        path = f"{self.path}/{name}"
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            return True
        if not is_own or stat.S_ISDIR(status.st_mode):
            message = f"{display(path)} is in the way, and no export wrote it"
            raise InputError("export-refused", message, help="move it")
        is_exposed = file.is_private and status.st_mode & 0o077
        if is_exposed or not stat.S_ISREG(status.st_mode) or status.st_size != len(file.content):
            return True
        with open(path, "rb", buffering=0) as stream:
            return stream.read() != file.content

    def _staged(self, name: str, file: File) -> str:
        path, flags = f"{self._staging}/{name}", os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(path, flags, 0o600 if file.is_private else 0o666), "wb") as stream:
            stream.write(file.content)
        return path

    def _remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self.path}/{name}")
        with suppress(OSError):  # stops at the first folder that is not empty, at the latest the index's
            os.removedirs(os.path.dirname(f"{self.path}/{name}"))
