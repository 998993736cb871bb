"""Find references that kustomize rewrites although they do not mean the renamed resource.

It goes by the name alone, and does not read the `kind` of a subject or the `resources` of a rule.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from krm.kyaml.model.nodes import maps_at
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Path, format_path
from krm.names.reference_shapes import rule_kinds, rule_types
from krm.names.references import Rewrite
from krm.resources.named_paths import path_to
from krm.resources.resource import Resource


class Misdirected(NamedTuple):
    referrer: Resource
    path: Path
    message: str
    help: str


def misdirected(resources: Collection[Resource], rewrites: Sequence[Rewrite]) -> Iterator[Misdirected]:
    present = {resource.current: resource for resource in resources}
    for rewrite in rewrites:
        referrer, parent, key, old_name, referent = rewrite
        help = "give the two different names"
        if meant := _other_type(rewrite, present):
            problem = f"names {meant}"
        elif namesake := _untouched_namesake(rewrite, present):
            problem = f"named {namesake}, which is still there"
        else:
            continue
        path = (*(path_to(referrer.body, parent) or ()), key)
        place = f"{format_path(path)} of {referrer}"
        message = f'"{old_name}" in {place} {problem}, but is rewritten to follow {referent}'
        yield Misdirected(referrer, path, message, help)


def _other_type(rewrite: Rewrite, present: Collection[tuple[str, str, str]]) -> str:
    """Return what the reference says that it names, if that is not of the referent's kind."""
    referrer, parent, key, _, referent = rewrite
    if type(parent) is dict:
        kind = text_of(parent.get("kind") or referent.kind) if key == "name" else referent.kind
        is_renamed_alike = (kind, referent.name, referent.effective_namespace) in present
        return "" if kind == referent.kind or is_renamed_alike else f"a {kind}"
    if referrer.kind not in ("Role", "ClusterRole"):
        return ""
    for rule in maps_at(referrer.body, "rules"):
        if rule.get("resourceNames") is parent and (types := rule_types(rule)):
            is_right = any(
                (kind, referent.name, referent.effective_namespace) in present for kind in rule_kinds(rule)
            )
            return "" if "*" in types or is_right else f"one of {', '.join(types)}"
    return ""


def _untouched_namesake(rewrite: Rewrite, present: dict[Any, Resource]) -> Resource | None:
    """Return the resource that has the name as written, if the referrer is no part of the renamed base."""
    referrer, _, _, old_name, referent = rewrite
    namesake = present.get((referent.kind, old_name, referent.effective_namespace))
    if namesake is None or namesake.is_local_config:
        return None
    has_own_affixes = (referent.prefixes, referent.suffixes) != (referrer.prefixes, referrer.suffixes)
    is_beside_namesake = (namesake.prefixes, namesake.suffixes) == (referrer.prefixes, referrer.suffixes)
    return namesake if has_own_affixes and is_beside_namesake else None
