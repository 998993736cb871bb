"""Gather the variables of one Flux Kustomization from the cluster around it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from krm.base.source import Place
from krm.base.suggestion import Suggestion, typo_of
from krm.gitops.core.bootstrap_steps import is_bootstrapped
from krm.gitops.core.references.objects import INJECTORS, ClusterObjects
from krm.gitops.core.units import Context, Unit
from krm.gitops.flux.kustomization.spec import Spec
from krm.kyaml.nodes import dig
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import is_filled_in_the_cluster
from krm.model.items.resource_list import ResourceList
from krm.model.items.severity import adjust_severity
from krm.model.typed.model import EMPTY
from krm.sdk.common.flux_templates import Templates, opts_out
from krm.sdk.common.flux_variables import Encrypted, PerhapsUnset, Variable, VariableSource, gather_variables

_GIVE_A_COPY = "if only the cluster has it, give a copy with --vars-from FILE, or `variables:` in .krm.yaml"
_REFERENCE_OR_ESCAPE = re.compile(r"\$\$|\$\{#?([A-Za-z_]\w*)(:?[-=+?])?", re.ASCII)


class VariableUse(NamedTuple):
    name: str
    has_default: bool


def uses_in(items: ResourceList) -> Iterator[VariableUse]:
    """Yield each reference to a variable in the objects that have not opted out."""
    templates = Templates.of(items)
    for resource in items:
        for template in () if opts_out(resource) else templates[resource]:
            yield from _uses_in_text(template.text)


@lru_cache(maxsize=4096)
def _uses_in_text(text: str) -> list[VariableUse]:
    found = dict(_REFERENCE_OR_ESCAPE.findall(text))
    return [VariableUse(name, bool(found[name])) for name in found if name]


class Variables(NamedTuple):
    known: dict[str, Variable]
    missing_at: Place | None = None
    """The entry of `substituteFrom` whose variables only the cluster has, if there is one."""
    ciphertexts: Mapping[str, object] = EMPTY
    stand_ins: Collection[str] = ()
    """The names whose values are not the cluster's: they are encrypted, or come from `.krm.yaml`."""
    unseen: Collection[Key] = ()
    """The objects whose variables only the cluster has."""

    def used_stand_ins(self, items: ResourceList) -> list[str]:
        return sorted({use.name for use in uses_in(items)} & {*self.stand_ins}) if self.stand_ins else []

    def used_ciphertexts(self, items: ResourceList) -> dict[str, object]:
        names = {use.name for use in uses_in(items)} if self.ciphertexts else set()
        return {
            f"the encrypted variable {name}": self.ciphertexts[name] for name in names & {*self.ciphertexts}
        }

    def unknown_uses(self, items: ResourceList) -> list[VariableUse]:
        """Return the references whose variable only the missing object can define."""
        return [use for use in uses_in(items) if use.name not in self.known] if self.missing_at else []

    def with_placeholders(self, names: Iterable[str]) -> dict[str, Variable]:
        """Return the known variables, and for each name one that leaves a reference to it as it is."""
        if (at := self.missing_at) is None:
            return self.known
        unknown = {name: Variable(PerhapsUnset.written(f"${{{name}}}", at)) for name in sorted(names)}
        return unknown | self.known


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
        if result.at in keys:
            key = keys[result.at]
            near_miss = _near_miss(key, objects)
            # A root that no cluster in sight syncs is applied by hand, into a cluster that has more.
            is_loose = unit.parent is None and not context.is_whole_cluster
            is_mistake = isinstance(near_miss, Suggestion) or bool(near_miss and not is_loose)
            is_made_by_hand = (key.kind == "Secret" or is_loose) and not is_mistake
            result = result._replace(help=near_miss or _GIVE_A_COPY, is_suspicion=is_made_by_hand)
            # A bootstrap tells only the name, and makes its Secrets where the root is.
            may_be_bootstrapped = key.kind != "Secret" or key.namespace == unit.root.key.namespace
            is_there = context.options.keeps_unknown and (
                _is_in_the_cluster(key, context, objects)
                or (
                    may_be_bootstrapped
                    and not near_miss
                    and is_bootstrapped(context.repository, key, key.name)
                )
            )
            if stand_ins or is_there:
                result = adjust_severity(result, "judged-elsewhere")
        unit.results.append(result)
    bodies = [each.body for source in post_build.substitute_from if (each := objects.get(key_of(source)))]
    ciphertexts = {
        name: [dig(body, field, name) for body in bodies for field in ("data", "stringData")]
        for name, variable in found.items()
        if isinstance(variable.value, Encrypted)
    }
    unseen = [each for each in post_build.substitute_from if _is_unseen(each, key_of(each), context, objects)]
    missing_at, made_up = unseen[0].at if unseen else None, {*ciphertexts, *stand_ins.keys() - found}
    return Variables(stand_ins | found, missing_at, ciphertexts, made_up, list(map(key_of, unseen)))


def with_unseen(
    variables: Variables, unit: Unit, spec: Spec, items: ResourceList, objects: ClusterObjects
) -> Variables:
    """Return the variables, with the unset ones as unknown if the cluster probably has them."""
    if variables.missing_at or not spec.post_build:
        return variables
    # Ask only if it matters, since a new answer renders the unit again.
    if all(use.has_default or use.name in variables.known for use in uses_in(items)):
        return variables
    for source in spec.post_build.substitute_from:
        key = Key(source.kind, unit.key.namespace, source.name)
        if objects.is_made_by_an_operator(key):  # the object in git is a placeholder
            return variables._replace(missing_at=source.at, unseen=[key])
        # An optional Secret that is named after its unit awaits an operator, which makes it for that unit.
        is_own = source.kind == "Secret" and source.name.startswith(f"{unit.key.name}-")
        if is_own and not objects.get(key):
            return variables._replace(missing_at=source.at)
    return (
        variables._replace(missing_at=spec.at.child("postBuild")) if objects.of_kind(INJECTORS) else variables
    )


def _is_unseen(source: VariableSource, key: Key, context: Context, objects: ClusterObjects) -> bool:
    """Return whether the cluster will have variables from this entry that git lacks."""
    if found := objects.get(key):
        return is_filled_in_the_cluster(found)
    return not source.optional or _is_in_the_cluster(key, context, objects)


def _is_in_the_cluster(key: Key, context: Context, objects: ClusterObjects) -> bool:
    return context.settings.exists(key) or objects.is_made_by_an_operator(key)


def _near_miss(key: Key, objects: ClusterObjects) -> str:
    """Return the help that names the object that was probably meant, or nothing."""
    names = [each.name for each in objects.of_kind(key.kind) if each.namespace in ("", key.namespace)]
    if meant := typo_of(key.name, names):
        return Suggestion(key.name, meant)
    other_kind = "Secret" if key.kind == "ConfigMap" else "ConfigMap"
    if objects.get(key._replace(kind=other_kind)):
        return Suggestion(
            key.kind, other_kind, f"there is a {other_kind} of that name; did you mean that kind?"
        )
    if other := next((each for each in objects.of_kind(key.kind) if each.name == key.name), None):
        return f'there is one in the namespace "{other.namespace}", but Flux looks only in "{key.namespace}"'
    return ""
