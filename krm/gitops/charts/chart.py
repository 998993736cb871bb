"""A chart in memory, known by a hash of its content."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property

from krm.gitops.charts.cache import Cache, key_of
from krm.gitops.charts.facts import Facts
from krm.gitops.charts.files import ChartFiles, unpack
from krm.gitops.charts.values import Values
from krm.kyaml.write.writer import format_canonical


class Chart:
    def __init__(self, key: str, load: Callable[[], ChartFiles], cache: Cache, digest: str = "") -> None:
        self.key = key
        self.digest = digest  # of the manifest, if it came from a registry
        self.folder = ""  # if it was read from one
        self.real_paths: dict[str, str] = {}  # of the files that lie in folders, and not in archives
        self.default_values: Values | None = None  # if they replace those of values.yaml
        self.missing: list[str] = []  # the keys, in the values, of the dependencies that it was read without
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

    def with_default_values(self, values: Values) -> "Chart":
        """Return the chart with another `values.yaml`."""

        def load() -> ChartFiles:
            return self.files | {"values.yaml": format_canonical([values.data]).encode()}

        chart = Chart(key_of(self.key, values.data), load, self._cache, self.digest)
        chart.default_values = values
        chart.folder, chart.real_paths, chart.inputs = self.folder, self.real_paths, self.inputs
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
