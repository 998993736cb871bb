"""Find the keys in a release's values that the chart never reads, but that are close to one that it does."""

import re
from collections.abc import Iterator

from krm.base.source import Path, format_path
from krm.base.suggestion import Suggestion, differ_in_digits_only, nearest, respelling_of, typo_of
from krm.gitops.charts.release import Release
from krm.gitops.charts.render.actions import actions_in
from krm.kyaml.nodes import Map
from krm.model.items.results import Result

_LIKE_A_TYPO = 0.8
# As `replicas` is to `replicaCount`. It counts only if a template spells out the other key with its parent.
_LIKE_A_GUESS = 0.7


def near_misses(release: Release) -> Iterator[Result]:
    facts = release.chart.facts
    unknown = list(_unknown_keys(release.values.data, facts.default_keys, ()))
    if not unknown:
        return
    fields, documented = set(facts.template_fields), set(facts.documented_keys)
    for_tpl = set(re.findall(r"\.(\w+)", "".join(actions_in(str(release.values.data)))))
    for path, unset_siblings, set_siblings in unknown:
        key, parent = str(path[-1]), path[-2] if len(path) > 1 else "Values"
        if key in for_tpl or f"{parent}.{key}" in fields:
            continue
        spelled_out = [each for each in unset_siblings if f"{parent}.{each}" in fields]
        if spelled_out and len(path) > 1 and set(facts.whole_fields).isdisjoint(path[:-1]):
            # Each key that is read in this map is spelled out, so what the word means elsewhere is no matter.
            meant = _misspelling_of(key, spelled_out) or nearest(key, spelled_out, _LIKE_A_GUESS)
        elif key in documented:
            continue
        elif key in fields:  # perhaps inside a `with`
            meant = _misspelling_of(key, spelled_out)
        else:
            meant = _misspelling_of(key, [each for each in unset_siblings if each in fields])
            meant = meant or nearest(key, spelled_out, _LIKE_A_GUESS)
        if not meant and key not in fields | documented:
            # An overlay misspells the key that its base sets. A plural is often a key of its own.
            read = (each for each in set_siblings if f"{parent}.{each}" in fields)
            meant = typo_of(key, (each for each in read if each.rstrip("s") != key.rstrip("s")))
        if meant and not differ_in_digits_only(meant, key):
            message = f'the chart "{facts.name}" has no value {format_path(path)}, so it is ignored'
            at = release.values.place_of(path) or release.at
            yield Result("warning", "helm-values-unknown", message, at, Suggestion(key, meant))


def _unknown_keys(values: Map, defaults: Map, path: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Yield each path that the defaults lack, with their keys beside it that are not set, and that are."""
    for key, value in values.items():
        if key not in defaults:
            unset = [each for each in defaults if each not in values]
            yield (*path, key), unset, [each for each in defaults if each in values]
        elif type(value) is dict and defaults[key]:
            yield from _unknown_keys(value, defaults[key], (*path, key))


def _misspelling_of(key: str, candidates: list[str]) -> str | None:
    return respelling_of(key, candidates) or nearest(key, candidates, _LIKE_A_TYPO)
