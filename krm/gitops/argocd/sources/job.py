"""All that the rendering of one source needs."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from krm.base.records import Record
from krm.base.source import Place
from krm.gitops.argocd.installation.settings import Settings
from krm.gitops.argocd.sources.checkouts import Checkout
from krm.gitops.argocd.spec import ApplicationSource, ApplicationSpec
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.stand_ins import note_stand_in
from krm.gitops.core.units import Context, Unit
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.model.typed.model import Text

if TYPE_CHECKING:
    from krm.gitops.charts.release import Release

# As Go's `os.Expand` reads a text.
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|([-*#$@!?0-9]|[A-Za-z0-9_]+)|\{)")


class ClusterAddress(NamedTuple):
    """The destination, as far as it is known."""

    server: str = ""
    name: str = ""


class ApplicationUnit(Unit):
    spec: ApplicationSpec | None = None
    settings: Settings = Settings({}, "", False)
    cluster: ClusterAddress = ClusterAddress()
    scopes: Schema | None = None
    releases: "dict[Resource, Release]" = {}
    """For each object of a chart, what Helm was asked to render."""
    in_subfolders: dict[str, Place] = {}
    """Manifests in the subfolders of a directory without `recurse`, each with the source's path."""


class SourceJob(Record):
    unit: ApplicationUnit
    """Gets the results and the inputs."""
    objects: ClusterObjects
    spec: ApplicationSpec
    source: ApplicationSource
    checkout: Checkout | None = None
    """None for a chart from a repository or a registry."""
    folder: str = ""

    @property
    def context(self) -> Context:
        return self.unit.renderer.context

    def expand(self, text: Text) -> Text:
        """Return the text with Argo CD's build variables filled in. An unknown one becomes nothing."""
        if "$" not in text:
            return text
        return Text.written(_VARIABLE.sub(lambda found: self._variable(found[1] or found[2]), text), text.at)

    def _variable(self, name: str | None) -> str:
        variables: dict[str | None, Callable[[], str]] = {
            "$": lambda: "$",
            "ARGOCD_APP_NAME": lambda: self.unit.settings.instance_name(self.unit.declaration),
            "ARGOCD_APP_NAMESPACE": lambda: self.spec.destination.namespace,
            "ARGOCD_APP_PROJECT_NAME": lambda: self.spec.project,
            "ARGOCD_APP_REVISION": self._revision,
            "ARGOCD_APP_REVISION_SHORT": lambda: self._revision()[:7],
            "ARGOCD_APP_REVISION_SHORT_8": lambda: self._revision()[:8],
            "ARGOCD_APP_SOURCE_PATH": lambda: self.source.path,
            "ARGOCD_APP_SOURCE_REPO_URL": lambda: self.source.repo_url,
            "ARGOCD_APP_SOURCE_TARGET_REVISION": lambda: self.source.target_revision,
        }
        return variables.get(name, str)()

    def _revision(self) -> str:
        if not self.checkout:
            return self.source.target_revision
        if not self.checkout.commit.strip("0"):
            note_stand_in(self.unit, "zeros for its commit", self.source.at, "build in a git checkout")
        return self.checkout.commit
