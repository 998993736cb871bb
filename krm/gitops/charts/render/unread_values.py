"""Find the values that a chart never reads: misspelt, at the wrong depth, or not under their dependency."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Path, Place, Source, format_path
from krm.base.suggestion import Suggestion, differ_in_digits_only, nearest, respelling_of, typo_of
from krm.gitops.charts.facts import Facts
from krm.gitops.charts.release import Release
from krm.gitops.charts.templates.actions import actions_in
from krm.gitops.charts.values import Values
from krm.kyaml.nodes import Map, dig
from krm.model.items.results import Result
from krm.orchestrator.load.paths import display

_LIKE_A_TYPO = 0.8
# As `replicas` is to `replicaCount`. It counts only if a template spells out the other key with its parent.
_LIKE_A_GUESS = 0.7
# Helm itself reads `tags`, and `global` is meant for whichever chart cares.
_FOR_ANY_CHART = ("global", "tags", "exports")
# Many maps have these, so one at another depth is another setting.
_IN_ANY_MAP = ("enabled", "create", "name")
_SWITCHED_OFF = (False, {"enabled": False})  # harmless for a feature that the chart lacks
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHARED_FILE = re.compile(r"(?i)common|global|shared|default|cluster")


class _Unknown(NamedTuple):
    """A key that the chart's defaults lack, and the default keys at the same level."""

    path: Path
    unset_siblings: list[str]
    set_siblings: list[str]


def unread_values(release: Release) -> Iterator[Result]:
    chart, facts = release.chart, release.chart.facts
    yield from _unread(release.values, facts.default_keys, release)
    if chart.folder and facts.dependency_keys and chart.default_values is None:
        # A chart that wraps others has its settings for them in its own values.yaml.
        own = Values()
        with suppress(InputError):
            own.merge_file(
                Source(display(f"{chart.folder}/values.yaml"), chart.files.get("values.yaml", b""))
            )
        yield from _unread(own, facts.dependency_keys, release, are_defaults=True)


def _unread(
    values: Values, defaults: Map, release: Release, *, are_defaults: bool = False
) -> Iterator[Result]:
    if not (unknown := list(_unknown_keys(values.data, defaults, ()))):
        return
    facts = release.chart.facts
    reads = _Reads(facts, "".join(actions_in(str([release.values.data, values.data]))))
    for each in unknown:
        path, at = each.path, values.place_of(each.path) or release.at
        is_own_default = are_defaults and len(path) == 1
        help = "" if is_own_default else reads.misspelling(each)
        is_idle, key = False, str(path[-1])
        if not help and reads.never(path) and not _has_anchor(key, at):
            if "." in key and key.partition(".")[0] in dig(defaults, *path[:-1]):
                help = "a dot does not nest keys here; write one map for each part"
            elif meant := _other_depth(path, defaults, facts):
                help = f"the chart has {format_path(meant)}; move it there"
            elif len(path) == 1 and (word := respelling_of(str(path[0]), facts.root_fields)):
                help = Suggestion(str(path[0]), word)
            elif defaults and not is_own_default and not _may_serve_other_charts(at, release):
                help = "remove it, or look up its name in the chart's values.yaml"
                is_idle = dig(values.data, *path) in _SWITCHED_OFF
        if help:
            outcome = ", so it is ignored" if reads.never(path) else " among its defaults"
            message = f'the chart "{facts.name}" has no value {format_path(path)}{outcome}'
            yield Result("warning", "helm-values-unknown", message, at, help, is_suspicion=is_idle)


class _Reads:
    """What the templates of a chart, and those within its values, may read."""

    def __init__(self, facts: Facts, value_templates: str) -> None:
        self._facts = facts
        self._fields, self._documented = set(facts.template_fields), set(facts.documented_keys)
        self._whole = set(facts.whole_fields)
        self._for_tpl = set(re.findall(r"\.(\w+)", value_templates))

    def never(self, path: Path) -> bool:
        """Return whether nothing can read the value: no template names it, or takes a map above it whole."""
        key = str(path[-1])
        if key in self._for_tpl or path[0] in _FOR_ANY_CHART or key in _FOR_ANY_CHART:
            return False
        if len(path) == 1:
            return {key, "*"}.isdisjoint(self._facts.root_fields)
        is_whole = not self._whole.isdisjoint(("Values", *path[:-1])) or not self._for_tpl.isdisjoint(
            path[:-1]
        )
        return not is_whole and self._fields.isdisjoint(f"{each}.{key}" for each in self._parents(path))

    def misspelling(self, unknown: _Unknown) -> str:
        """Return help if the key is not read, and is close to one beside it that is."""
        path, unset_siblings, set_siblings = unknown
        key, fields = str(path[-1]), self._fields

        def is_spelled_out(name: str) -> bool:
            return any(f"{parent}.{name}" in fields for parent in self._parents(path))

        if key in self._for_tpl or is_spelled_out(key):
            return ""
        spelled_out = list(filter(is_spelled_out, unset_siblings))
        if spelled_out and len(path) > 1 and self._whole.isdisjoint(path[:-1]) and not self._is_root(path):
            # Each key that is read in this map is spelled out, so what the word means elsewhere is no matter.
            meant = _misspelling_of(key, spelled_out) or nearest(key, spelled_out, _LIKE_A_GUESS)
        elif key in self._documented:
            return ""
        elif key in fields:  # perhaps inside a `with`
            meant = _misspelling_of(key, spelled_out)
        else:
            meant = _misspelling_of(key, [each for each in unset_siblings if each in fields])
            meant = meant or nearest(key, spelled_out, _LIKE_A_GUESS)
        if not meant and key not in fields and key not in self._documented:
            # An overlay misspells the key that its base sets. A plural is often a key of its own.
            read = filter(is_spelled_out, set_siblings)
            meant = typo_of(key, (each for each in read if each.rstrip("s") != key.rstrip("s")))
        is_other = not meant or differ_in_digits_only(meant, key) or _swaps_a_word(key, meant)
        return "" if is_other else Suggestion(key, str(meant))

    def _is_root(self, path: Path) -> bool:
        """Return whether the key is at the top of the chart's values, or of a dependency's."""
        return len(path) == 1 or path[-2] in self._facts.dependency_names

    def _parents(self, path: Path) -> list[str]:
        """Return the names that a template may have before the key: its parent's, or `Values`."""
        return [*map(str, path[-2:-1]), *(["Values"] if self._is_root(path) else [])]


def _unknown_keys(values: Map, defaults: Map, path: Path) -> Iterator[_Unknown]:
    for key, value in values.items():
        if key not in defaults:
            unset = [each for each in defaults if each not in values]
            yield _Unknown((*path, key), unset, [each for each in defaults if each in values])
        elif type(value) is dict and defaults[key]:
            yield from _unknown_keys(value, defaults[key], (*path, key))


def _other_depth(path: Path, defaults: Map, facts: Facts) -> Path:
    """Return where the defaults have the key: under a dependency, or one level further in or out."""
    *parent, key = path
    places = [(name, *parent) for name in facts.dependency_keys]
    if key not in _IN_ANY_MAP or not parent:
        places += [(*parent, sibling) for sibling in dig(defaults, *parent)]
        places += [tuple(parent[:-1])] if parent else []
    return next(((*each, key) for each in places if key in (dig(defaults, *each) or ())), ())


def _may_serve_other_charts(at: Place, release: Release) -> bool:
    """Return whether a value is in a file that several charts may share, each of which reads a part of it."""
    if not at.source or at.source.name == (release.at.source and release.at.source.name):
        return False
    folder = release.chart.folder
    is_apart = bool(folder) and not at.source.name.startswith(f"{display(folder)}/")
    return is_apart or bool(_SHARED_FILE.search(at.source.name.rpartition("/")[2]))


def _has_anchor(key: str, at: Place) -> bool:
    """Return whether the key only holds something for YAML's aliases to repeat."""
    is_anchor = at.source and re.search(rf"{re.escape(key)}:\s+(- )?(\S+: +)?&\w", at.source.text)
    return bool(is_anchor) or key.startswith(("x-", ".", "_")) or "anchor" in key.lower()


def _misspelling_of(key: str, candidates: list[str]) -> str | None:
    return respelling_of(key, candidates) or nearest(key, candidates, _LIKE_A_TYPO)


def _swaps_a_word(key: str, other: str) -> bool:
    """Return whether each key has a word that is unlike the other's: `serviceMonitor`, `serviceAccount`."""
    if respelling_of(key, [other]) or typo_of(key, [other]):
        return False
    own, others = ({word.lower() for word in _WORDS.findall(each)} for each in (key, other))
    only_own, only_others = own - others, others - own
    return bool(only_own and only_others) and not any(
        nearest(each, only_others, _LIKE_A_GUESS) for each in only_own
    )
