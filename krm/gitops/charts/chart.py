"""A chart in memory, known by a hash of its content."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from krm.gitops.charts.cache import Cache, key_of
from krm.gitops.charts.files import ChartFiles, unpack


class Facts(NamedTuple):
    """What is asked of a chart on every run. They are cached, so that a warm run unpacks nothing."""

    name: str
    version: str
    default_keys: dict[str, Any]  # the maps of the default values, subcharts included; other values are None
    template_fields: list[str]  # "tag" and "image.tag", if a template has `.image.tag`
    documented_keys: list[str]  # those that a schema, a comment or a string in a template names
    asked_groups: list[str]  # the API groups that the templates may look for in `.Capabilities`
    asks_by_values: bool  # whether the values may name further ones
    is_random: bool
    may_declare_units: bool  # whether it names an API of Flux or Argo CD


class Chart:
    def __init__(self, key: str, load: Callable[[], ChartFiles], cache: Cache, digest: str = "") -> None:
        self.key = key
        self.digest = digest  # of the manifest, if it came from a registry
        self.folder = ""  # if it was read from one
        self.inputs: set[str] = (
            set()
        )  # the real paths that it was read from, as a unit's `inputs` are written
        self._load = load
        self._cache = cache

    @classmethod
    def from_archive(cls, archive: bytes, name: str, cache: Cache, digest: str = "") -> "Chart":
        return cls(hashlib.sha256(archive).hexdigest(), lambda: unpack(archive, name), cache, digest)

    @classmethod
    def from_files(cls, files: ChartFiles, cache: Cache) -> "Chart":
        hashes = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
        return cls(key_of(hashes), lambda: files, cache)

    def with_default_values(self, text: bytes) -> "Chart":
        """Return the chart with another `values.yaml`."""
        key = key_of(self.key, hashlib.sha256(text).hexdigest())
        chart = Chart(key, lambda: self.files | {"values.yaml": text}, self._cache, self.digest)
        chart.folder, chart.inputs = self.folder, self.inputs
        return chart

    @cached_property
    def files(self) -> ChartFiles:
        return self._load()

    @cached_property
    def facts(self) -> Facts:
        key = key_of("facts", self.key, Facts._fields)
        if stored := self._cache.get(key):
            return Facts(*json.loads(stored))
        from krm.gitops.charts.survey import gather_facts

        facts = gather_facts(self.files)
        self._cache.put(key, json.dumps(facts).encode())
        return facts

    @property
    def name(self) -> str:
        return self.facts.name

    @property
    def version(self) -> str:
        return self.facts.version
