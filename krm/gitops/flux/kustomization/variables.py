"""Gather the variables of one Flux Kustomization from the cluster around it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from krm.common.flux_variables import Encrypted, Variable, VariableSource, gather_variables
from krm.gitops.flux.checks.typos import typo_of
from krm.gitops.flux.kustomization.spec import Spec
from krm.gitops.keys import Key
from krm.gitops.objects import ClusterObjects
from krm.gitops.units import Context, Unit
from krm.items.resource_list import ResourceList
from krm.items.severity import adjust_severity
from krm.kyaml.model.nodes import leaves
from krm.kyaml.model.source import Place
from krm.resources.resource import Resource

MISSING = "flux-variables-missing"
_REFERENCE = re.compile(r"\$\{#?([A-Za-z_]\w*)", re.ASCII)


class Variables(NamedTuple):
    known: dict[str, Variable]
    missing_at: Place | None = None
    """The entry of `substituteFrom` whose object only the cluster has, if there is one."""

    def with_placeholders(self, resources: Iterable[Resource]) -> dict[str, Variable]:
        """Return the known variables, and for each other reference one that leaves it as it is written."""
        if self.missing_at is None:
            return self.known
        texts = (text for each in resources for _, text in leaves(each.body) if isinstance(text, str))
        names = {name for text in texts if "${" in text for name in _REFERENCE.findall(text)}
        at = self.missing_at
        return {name: Variable(Encrypted.written(f"${{{name}}}", at)) for name in sorted(names)} | self.known


def variables_for(unit: Unit, spec: Spec, context: Context, objects: ClusterObjects) -> Variables:
    """Return the variables. What cannot be read is reported in the unit's results."""
    if (post_build := spec.post_build) is None:
        return Variables({})
    report = ResourceList()
    if context.options.build.compat:
        for source in post_build.substitute_from:
            message = f'the flux CLI skips the variables of the {source.kind} "{source.name}"'
            report.warn("flux-variables-skipped", message, at=source.at, help="build without --compat")
        post_build = post_build.replace(substitute_from=())

    def key_of(source: VariableSource) -> Key:
        return Key(source.kind, unit.key.namespace, source.name)

    missing = [each for each in post_build.substitute_from if not objects.get(key_of(each))]
    stand_ins = {name: Variable(value) for name, value in context.settings.variables.items() if missing}
    found = gather_variables(
        post_build,
        lambda source: objects.get(key_of(source)),
        report,
        strict=context.options.strict_substitute,
    )
    keys = {source.at: key_of(source) for source in missing}
    for result in report.results:
        if result.code == MISSING and result.at in keys:
            key = keys[result.at]
            result = result._replace(help=_help_for(key, context, objects.unrecorded()))
            if stand_ins or context.settings.exists(key):
                result = adjust_severity(result, "judged-elsewhere")
        unit.results.append(result)
    return Variables(stand_ins | found, next((each.at for each in missing if not each.optional), None))


def _help_for(key: Key, context: Context, objects: ClusterObjects) -> str:
    names = [each.name for each in objects.of_kind(key.kind) if each.namespace in ("", key.namespace)]
    if meant := typo_of(key.name, names):
        return f'did you mean "{meant}"?'
    return "if only the cluster has it, give a copy with --vars-from FILE, or `variables:` in .krm.yaml"
