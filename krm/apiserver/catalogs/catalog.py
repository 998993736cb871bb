"""Find the schema of a type in a folder or on a server.

entry = Catalog("../CRDs-catalog").find(("cert-manager.io", "v1", "Certificate"))
"""

import os
import re
import threading
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

from krm.apiserver.catalogs.entries import PULLED_SUFFIX, CatalogEntry
from krm.base.credentials import without_credentials
from krm.base.errors import InputError, ServerFault
from krm.base.source import Place, Source
from krm.base.suggestion import did_you_mean
from krm.kyaml.nodes import maps_at
from krm.kyaml.read.reader import read_document
from krm.model.schema.types import Type
from krm.model.typed.model import Text

if TYPE_CHECKING:
    from krm.apiserver.catalogs.downloads import Downloader

_LAYOUT = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}"
_VARIABLE = re.compile(r"\{\{\s*\.(\w+)\s*\}\}")
# Only a name that a CRD can have becomes part of a path or a URL.
_TYPE = re.compile(r"[a-z0-9][-a-z0-9]*(\.[-a-z0-9]+)+/[a-z][-a-z0-9]*/[A-Za-z][-A-Za-z0-9]*")
_INDEX = "index.yaml"


def is_url(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def _split(location: str) -> tuple[str, str]:
    """Return the folder or URL at which a catalog starts, and the template of its file names, if any."""
    if "{{" not in location:
        return location, ""
    cut = location.rfind("/", 0, location.index("{{")) + 1
    return location[:cut] or ".", location[cut:]


def relocated(location: Text, locate: Callable[[Text], Text]) -> Text:
    """Return a location with `locate` applied to the folder or URL at which it starts."""
    base, template = _split(location)
    base = locate(Text.written(base, location.at))
    return base.written(f"{base.rstrip('/')}/{template}" if template else base, location.at)


def can_be_custom(tag: Type) -> bool:
    return len(name := "/".join(tag)) < 400 and _TYPE.fullmatch(name) is not None


def pulled_file_name(tag: Type) -> str:
    return _expanded(_LAYOUT, tag) + PULLED_SUFFIX


class Catalog:
    """A folder or URL with `GROUP/KIND_VERSION.json` below it, or a template as kubeconform takes it.

    Each file is read once, when a type first needs it. A server that has an index is asked only for the
    files that the index lists. With `is_public`, a server without an index is not asked at all.
    """

    def __init__(self, location: str, at: Place | None = None, *, is_public: bool = False) -> None:
        self._is_remote = is_url(location)
        self._at = at
        self._is_public = is_public
        self._base, template = _split(location)
        self._entries: dict[tuple[Type, str], CatalogEntry | InputError | None] = {}
        self._fault: ServerFault | None = None
        self._lock = threading.Lock()
        self._is_pulled: dict[Type, bool] = {}
        if template:
            _require_valid(template, at)
            self._templates = [template]
        else:
            suffixes = [".json"] if self._is_remote else [PULLED_SUFFIX, ".json"]
            self._templates = [_LAYOUT + suffix for suffix in suffixes]
        if not (self._is_remote or os.path.isdir(self._base)):
            message = f'there is no folder of schemas at "{without_credentials(self._base)}"'
            raise InputError("path-missing", message, at, "name a folder, an HTTP(S) URL or a template")

    def find(self, tag: Type, kube_version: str = "") -> CatalogEntry | None:
        """Return the schema of a type, or None if the catalog has none."""
        key = tag, kube_version if "NormalizedKubernetesVersion" in self._templates[0] else ""
        if key not in self._entries:
            try:
                self._entries[key] = self._search(tag, kube_version) if can_be_custom(tag) else None
            except InputError as error:
                error.at = error.at or self._at
                self._entries[key] = error
        if isinstance(found := self._entries[key], InputError):
            raise found
        return found

    def find_pulled(self, tag: Type) -> CatalogEntry | None:
        """Return the schema of a type if `krm schemas pull` has stored it here. No server is asked."""
        if self._is_remote or not can_be_custom(tag):
            return None
        if tag not in self._is_pulled:
            self._is_pulled[tag] = os.path.isfile(f"{self._base}/{pulled_file_name(tag)}")
        return self.find(tag) if self._is_pulled[tag] else None

    def _search(self, tag: Type, kube_version: str) -> CatalogEntry | None:
        names = (
            _expanded(template, tag, kube_version, strictness)
            for template in self._templates
            for strictness in ("-strict", "")
        )
        for name in dict.fromkeys(names):
            origin = f"{self._base.rstrip('/')}/{name}"
            data = self._download(name, origin) if self._is_remote else self._read(origin)
            if data is not None and name.endswith(PULLED_SUFFIX):
                return CatalogEntry.from_pulled_file(data, origin)
            if data is not None:
                return CatalogEntry.from_json_schema(data, without_credentials(origin))
        return None

    def _read(self, path: str) -> bytes | None:
        if not os.path.isfile(path):
            return None
        if not os.path.realpath(path).startswith(os.path.join(os.path.realpath(self._base), "")):
            raise InputError("path-forbidden", f'"{path}" leads outside its folder of schemas')
        try:
            with open(path, "rb") as stream:
                return Source.read(path, stream).data
        except OSError as error:
            raise InputError("schema-unreadable", f'cannot read "{path}": {error.strerror}') from None

    def _download(self, name: str, url: str) -> bytes | None:
        try:
            with self._lock:
                if self._fault:
                    raise self._fault
                index = self._index
            return self._downloader.get(url) if index is None or name in index else None
        except ServerFault as fault:  # each further kind would wait for the same answer
            self._fault = fault
            raise

    @cached_property
    def _downloader(self) -> "Downloader":
        from krm.apiserver.catalogs.downloads import Downloader

        return Downloader()

    @cached_property
    def _index(self) -> Collection[str] | None:
        """The names of the files that the server has, if it lists them."""
        url = f"{self._base.rstrip('/')}/{_INDEX}"
        data = self._downloader.get(url, may_be_forbidden=True)
        groups = read_document(Source(without_credentials(url), data))[0] if data else None
        entries = [each for name in groups for each in maps_at(groups, name)] if type(groups) is dict else []
        names = {str(each["filename"]) for each in entries if "filename" in each}
        if self._is_public and not names:
            raise ServerFault("remote-failed", f"{url} lists no schemas", help="name a catalog with --from")
        return names or None


def _values(tag: Type, kube_version: str = "", strictness: str = "") -> dict[str, str]:
    group, version, kind = tag
    numbers = re.findall("[0-9]+", kube_version)
    return {
        "Group": group,
        "ResourceKind": kind.lower(),
        "ResourceAPIVersion": version,
        "KindSuffix": f"-{group.partition('.')[0]}-{version}",
        "NormalizedKubernetesVersion": "v" + ".".join([*numbers, "0"][:3]) if numbers else "master",
        "StrictSuffix": strictness,
    }


def _expanded(template: str, tag: Type, kube_version: str = "", strictness: str = "") -> str:
    values = _values(tag, kube_version, strictness)
    return _VARIABLE.sub(lambda match: values[match[1]], template)


def _require_valid(template: str, at: Place | None) -> None:
    known = _values(("", "", ""))
    for name in _VARIABLE.findall(template):
        if name not in known:
            help = did_you_mean(name, known, f"the variables are {', '.join(known)}")
            raise InputError("field-value", f'a template of schemas has no variable "{name}"', at, help)
    if "{{" in _VARIABLE.sub("", template):
        message = "a template of schemas can hold only variables, such as {{.ResourceKind}}"
        raise InputError("field-value", message, at)
