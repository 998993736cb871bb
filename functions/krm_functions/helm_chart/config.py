"""The config of `helm-chart`."""

import os
from collections.abc import Iterable

from krm.model.entries.helm import HelmChart, HelmGlobals
from krm.model.typed.model import Text
from krm.sdk import Config, InputError


class HelmChartInflationGenerator(Config, HelmGlobals, HelmChart):
    """Render a Helm chart with `helm template`."""

    def check(self) -> None:
        if not self.name:
            raise InputError("field-missing", "a chart needs a name", self.at)
        words = (self.name, self.version, self.repo, self.release_name, self.name_template, self.namespace)
        for word in (*words, self.kube_version, *self.api_versions):
            if word.startswith("-"):
                message = 'helm would take a value that starts with "-" for an option'
                raise InputError("field-value", message, word.at)
        for word in (*words, self.kube_version, *self.api_versions, self.chart_home, self.config_home):
            if "\0" in word:
                raise InputError("field-value", "helm cannot be given a NUL character", word.at)

    def paths(self) -> Iterable[Text]:
        is_read = self.values_file and not self.replaces_values
        return (*([self.values_file] if is_read else []), *self.additional_values_files)

    @property
    def replaces_values(self) -> bool:
        return bool(self.values_inline) and self.values_merge == "replace"

    @property
    def home(self) -> str:
        """The folder that holds the chart. Each pulled version has one of its own."""
        versioned = f"/{self.name}-{self.version}" if self.repo and self.version else ""
        return os.path.normpath(f"{self.chart_home or 'charts'}{versioned}")

    @property
    def chart(self) -> Text:
        return Text.written(os.path.normpath(f"{self.home}/{self.name}"), self.name.at)
