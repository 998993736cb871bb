"""Where a pull finds schemas: in CRDs, in catalogs, and behind the `$schema` comments of manifests."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from krm.apiserver.catalogs.catalog import Catalog, is_url
from krm.apiserver.catalogs.downloads import Downloader
from krm.apiserver.catalogs.entries import CatalogEntry
from krm.apiserver.custom_kinds import shipped_kinds
from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.base.source import Source
from krm.model.schema.crd import Crd
from krm.model.schema.types import Type
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.given_schemas import files_with_crds, read_crds
from krm.orchestrator.load.paths import is_inside
from krm.review.schemas.needs import Needs

PUBLIC_CATALOG = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"

_MODELINE = re.compile(r"(?m)^[ \t]*#[ \t]*yaml-language-server:[ \t]*\$schema=(\S+)")
_YAML = (".yaml", ".yml")


class Crds:
    """CRDs as a source of schemas, each by its group and kind, and with the name of what holds it."""

    def __init__(self, crds: Mapping[tuple[str, str], tuple[Crd, str]]) -> None:
        self.by_kind = crds

    @classmethod
    def in_files(cls, sources: Iterable[Source]) -> "Crds":
        crds = [(Crd(resource), source.name) for source in sources for resource in read_crds(source)]
        return cls({(crd.group, crd.kind): (crd, name) for crd, name in reversed(crds)})

    def find(self, tag: Type) -> CatalogEntry | None:
        group, version, kind = tag
        crd, holder = self.by_kind.get((group, kind), (None, ""))
        return CatalogEntry.from_crd(crd, version, f"the CRD in {holder}") if crd else None


class Origins:
    """The places to ask for a schema: those that `--from` names or, if there are none, the default ones."""

    def __init__(self, named: Sequence[Catalog | Crds], needs: Needs, root: str) -> None:
        self.modelines = Modelines(root, needs.files)
        self._named = named
        self._rendered = Crds(needs.crds)
        self._public = Catalog(PUBLIC_CATALOG, is_public=True)

    def find(self, tag: Type, stored: CatalogEntry | None) -> CatalogEntry | None:
        """Return the best schema for a type, which may be the one that an earlier pull has `stored`."""
        # Only the cluster's own CRD is better than a shipped schema.
        named = [each for each in self._named if isinstance(each, Crds) or not is_shipped(tag)]
        if self._named or is_shipped(tag):
            return next(filter(None, (each.find(tag) for each in named)), stored)
        commented = self.modelines.find(tag)
        if stored and not commented and tag in self.modelines.failures:  # its site may be down only for now
            return stored
        if stored and stored.crd:  # only another CRD knows the scope as well
            return commented if commented and commented.crd else self._rendered.find(tag) or stored
        return commented or self._rendered.find(tag) or self._public.find(tag) or stored


def is_shipped(tag: Type) -> bool:
    return "/".join(tag) in shipped_kinds()


def named_origin(location: str) -> Catalog | Crds:
    """Return what an argument of `--from` names: a catalog, or CRDs."""
    if location == "-":
        sources = [Source.read("standard input", sys.stdin.buffer)]
    elif "{{" in location or _is_catalog(location):
        return Catalog(location)
    elif is_url(location):
        if (data := Downloader().get(location)) is None:
            raise InputError("remote-failed", f"there is no file at {without_credentials(location)}")
        sources = [Source(without_credentials(location), data)]
    elif os.path.isdir(location) or not os.path.exists(location):
        sources = list(files_with_crds(location))
    else:  # perhaps a pipe, which has no real path
        sources = [read_file(location, None, location)]
    if not (crds := Crds.in_files(sources)).by_kind:
        message = (
            f'--from: "{without_credentials(location)}" holds no CustomResourceDefinition and no catalog'
        )
        help = "name a folder with GROUP/KIND_VERSION.json, or the output of `kubectl get crds -o yaml`"
        raise InputError("crd-missing", message, help=help)
    return crds


def _is_catalog(location: str) -> bool:
    if is_url(location):
        return not urlsplit(location).path.endswith((*_YAML, ".json"))
    names = glob.iglob("*.*/*_v[0-9]*", root_dir=location)
    return any(not name.endswith(_YAML) for name in names)


class Modelines:
    """Follows `# yaml-language-server: $schema=` in the repository's files.

    Such lines are often copied along with a manifest, so one counts only for the type that its name fits.
    """

    def __init__(self, root: str, files: Mapping[Type, Iterable[Source]]) -> None:
        self.failures: dict[Type, InputError] = {}
        self._root = root
        self._files = files
        self._downloader = Downloader()

    def find(self, tag: Type) -> CatalogEntry | None:
        for location in dict.fromkeys(self._locations(tag)):
            try:
                if entry := self._entry_at(location, tag):
                    return entry
            except InputError as error:  # these are private sites, which come and go
                self.failures.setdefault(tag, error)
        return None

    def _locations(self, tag: Type) -> Iterator[str]:
        for source in self._files.get(tag, ()):
            file = os.path.realpath(source.name)
            if not (is_inside(file, self._root) and os.path.isfile(file)):
                continue
            for location in _MODELINE.findall(source.text):
                if not _fits(location, tag):
                    continue
                path = os.path.realpath(os.path.join(os.path.dirname(file), location))
                if is_url(location):
                    yield location
                elif is_inside(path, self._root) and os.path.isfile(path):
                    yield path

    def _entry_at(self, location: str, tag: Type) -> CatalogEntry | None:
        if is_url(location):
            name, data = without_credentials(location), self._downloader.get(location)
        else:
            name, data = os.path.relpath(location, self._root), read_file(location).data
        if data is None:
            return None
        if location.endswith(_YAML):
            return Crds.in_files([Source(name, data)]).find(tag)
        return CatalogEntry.from_json_schema(data, name)


def _fits(location: str, tag: Type) -> bool:
    group, version, kind = tag
    *_, folder, name = ["", *re.sub(r"^\w+://[^/]*|[?#].*", "", location).lower().split("/")]
    if name.endswith(_YAML):  # a CRD, whose file has the plural's name
        return kind.lower().removesuffix("y") in name
    words = re.split("[^a-z0-9]+", name)
    versions = [word for word in words if re.fullmatch("v[0-9]+((alpha|beta)[0-9]+)?", word)]
    is_other_group = folder != group and re.fullmatch(r"[-a-z0-9.]+\.[a-z]+", folder) is not None
    return kind.lower() in words and versions in ([], [version]) and not is_other_group
