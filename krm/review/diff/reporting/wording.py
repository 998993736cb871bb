"""The words of a report. Text and Markdown share them, and differ in how they set off users' text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from krm.gitops.core.config import FILE_NAME
from krm.review.diff.edits import Edit, agreeing_length
from krm.review.diff.reporting.grouping import Group
from krm.review.diff.reporting.report import (
    STATES,
    Action,
    Change,
    ImageChange,
    NotCompared,
    Report,
    State,
    count_actions,
    danger_groups,
)
from krm.review.styles import counted

SIGNS: dict[Action, str] = {
    "deleted": "-",
    "left": "=",
    "skipped": "=",
    "changed": "~",
    "moved": ">",
    "added": "+",
}
_VERBS: dict[Action, str] = {"left": "left in the cluster", "skipped": "not applied"}
_ALWAYS_COUNTED: tuple[Action, ...] = ("deleted", "changed", "added")
_SELDOM_COUNTED: tuple[Action, ...] = ("moved", "left", "skipped")
_MOST_NAMES = 5
_MOST_MEMBERS = 20
_MOST_REASONS = 3
_MOST_ADDED_LINES = 60
_WIDEST_LINE = 200
_PLAIN_WORDS = re.compile(r"(?!.*(//|www\.))[A-Za-z0-9 ,.;:/'=()-]*")


def verb(action: Action) -> str:
    return _VERBS.get(action, action)


def totals(changes: Sequence[Change]) -> str:
    counts = count_actions(changes)
    shown = [*_ALWAYS_COUNTED, *(action for action in _SELDOM_COUNTED if counts[action])]
    return ", ".join(f"{counts[action]} {verb(action)}" for action in shown)


def file_totals(report: Report) -> str:
    counts = ", ".join(f"{len(report.files_that_are(state))} {state}" for state in STATES)
    return f"{counted(len(report.files), 'changed file')}: {counts}"


def _short_digest(image: str) -> str:
    return re.sub(r"(?<=@sha256:[0-9a-f]{12})[0-9a-f]{52}$", "...", image)


class Wording:
    def __init__(self, report: Report, quote: Callable[[str], str], is_whole: bool) -> None:
        """`quote` sets off a text that comes from users. With `is_whole`, no list or line is shortened."""
        self._report = report
        self._quote = quote
        self._is_whole = is_whole
        self.by_cluster: dict[str, list[Change]] = defaultdict(list)
        for change in report.changes:
            self.by_cluster[change.cluster].append(change)

    def unchanged_clusters(self) -> str:
        """Return a sentence that counts the clusters and folders without a change, if there are any."""
        in_doubt = {each.cluster for each in self._report.not_compared if each.has_new_inputs}
        quiet = [
            name for name in self._report.clusters if name not in self.by_cluster and name not in in_doubt
        ]
        if len(self._report.clusters) == 1 or not quiet:
            return ""
        clusters = sum(self._report.clusters[name] for name in quiet)
        counts = (clusters, "cluster"), (len(quiet) - clusters, "folder")
        return f"No change in {' and '.join(counted(*each) for each in counts if each[0])}"

    def sections(self) -> dict[str, list[str]]:
        """Return the entries of the summary by their headings. A group of dangers has several lines."""
        sections = {
            "Dangers": list(self._dangers()),
            "Not compared": list(self._not_compared()),
            "Images": list(self._images()),
            "Unreviewed": list(self._files("unreviewed")),
            "Not deployed": list(self._files("not deployed")),
        }
        return {heading: lines for heading, lines in sections.items() if lines}

    def _files(self, state: State) -> Iterator[str]:
        found = defaultdict(list)
        for each in self._report.files_that_are(state):
            # "add --enable-helm" adds nothing to a reason that ends in that flag.
            has_remedy = each.remedy and not each.reason.endswith(each.remedy.removeprefix("add "))
            found[f"{each.reason}; {each.remedy}" if has_remedy else each.reason].append(each.path)
        for reason, paths in found.items():
            for start in range(0, len(paths), _MOST_NAMES):
                names = ", ".join(map(self._quote, paths[start : start + _MOST_NAMES]))
                yield f"{names}: {self._sentence(reason)}"

    def _dangers(self) -> Iterator[str]:
        yield from (
            f"{self._quote(FILE_NAME)}: {self._sentence(each)}" for each in self._report.hidden_by_settings
        )
        lone: list[Change] = []
        for group in danger_groups(self._report.changes):
            if len({each.object for each in group}) == 1:
                lone += group
            else:
                yield "\nlikewise: ".join(self._alert_lines(group))
        yield from self._alert_lines(lone)

    def _alert_lines(self, dangers: list[Change]) -> Iterator[str]:
        found = defaultdict(list)
        for change in dangers:
            for alert in change.alerts:
                found[change.action, alert].append(change)
        for (action, alert), changes in sorted(found.items(), key=lambda item: item[0][0] != "deleted"):
            names = self._names((str(change.object) for change in changes), _MOST_MEMBERS)
            yield f"{verb(action)} {names}{self._in_clusters(changes)}: {self._sentence(alert)}"

    def _not_compared(self) -> Iterator[str]:
        found: dict[tuple[bool, str, str], list[NotCompared]] = defaultdict(list)
        reasons = defaultdict(set)
        for each in self._report.not_compared:
            reasons[each.kind].add(each.reason)
        for each in self._report.not_compared:
            is_old_failure = each.has_failed and not (each.has_new_inputs or self._is_whole)
            reason = "" if is_old_failure else each.reason
            if (
                reason
                and not (each.has_new_inputs or self._is_whole)
                and len(reasons[each.kind]) > _MOST_REASONS
            ):
                reason = "-v gives the reasons"
            found[not each.has_new_inputs, each.kind, reason].append(each)
        for (is_only_counted, kind, reason), units in sorted(found.items()):
            names = {each.unit or each.cluster for each in units}
            if is_only_counted and not self._is_whole:
                named = {each.unit or each.cluster for each in found.get((False, kind, reason), ())}
                if others := names - named:
                    count = counted(len(others), f"other {kind}" if named else kind)
                    yield (
                        f"{count} not expanded: {self._sentence(reason)}"
                        if reason
                        else f"{count} failed before too (-v names each)"
                    )
            else:
                place = self._in_clusters(each for each in units if each.unit)
                yield f"{self._names(names)}{place}: {self._sentence(reason)}"

    def _images(self) -> Iterator[str]:
        found: dict[ImageChange, list[Change]] = defaultdict(list)
        for change in self._report.changes:
            for image in change.images:
                found[image].append(change)
        for (old, new), changes in sorted(found.items(), key=lambda item: (not item[0].old, item[0].new)):
            if not self._is_whole and _short_digest(old) != _short_digest(new):
                old, new = _short_digest(old), _short_digest(new)
            shown = f"{self._quote(old)} -> {self._quote(new)}" if old else f"new: {self._quote(new)}"
            users = self._names((str(change.object) for change in changes), 2)
            caveat = "; perhaps not yet applied" * any(change.has_caveat for change in changes)
            yield f"{shown} ({users}{self._in_clusters(changes)}{caveat})"

    def owner(self, group: Group) -> str:
        """Return what applies a group's objects, and where. It is empty for a lone kustomization."""
        units = {member.unit for member in group.members} - {""}
        if not units:
            return self._in_clusters(group.members).removeprefix(" in ")
        return self._names(units, 2) + self._in_clusters(group.members)

    def title(self, group: Group) -> str:
        objects = group.objects
        subject = self._quote(str(objects[0])) if len(objects) == 1 else f"{len(objects)} objects"
        title = f"{verb(group.action)}{':' * (group.action in _VERBS)} {subject}"
        if group.is_version_labels:
            return f"{title}: {self._version_labels(group)}"
        if group.replacement:
            title += ": {} becomes {}".format(*map(self._quote, group.replacement))
        notes = self._shared(group, lambda member: member.notes)
        return f"{title} ({'; '.join(notes)})" if notes else title

    def alerts(self, group: Group) -> list[str]:
        return [] if group.is_version_labels else self._shared(group, lambda member: member.alerts)

    def _shared(self, group: Group, texts_of: Callable[[Change], Sequence[str]]) -> list[str]:
        """Return the members' notes or alerts, each once, with whom it is about if that is not all."""
        holders = defaultdict(list)
        for member in group.members:
            for text in texts_of(member):
                holders[text].append(member)
        lines = []
        for text, members in holders.items():
            names = {str(member.object) for member in members}
            whom = f", for {self._names(names, 2)}" if len(names) < len(group.objects) else ""
            is_everywhere = {m.cluster for m in members} == {m.cluster for m in group.members}
            lines.append(self._sentence(text) + whom + ("" if is_everywhere else self._in_clusters(members)))
        return lines

    def _version_labels(self, group: Group) -> str:
        edits = [edit for member in group.members for edit in member.edits]
        labels = {f"{edit.removed[0].strip()} -> {edit.added[0].partition(': ')[2]}" for edit in edits}
        restarted = {
            member.object
            for member in group.members
            if any(edit.parent == "spec.template.metadata.labels" for edit in member.edits)
        }
        restarts = f"; new pods for {counted(len(restarted), 'workload')}" if restarted else ""
        return f"version labels, {self._names(labels)}{restarts}"

    def members(self, group: Group) -> list[str]:
        """Return a line for each of a group's objects, unless its title names the only one."""
        if len(group.objects) == 1 or (group.is_version_labels and not self._is_whole):
            return []
        by_object = defaultdict(list)
        for member in group.members:
            by_object[member.object].append(member)
        cluster_count = len({member.cluster for member in group.members})
        lines = []
        for identity, members in sorted(by_object.items()):
            line = self._quote(str(identity))
            if len({member.cluster for member in members}) < cluster_count:
                line += self._in_clusters(members)
            if group.replacement:
                line += f": {self._names((edit.field for each in members for edit in each.edits), 2)}"
            lines.append(line)
        return self._at_most(lines, _MOST_MEMBERS, "object")

    def diff_lines(self, group: Group) -> list[str]:
        """Return the lines of a unified diff. The first member's stand for those of all."""
        edits = group.members[0].edits
        if group.is_version_labels or (group.action == "deleted" and not self._is_whole):
            return []
        if group.action not in ("changed", "skipped"):
            lines = [line for edit in edits for line in self._edit_lines(edit)]
            return self._at_most(lines, _MOST_ADDED_LINES, "line")
        lines, last = [], None
        for edit in edits[:1] if group.replacement else edits:
            if not (last and last.parent == edit.parent and last.end == edit.start):
                lines.append(f"@@ {edit.parent}".rstrip())
            lines += self._edit_lines(edit)
            last = edit
        return lines

    def _edit_lines(self, edit: Edit) -> Iterator[str]:
        # Two long lines are shown from where they begin to differ.
        is_pair = len(edit.removed) == len(edit.added) == 1
        agreeing = agreeing_length(edit.removed[0], edit.added[0]) if is_pair else 0
        yield from (f" {self._clipped(line)}" for line in edit.before)
        yield from (f"-{self._clipped(line, agreeing)}" for line in edit.removed)
        yield from (f"+{self._clipped(line, agreeing)}" for line in edit.added)
        yield from (f" {self._clipped(line)}" for line in edit.after)

    def _clipped(self, line: str, interesting: int = 0) -> str:
        if self._is_whole:
            return line
        if interesting > _WIDEST_LINE - 40:
            line = f"{line[:40]} [...] {line[interesting - 40 :]}"
        if len(line) > _WIDEST_LINE + 40:
            return f"{line[:_WIDEST_LINE]} [... {len(line) - _WIDEST_LINE:,} more characters]"
        return line

    def _at_most(self, lines: list[str], most: int, noun: str) -> list[str]:
        if self._is_whole or len(lines) <= most + 1:
            return lines
        return [*lines[:most], f"... {counted(len(lines) - most, f'more {noun}')} (--verbose shows all)"]

    def _sentence(self, text: str) -> str:
        """Return our own words as they are, but set them off if they hold what could be markup or a link."""
        return text if _PLAIN_WORDS.fullmatch(text) else self._quote(text)

    def _names(self, names: Iterable[str], most: int = _MOST_NAMES) -> str:
        ordered = sorted(set(names))
        shown = ordered if self._is_whole or len(ordered) <= most + 1 else ordered[:most]
        rest = f" and {len(ordered) - len(shown)} more" if len(shown) < len(ordered) else ""
        return ", ".join(map(self._quote, shown)) + rest

    def _in_clusters(self, found: Iterable[Change | NotCompared]) -> str:
        names = {each.cluster for each in found}
        if len(self._report.clusters) == 1 or not names:
            return ""
        if len(names) > 2 and names == self.by_cluster.keys():
            return f" in all {len(names)} that change"
        return f" in {self._names(names, _MOST_MEMBERS)}"
