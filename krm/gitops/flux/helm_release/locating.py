"""Follow a HelmRelease's references to where its chart lies. Nothing is read or fetched yet."""

import os
from typing import NamedTuple

from krm.base.errors import InputError, PathMissing, SourceUnmapped
from krm.base.source import Place
from krm.gitops.charts.references import CHART_MEDIA_TYPE, ChartUnavailable, RemoteChart
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.artifacts.artifact import Artifact
from krm.gitops.flux.helm_release.spec import ChartSpec, Spec
from krm.gitops.flux.source_folders import revision_of
from krm.gitops.flux.sources import Sources
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import ancestors


class RemoteGit(NamedTuple):
    """A GitRepository for which there is no folder."""

    url: str
    ref: str  # a commit, or a whole name such as refs/tags/v1
    version: str  # a range that chooses among the tags instead
    ignore: str
    submodules: bool


class SourceMissing(ChartUnavailable):
    def __init__(self, key: Key, at: Place) -> None:
        help = "if only the cluster has it, give a copy with --vars-from FILE"
        super().__init__(f"the {key.kind} {key.full_name} of the chart was not found", at, help)
        self.key = key


class Location(NamedTuple):
    source: RemoteChart | RemoteGit | Artifact
    spec: ChartSpec  # empty if a `chartRef` names the chart itself
    at: Place  # of the chart's name in the HelmRelease
    version_at: Place | None = None


def locate_chart(spec: Spec, release: Key, objects: ClusterObjects, context: Context) -> Location:
    if spec.chart_ref is None:
        assert spec.chart  # the spec has one of the two
        chart = spec.chart.spec
        return _from_chart_spec(chart, release.namespace, chart.at.child("chart"), objects, context)
    key, at = spec.chart_ref.key(release.namespace), spec.chart_ref.at.child("name")
    if key.kind == "HelmChart":
        found = _required(key, objects, at)
        chart = decode(ChartSpec, found.body.get("spec") or {}, found.at.child("spec"), ignored=[])
        return _from_chart_spec(chart, key.namespace, at, objects, context)
    if key.kind == "OCIRepository":
        source = objects.get(key)
        version_at = source.at.child("spec", "ref", "semver") if source else None
        return Location(_in_oci_repository(key, at, objects, context), ChartSpec(), at, version_at)
    if key.kind == "ExternalArtifact":
        return Location(_artifact(key, at, objects, context), ChartSpec(), at)
    help = "write OCIRepository, HelmChart or ExternalArtifact"
    raise InputError(
        "field-value", f'chartRef cannot name a "{key.kind}"', spec.chart_ref.at.child("kind"), help
    )


def require_chart_path(location: Location) -> None:
    """Raise InputError if the chart's source is available, and has nothing at the chart's path."""
    source, chart = location.source, location.spec.chart
    if not isinstance(source, Artifact) or not chart or "${" in chart:
        return
    try:
        source.find(source.root, Text.written(from_root(chart), chart.at))
    except InputError as error:
        # An empty folder on the way is a submodule that is not checked out.
        on_the_way = filter(os.path.isdir, ancestors(f"{source.root}/{from_root(chart)}"))
        if isinstance(error, PathMissing) and os.listdir(next(on_the_way, "/")):
            error.message = f"the chart {error.message}"
            raise


def require_valid_range(location: Location) -> None:
    version = "" if isinstance(location.source, Artifact) else location.source.version
    if version and "${" not in version:
        from krm.gitops.charts.versions import Range

        try:
            Range(version)
        except InputError as error:
            error.at = location.version_at
            raise


def _from_chart_spec(
    chart: ChartSpec, namespace: str, at: Place, objects: ClusterObjects, context: Context
) -> Location:
    key = chart.source_ref.key(namespace)
    if not chart.chart:
        raise InputError("field-missing", "the chart has no name or path", chart.at)
    if key.kind in ("GitRepository", "Bucket"):
        try:
            return Location(_artifact(key, at, objects, context), chart, at)
        except ChartUnavailable:
            source = objects.get(key) if key.kind == "GitRepository" else None
            if source is None or dig(source.body, "spec", "include"):
                raise
            return Location(_remote_git(source), chart, at, source.at.child("spec", "ref", "semver"))
    if key.kind != "HelmRepository":
        help = "write HelmRepository, GitRepository or Bucket; chartRef can name an OCIRepository"
        raise InputError("field-value", f'a chart cannot come from a "{key.kind}"', chart.source_ref.at, help)
    remote = _remote(key, at, objects, context)
    remote = remote._replace(name=str(chart.chart), version=chart.version)
    return Location(remote, chart, at, chart.at.child("version"))


def _in_oci_repository(key: Key, at: Place, objects: ClusterObjects, context: Context) -> RemoteChart:
    remote, source = _remote(key, at, objects, context), objects.get(key)
    ref = {field: _text(source, "ref", field) for field in ("digest", "semver", "tag", "semverFilter")}
    remote = remote._replace(
        media_type=_text(source, "layerSelector", "mediaType") if source else CHART_MEDIA_TYPE
    )
    if ref["digest"]:
        return remote._replace(digest=ref["digest"], tag=ref["tag"])
    if ref["semver"]:
        return remote._replace(version=ref["semver"], tag_filter=ref["semverFilter"])
    return remote._replace(tag=ref["tag"] or "latest")


def _remote_git(source: Resource) -> RemoteGit:
    field, value = revision_of(source)
    prefix = {"branch": "refs/heads/", "tag": "refs/tags/"}.get(field, "")
    ref, version = ("", value) if field == "semver" else (prefix + value, "")
    submodules = dig(source.body, "spec", "recurseSubmodules") is True
    return RemoteGit(_text(source, "url"), str(ref), str(version), _text(source, "ignore"), submodules)


def _remote(key: Key, at: Place, objects: ClusterObjects, context: Context) -> RemoteChart:
    folder = context.repository.mapped_folder(str(key)) or ""
    source = objects.get(key) if folder else _required(key, objects, at)
    is_insecure = source is not None and dig(source.body, "spec", "insecure") is True
    return RemoteChart(_text(source, "url") or key.name, plain_http=is_insecure, folder=folder)


def _artifact(key: Key, at: Place, objects: ClusterObjects, context: Context) -> Artifact:
    try:
        return context.shared(Sources).artifact(key, at, objects)
    except SourceUnmapped as error:
        raise ChartUnavailable(error.message, at, error.help) from None


def _required(key: Key, objects: ClusterObjects, at: Place) -> Resource:
    if found := objects.get(key):
        return found
    raise SourceMissing(key, at)


def _text(source: Resource | None, *path: str) -> str:
    value = dig(source.body, "spec", *path) if source else None
    return str(text_of(value)) if value else ""
