"""The Helm entries that both a kustomization and the config of `helm-chart` hold."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text

ValuesMerge = Literal["", "override", "merge", "replace"]


class HelmGlobals(Model):
    chart_home: Text = NO_TEXT
    """The folder that holds the charts, and into which missing ones are pulled; `charts` by default."""
    config_home: Text = NO_TEXT
    """Helm's own configuration, cache and data; an empty temporary folder by default."""


class HelmChart(Model):
    spellings: ClassVar[Mapping[str, str]] = {"include_crds": "includeCRDs"}

    name: Text = NO_TEXT
    """The chart: a folder in `chartHome`, or a chart in `repo`."""
    version: Text = NO_TEXT
    """The version to pull."""
    repo: Text = NO_TEXT
    """A chart repository or an `oci://` registry, from which a missing chart is pulled."""
    devel: bool = False
    """Let the pull choose a pre-release."""
    release_name: Text = NO_TEXT
    name_template: Text = NO_TEXT
    """A template for the name of the release."""
    namespace: Text = NO_TEXT
    """`.Release.Namespace`. Only the chart's own templates put it on the resources."""
    values_file: Text = NO_TEXT
    """A file of values; the chart's `values.yaml` by default."""
    values_inline: Mapping[str, Any] = EMPTY
    values_merge: ValuesMerge = ""
    """With `override`, the default, `valuesInline` beats `valuesFile`; with `merge` it loses; with
    `replace` the file is not read."""
    additional_values_files: Sequence[Text] = ()
    """More files of values, each beating all before it."""
    include_crds: bool = False
    """Also print the chart's `crds` folder."""
    skip_hooks: bool = False
    skip_tests: bool = False
    api_versions: Sequence[Text] = ()
    """For `.Capabilities.APIVersions`."""
    kube_version: Text = NO_TEXT
    """For `.Capabilities.KubeVersion`."""
    debug: bool = False
    """Pass `--debug` to helm."""


class OldHelmChart(Model):
    """An entry of `helmChartInflationGenerator`."""

    chart_name: Text = NO_TEXT
    chart_version: Text = NO_TEXT
    chart_repo_url: Text = NO_TEXT
    chart_home: Text = NO_TEXT
    helm_home: Text = NO_TEXT
    values: Text = NO_TEXT
    values_local: Mapping[str, Any] = EMPTY
    values_merge: ValuesMerge = ""
    release_name: Text = NO_TEXT
    # kustomize accepts the rest, and does nothing with them.
    chart_repo_name: str = ""
    helm_bin: str = ""
    release_namespace: str = ""
    extra_args: Sequence[str] = ()
