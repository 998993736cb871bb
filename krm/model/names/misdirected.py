"""Find references that kustomize rewrites although they do not mean the renamed resource.

It goes by the name alone, and does not read the `kind` of a subject or the `resources` of a rule.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from krm.base.source import Path, format_path
from krm.kyaml.nodes import maps_at
from krm.kyaml.scalars import text_of
from krm.model.names.reference_shapes import is_rule_for, rule_types
from krm.model.names.references import Rewrite
from krm.model.resources.named_paths import path_to_field
from krm.model.resources.resource import CLUSTER_SCOPE, Resource

# By a name that they have had and their namespace now, then by kind: the names that resources have now.
Namesakes = dict[tuple[str, str], dict[str, set[str]]]


# The referrer, the path of its field, a message and a help.
Misdirected = tuple[Resource, Path, str, str]


def misdirected(resources: Collection[Resource], rewrites: Sequence[Rewrite]) -> Iterator[Misdirected]:
    present = {resource.current: resource for resource in resources}
    namesakes = _namesakes(resources) if any(type(rewrite[1]) is list for rewrite in rewrites) else {}
    for rewrite in rewrites:
        referrer, parent, key, old_name, referent = rewrite
        help = "give the two different names"
        if meant := _other_kind(rewrite, present) or _other_type_in_rule(rewrite, namesakes):
            problem = f"names {meant}"
        elif namesake := _untouched_namesake(rewrite, present):
            problem = f"named {namesake}, which is still there"
        else:
            continue
        path = path_to_field(referrer.body, parent, key)
        place = f"{format_path(path)} of {referrer}"
        message = f'"{old_name}" in {place} {problem}, but is rewritten to follow {referent}'
        yield referrer, path, message, help


def _namesakes(resources: Collection[Resource]) -> Namesakes:
    found: Namesakes = {}
    for resource in resources:
        for former in resource.names:
            kinds = found.setdefault((former.name, resource.effective_namespace), {})
            kinds.setdefault(resource.kind, set()).add(resource.name)
    return found


def _other_kind(rewrite: Rewrite, present: Collection[tuple[str, str, str]]) -> str:
    """Return the kind that the reference states, as in "a User", if the referent is of another kind."""
    _, parent, key, _, referent = rewrite
    if type(parent) is not dict or key != "name":
        return ""
    kind = text_of(parent.get("kind") or referent.kind)
    is_renamed_alike = (kind, referent.name, referent.effective_namespace) in present
    return "" if kind == referent.kind or is_renamed_alike else f"a {kind}"


def _other_type_in_rule(rewrite: Rewrite, namesakes: Namesakes) -> str:
    """Describe the objects on which a rewritten RBAC rule loses its rights, or return ""."""
    role, parent, _, old_name, referent = rewrite
    rules = maps_at(role.body, "rules") if role.kind in ("Role", "ClusterRole") else []
    rule = next((each for each in rules if each.get("resourceNames") is parent), {})
    types = rule_types(rule)
    if not types or "*" in types:
        return ""
    meant = {
        kind: names
        for place in (referent.effective_namespace, CLUSTER_SCOPE)
        for kind, names in namesakes.get((old_name, place), {}).items()
        if is_rule_for(rule, kind)
    }
    if not any(referent.name in names for names in meant.values()):
        return f"one of {', '.join(types)}"
    return next(
        (f"a {kind} too" for kind, names in meant.items() if names.isdisjoint(map(text_of, parent))), ""
    )


def _untouched_namesake(rewrite: Rewrite, present: dict[Any, Resource]) -> Resource | None:
    """Return the resource that has the name as written, if the referrer is no part of the renamed base."""
    referrer, _, _, old_name, referent = rewrite
    namesake = present.get((referent.kind, old_name, referent.effective_namespace))
    if namesake is None or namesake.is_local_config:
        return None
    has_own_affixes = (referent.prefixes, referent.suffixes) != (referrer.prefixes, referrer.suffixes)
    is_beside_namesake = (namesake.prefixes, namesake.suffixes) == (referrer.prefixes, referrer.suffixes)
    return namesake if has_own_affixes and is_beside_namesake else None
