"""Read the files of a chart into memory, from an archive or a folder, within the limits.

Subcharts that are archives are unpacked too, so the result is one flat map from paths to contents.
"""

import io
import posixpath
import re
from typing import Any, NamedTuple

from krm.base.buffers import BUFFERS
from krm.base.errors import InputError, PathForbidden
from krm.base.ignore_patterns import Patterns
from krm.base.source import Source
from krm.gitops.charts import limits
from krm.kyaml.nodes import Map, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.model.typed.model import Text
from krm.orchestrator.load.files import Files
from krm.orchestrator.load.paths import Found, display, is_inside

ChartFiles = dict[str, bytes]
_PACKED_SUBCHART = re.compile(r"(charts/[^/]+/)*charts/[^/._][^/]*\.tgz")
_DEEPEST_FOLDER = 40


class Tree(NamedTuple):
    """The files of a source. A chart in it can reach nothing outside `root`."""

    files: Files
    root: str

    def find(self, folder: str, entry: Text) -> Found:
        found = self.files.find(folder, entry)
        if not is_inside(found.path, self.root):
            raise InputError("path-forbidden", f'"{entry}" leads outside {display(self.root)}', entry.at)
        return found


def unpack(archive: bytes, name: str) -> ChartFiles:
    """Return the files of a packaged chart. `name` is for messages."""
    reader = _Reader(name)
    reader.add_archive(archive, "", 0)
    reader.files.pop(".helmignore", None)  # Helm applies it to folders only
    return reader.chart()


def read_folder(tree: Tree, folder: str) -> tuple[ChartFiles, dict[str, str]]:
    """Return the files of the chart in a folder, and the real path of each that was read."""
    reader = _Reader(display(folder))
    reader.add_folder(tree, folder, "")
    return reader.chart(), reader.read_paths


def as_packaged(files: ChartFiles) -> ChartFiles:
    """Return a dependency's files without those of its `.helmignore`, which helm heeds only at the top."""
    ignored = Patterns(files.get(".helmignore", b"").decode("utf-8-sig", errors="replace").splitlines())
    own = (path for path in files if ignored and not path.startswith("charts/"))  # those came packed
    left_out = set(filter(ignored.verdict, own))
    return {path: data for path, data in files.items() if path not in left_out}


def read_file(path: str, most_bytes: int) -> bytes:
    if path in BUFFERS:
        return BUFFERS[path]
    try:
        with open(path, "rb") as stream:
            data = stream.read(most_bytes + 1)
    except OSError as error:
        raise InputError("path-unreadable", f"cannot read {display(path)}: {error.strerror}") from None
    if len(data) > most_bytes:
        raise too_large(display(path), most_bytes)
    return data


def too_large(subject: str, most_bytes: int) -> InputError:
    return InputError("limit-exceeded", f"{subject} is larger than {most_bytes // limits.MIB} MiB")


def read_map(files: ChartFiles, path: str) -> Map:
    """Return the map in one of a chart's own files. Reporting a broken file is left to helm."""
    try:
        document: Any = to_yaml11_data(read_document(Source(path, files.get(path, b"")))[0])
    except InputError:
        return {}
    return document if type(document) is dict else {}


def subchart_folders(files: ChartFiles, parent: str = "") -> list[str]:
    """Return the folders of the charts directly inside the one at `parent`, each ending in a slash."""
    pattern = re.compile(rf"({re.escape(parent)}charts/[^/._][^/]*/)Chart\.yaml")
    return sorted(match[1] for path in files if (match := pattern.fullmatch(path)))


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.files: ChartFiles = {}
        self.read_paths: dict[str, str] = {}
        self._bytes_left = limits.UNPACKED_BYTES
        self._entries_left = limits.FILES

    def chart(self) -> ChartFiles:
        if "Chart.yaml" not in self.files:
            raise InputError("chart-invalid", f"{self.name} is not a chart: it has no Chart.yaml")
        return self.files

    def add_folder(self, tree: Tree, folder: str, prefix: str) -> None:
        if prefix.count("/") > _DEEPEST_FOLDER:
            message = (
                f"the folders of {self.name} nest over {_DEEPEST_FOLDER} deep, or a link leads in a circle"
            )
            raise InputError("limit-exceeded", message)
        for child in tree.files.children(folder):
            self._count_entry()
            name = posixpath.basename(child.path)
            try:
                found = tree.find(folder, Text(name))
            except PathForbidden as error:
                error.message = f"in the chart {self.name}, {error.message}"
                raise
            except InputError:
                continue  # the source leaves it out, or it is a link that leads nowhere
            if found.is_directory:
                self.add_folder(tree, found.path, f"{prefix}{name}/")
            elif tree.files.has_file(found.path):
                path = tree.files.on_disk(found.path)
                data = tree.files.as_stored(path, read_file(path, limits.UNPACKED_BYTES))
                self._count_bytes(len(data))
                self._add_file(prefix + name, data, 0)
                self.read_paths[prefix + name] = path

    def add_archive(self, archive: bytes, prefix: str, depth: int) -> None:
        import gzip
        import tarfile
        import zlib

        if depth > limits.SUBCHART_DEPTH:
            message = f"the subcharts of {self.name} nest over {limits.SUBCHART_DEPTH} deep"
            raise InputError("limit-exceeded", message)
        try:
            unzipped = gzip.GzipFile(fileobj=io.BytesIO(archive)).read(self._bytes_left + 1)
            self._count_bytes(len(unzipped))
            with tarfile.open(fileobj=io.BytesIO(unzipped), mode="r:") as members:
                for member in members:
                    self._count_entry()
                    path = self._member_path(member.name, member.name)
                    if member.issym() or member.islnk():
                        start = posixpath.dirname(member.name) if member.issym() else ""
                        self._member_path(posixpath.join(start, member.linkname), member.name)
                    if member.size > limits.FILE_BYTES:
                        raise too_large(f"{path} in {self.name}", limits.FILE_BYTES)
                    if path and member.isreg() and not member.issparse():
                        end = member.offset_data + member.size
                        self._add_file(prefix + path, unzipped[member.offset_data : end], depth)
        except (OSError, EOFError, ValueError, zlib.error, tarfile.TarError):
            subject = f"{prefix.rstrip('/')}.tgz in {self.name}" if prefix else self.name
            raise InputError("chart-invalid", f"{subject} is not a whole gzipped tar archive") from None

    def _member_path(self, path: str, member: str) -> str:
        """Return an archive member's path without the top folder. Raise InputError if it leads outside."""
        top, _, rest = path.replace("\\", "/").partition("/")
        inside = posixpath.normpath(rest)
        if top in ("", "..") or inside.split("/")[0] in ("", "..") or "\0" in inside:
            raise InputError("path-forbidden", f'"{member}" in {self.name} leads outside the chart')
        return "" if inside == "." else inside

    def _add_file(self, path: str, data: bytes, depth: int) -> None:
        if _PACKED_SUBCHART.fullmatch(path):
            self.add_archive(data, f"{path.removesuffix('.tgz')}/", depth + 1)
        else:
            self.files[path] = data

    def _count_entry(self) -> None:
        self._entries_left -= 1
        if self._entries_left < 0:
            raise InputError("limit-exceeded", f"{self.name} has more than {limits.FILES:,} files")

    def _count_bytes(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise too_large(f"the content of {self.name}", limits.UNPACKED_BYTES)
