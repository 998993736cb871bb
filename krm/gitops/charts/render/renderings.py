"""Render each release once: from memory, from the cache on disk, or with helm on all cores."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from krm.base.errors import InputError
from krm.gitops.charts.assignments import SetInteger
from krm.gitops.charts.cache import Cache, key_of
from krm.gitops.charts.release import Release
from krm.gitops.charts.render.unread_values import unread_values
from krm.gitops.charts.values import api_groups_in
from krm.kyaml.nodes import leaves
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.sdk.common.helm_host import HelmFailed

if TYPE_CHECKING:
    from krm.gitops.charts.render.running import Runner


class _Failure(NamedTuple):
    """An error without its place, as a worker can send it."""

    code: str
    message: str
    help: str
    said: str  # by helm, with the values still in it


class Renderings:
    def __init__(self, command: str, cache: Cache, stack: ExitStack) -> None:
        self.command = command
        self.cache = cache
        self.stack = stack
        self._outcomes: dict[str, bytes | _Failure] = {}
        self._not_yet_stored: set[str] = set()

    def get(self, release: Release, results: list[Result]) -> list[Resource]:
        key = self.fingerprint(release)
        self._complete({key: release})
        outcome = self._outcomes[key]
        if isinstance(outcome, _Failure):
            from krm.gitops.charts.render.refusals import refused_values

            refused = refused_values(outcome.said, release)
            if refused == []:  # only placeholders are at fault
                return self.get(release._replace(check_schema=False), results)
            if refused:
                results += map(Result.from_error, refused[:-1])
                raise refused[-1]
            results += unread_values(release)
            if outcome.said:
                raise HelmFailed(outcome.message, outcome.help, outcome.said, release.at)
            raise InputError(outcome.code, outcome.message, release.at, outcome.help)
        objects, unchecked_schemas = json.loads(outcome)
        results += unread_values(release)
        if unchecked_schemas and release.check_schema:
            message = (
                f"the values were not checked against {unchecked_schemas[0]}, which the chart does not hold"
            )
            results.append(Result("info", "helm-schema-remote", message, release.at))
        resources = []
        for marks, body in objects:
            resources.append(Resource(body, release.at))
            resources[-1].marks = marks
        if key in self._not_yet_stored:  # only now that the chart's own Secrets are known too
            self._not_yet_stored.remove(key)
            if not _holds_secrets(release):
                self.cache.put(key, outcome)
        return resources

    def get_ahead(self, releases: Iterable[Release]) -> None:
        self._complete({self.fingerprint(release): release for release in releases})

    def fingerprint(self, release: Release) -> str:
        """Return a hash of all that decides the release's objects."""
        data = release.values.data
        return key_of(
            self._helm_version,
            release.chart.key,
            data,
            [path for path, value in leaves(data) if type(value) is SetInteger],
            _api_versions(release),
            (release.name, release.namespace, release.kube_version, release.chart_version),
            (release.only_these_apis, release.include_crds, release.skip_tests),
            (release.check_schema, release.real_random, release.is_redrawn),
            release.built_for if release.real_random and release.is_random else "",  # no two share a password
        )

    def _complete(self, releases: dict[str, Release]) -> None:
        missing = []
        for key, release in releases.items():
            if key in self._outcomes:
                continue
            if stored := self.cache.get(key):
                self._outcomes[key] = stored
            else:
                missing.append((key, release))
        if not missing:
            return
        from krm.gitops.core.workers import run_jobs

        runner = self._runner
        outcomes = run_jobs(lambda job: _run(runner, job[1]), missing, lambda done, total: None)
        for (key, _), (outcome, is_repeatable) in zip(missing, outcomes, strict=True):
            self._outcomes[key] = outcome
            if isinstance(outcome, bytes) and is_repeatable:
                self._not_yet_stored.add(key)

    @cached_property
    def _runner(self) -> "Runner":
        import tempfile

        from krm.gitops.charts.render.running import Runner

        return Runner(
            self.command, self.stack.enter_context(tempfile.TemporaryDirectory(prefix="krm-charts-"))
        )

    @cached_property
    def _helm_version(self) -> str:
        """The version of helm, cached until the program's file changes."""
        if not (path := shutil.which(self.command)):
            return ""
        status = os.stat(path)
        key = key_of("helm", os.path.realpath(path), status.st_size, status.st_mtime_ns)
        if stored := self.cache.get(key):
            return stored.decode()
        import subprocess

        try:
            done = subprocess.run([path, "version", "--short"], stdin=subprocess.DEVNULL, capture_output=True)
        except OSError:
            return ""
        version = done.stdout.decode(errors="replace").strip() or key
        self.cache.put(key, version.encode())
        return version


def _run(runner: "Runner", release: Release) -> tuple[bytes | _Failure, bool]:
    try:
        output, is_repeatable = runner.run(release, _api_versions(release))
    except InputError as error:
        said = error.said if isinstance(error, HelmFailed) else ""
        return _Failure(error.code, error.message, error.help, said), False
    return json.dumps(output, separators=(",", ":")).encode(), is_repeatable


def _holds_secrets(release: Release) -> bool:
    """Return whether any value is a Secret's, even if it came by way of a variable."""
    from krm.model.masking.masks import holds_secret_value

    return release.has_secrets or holds_secret_value(release.values.data)


def _api_versions(release: Release) -> list[str]:
    """Return the APIs that the chart can ask for. With all, each new CRD would outdate every rendering."""
    facts = release.chart.facts
    groups = set(facts.asked_groups)
    if facts.asks_by_values:
        groups.update(api_groups_in(json.dumps(release.values.data)))
    custom = {each for each in release.custom_api_versions if each.partition("/")[0] in groups}
    own = facts.own_apis if release.only_these_apis and release.include_crds else []
    return [*release.api_versions, *sorted(custom.union(own))]
