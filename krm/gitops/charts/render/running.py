"""Write a release's chart into a scratch folder, and run the `helm-chart` function on it."""

import os
import re
import tempfile
from collections.abc import Sequence
from typing import Any, NamedTuple

import krm_functions
from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.charts import limits
from krm.gitops.charts.assignments import SetInteger, format_assignment
from krm.gitops.charts.files import ChartFiles
from krm.gitops.charts.release import Release
from krm.gitops.charts.render.schemas import with_bundled_schemas
from krm.gitops.charts.templates.stand_ins import random_actions, with_stand_ins
from krm.kyaml.nodes import Map, leaves, to_json_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_canonical, format_faithful
from krm.model.typed.model import Text
from krm.sdk import ResourceList
from krm.sdk.common.helm_host import HelmFailed, HelmHost, with_host


class Output(NamedTuple):
    objects: list[tuple[dict[str, str], Map]]  # each with its marks
    unchecked_schemas: list[str]  # URLs


class _Copy(NamedTuple):
    folder: str
    unchecked_schemas: list[str]
    has_stand_ins: bool


class Runner:
    """The runner of `helm template`. Releases of a chart share one copy in `scratch`, the caller's folder."""

    def __init__(self, command: str, scratch: str) -> None:
        self.command = command
        self.scratch = scratch
        self._copies: dict[Any, _Copy] = {}

    def run(self, release: Release, api_versions: Sequence[str]) -> tuple[Output, bool]:
        """Return the output, and whether another run would give the same."""
        in_values = tuple(random_actions(v for _, v in leaves(release.values.data) if isinstance(v, str)))
        is_random = release.chart.facts.is_random or bool(in_values)
        served = tuple(api_versions) if release.only_these_apis else None
        copy = self._copy(release, None if release.real_random else in_values, served)
        try:
            if is_random and not (release.real_random or release.is_redrawn):
                self._try_real_calls(release, api_versions, served)
            return self._template(release, api_versions, copy), not (is_random and release.real_random)
        except HelmFailed:
            if not copy.has_stand_ins:
                raise
        # Either the stand-ins are at fault, or the message should quote the chart as it was written.
        return self._template(release, api_versions, self._copy(release, None, None)), not is_random

    def _try_real_calls(self, release: Release, apis: Sequence[str], served: Sequence[str] | None) -> None:
        """Raise if a function refuses an argument, which its stand-in would take."""
        try:
            self._template(release, apis, self._copy(release, None, served))
        except HelmFailed as error:
            if "YAML parse error" not in error.said:  # that may be due to one draw of random characters
                raise

    def _copy(self, release: Release, in_values: Sequence[str] | None, served: Sequence[str] | None) -> _Copy:
        key = release.chart.key, release.chart_version, release.is_redrawn, in_values, served
        if key not in self._copies:
            original, unchecked = with_bundled_schemas(_with_metadata(release))
            files = with_stand_ins(original, in_values, served, release.is_redrawn)
            folder = tempfile.mkdtemp(dir=self.scratch)
            write_chart(files, folder)
            self._copies[key] = _Copy(folder, unchecked, files is not original)
        return self._copies[key]

    def _template(self, release: Release, api_versions: Sequence[str], copy: _Copy) -> Output:
        arguments = [] if release.check_schema else ["--skip-schema-validation"]
        for path, value in leaves(release.values.data):
            if type(value) is SetInteger and not release.has_secrets:  # others can see a command line
                arguments.append(f"--set={format_assignment(path, value)}")
        values = Source("values", format_canonical([_plain(release.values.data)]).encode())
        host = HelmHost(
            self.command,
            self.scratch,
            read=lambda path: values,
            require_allowed=lambda entry, folder: None,
            prepared_chart=copy.folder,
            arguments=arguments,
            timeout=limits.HELM_SECONDS,
        )
        function = with_host(krm_functions.load("helm-chart"), host)
        config_type: Any = function.config  # the layers keep its class out of reach
        config = config_type(
            at=release.at,
            name=Text(release.chart.name),
            release_name=Text(release.name),
            namespace=Text(release.namespace),
            kube_version=Text(release.kube_version),
            api_versions=[Text(each) for each in api_versions],
            include_crds=release.include_crds,
            skip_tests=release.skip_tests,
        )
        config.check()
        items = ResourceList()
        function(items, config)
        return Output([(each.marks, each.body) for each in items], copy.unchecked_schemas)


def _plain(node: Any) -> Any:
    if type(node) is dict:
        return {key: _plain(value) for key, value in node.items()}
    if type(node) is list:
        return [_plain(value) for value in node]
    return int(node) if type(node) is SetInteger else to_json_data(node)


def _with_metadata(release: Release) -> ChartFiles:
    files, changes = release.chart.files, {"version": release.chart_version} if release.chart_version else {}
    if release.chart.facts.has_odd_api_version:  # Helm 3 and Flux load such a chart as they load one of v2
        changes["apiVersion"] = "v2"
    if not changes:
        return files
    metadata, _ = read_document(Source("Chart.yaml", files["Chart.yaml"]))
    return files | {"Chart.yaml": format_faithful([metadata | changes]).encode()}


def write_chart(files: ChartFiles, folder: str) -> None:
    try:
        for parent in {os.path.dirname(path) for path in files}:
            os.makedirs(f"{folder}/{parent}", exist_ok=True)
        for path, data in files.items():
            with open(f"{folder}/{path}", "wb") as stream:
                stream.write(data)
    except OSError as error:
        path = re.sub(f"^{re.escape(folder)}/", "", str(error.filename))
        raise InputError("chart-invalid", f"cannot unpack {path} of the chart: {error.strerror}") from None
