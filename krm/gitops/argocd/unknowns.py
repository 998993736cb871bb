"""The parts of a unit that krm cannot render, and how they are recorded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from krm.base.codes import code_named
from krm.base.errors import InputError, Severity
from krm.base.source import Place
from krm.gitops.argocd.outline import sources_in
from krm.gitops.core.out_of_reach import REASONS
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

# As Ansible, Backstage, envsubst, Terraform or a manual write them.
_PLACEHOLDER = re.compile(r"\{\{|\$\{|<[\w-]+>")


class NotExpanded(InputError):
    """A part that krm cannot render. It is no mistake of the user's, and what it gives is unknown."""

    def __init__(
        self,
        reason: str,
        at: Place | None,
        help: str = "",
        code: str = "argocd-not-expanded",
        cause: str = "",
    ) -> None:
        super().__init__(code, reason, at, help, cause)


def note_unknown(unit: Unit, gap: NotExpanded) -> None:
    """Record that a part of a unit is missing, and why."""
    if not unit.unknown:
        unit.unknown, unit.remedy = gap.message, gap.help
    message = f"{unit} is not expanded: {gap.message}"
    code = code_named(gap.code)
    severity: Severity = "info" if code.severity == "info" else "warning"
    cause = gap.cause or (gap.message if code.one_cause else "")
    unit.results.append(Result(severity, gap.code, message, gap.at, gap.help, unit.declaration, cause=cause))


@contextmanager
def noting_failures(unit: Unit, resource: Resource | None = None) -> Iterator[None]:
    """Record on the unit what the block raises. An error is then about `resource`."""
    try:
        yield
    except NotExpanded as gap:
        note_unknown(unit, gap)
    except InputError as error:
        unit.results.append(Result.from_error(error)._replace(resource=resource))


def helm_disabled(at: Place | None) -> NotExpanded:
    return NotExpanded(REASONS["helm-disabled"], at, "add --enable-helm", "argocd-helm-disabled")


def require_whole(unit: Unit) -> None:
    """Raise NotExpanded for a declaration that nothing renders, and that is not applied as it stands."""
    if unit.parent and not unit.parent.is_approximate:
        return
    declaration = unit.declaration
    spec = declaration.body.get("spec")
    fields = set(spec) if type(spec) is dict else set()
    sources = sources_in(spec)
    if declaration.kind == "ApplicationSet":
        is_whole = {"generators", "template"} <= fields
    elif "project" in fields:
        is_whole = bool({"destination", "source"} & fields)
    else:
        is_whole = "destination" in fields and any(dig(each, "repoURL") for each in sources)
    if not is_whole:
        raise NotExpanded("it is incomplete, like a patch", declaration.at, code="argocd-fragment")
    texts = [declaration.name, *(dig(each, key) for each in sources for key in ("path", "targetRevision"))]
    if any(isinstance(text, str) and _PLACEHOLDER.search(text) for text in texts):
        raise NotExpanded("it is a template for another tool", declaration.at, code="argocd-fragment")
