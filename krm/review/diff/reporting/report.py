"""What `krm diff` found. It holds text alone, already masked and safe to print."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from krm.base.errors import Severity
from krm.base.source import Position
from krm.model.cluster.keys import Key
from krm.model.items.findings import Finding
from krm.review.diff.edits import Edit

# "left": no longer rendered, but the controller leaves it in the cluster. "moved": only its owner is new.
# "skipped": new or changed in git, but the controller does not apply that.
Action = Literal["deleted", "left", "skipped", "changed", "moved", "added"]
ACTIONS: tuple[Action, ...] = ("deleted", "left", "skipped", "changed", "moved", "added")


class Identity(NamedTuple):
    """What makes two manifests the same object in a cluster. The version is not part of it."""

    kind: str
    namespace: str
    name: str
    group: str

    @property
    def key(self) -> Key:
        return Key(self.kind, self.namespace, self.name)

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


class ImageChange(NamedTuple):
    old: str
    """Empty if the object had no image in its place."""
    new: str


class Change(NamedTuple):
    """What happens to one object in one cluster."""

    action: Action
    object: Identity
    edits: tuple[Edit, ...] = ()
    """For an object that is added or deleted, one edit with all its lines."""
    alerts: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    images: tuple[ImageChange, ...] = ()
    cluster: str = ""
    """The name of the cluster, or of a kustomization that belongs to none."""
    unit: str = ""
    """What applies the object, such as `Kustomization flux-system/apps`. Empty for a plain kustomization."""
    position: Position | None = None
    """For a removal or a danger: where the object is written, or was."""
    is_deployed: bool = True
    """False in a folder that is known to reach no cluster."""
    has_caveat: bool = False
    """Whether a note says that the change waits, or may reach the cluster only in part."""
    goes_with: tuple[Identity, ...] = ()
    """For a removal: the declarations of the units above it, and a container that takes it along."""
    provides: tuple[str, ...] = ()
    """For a removal: the `cause` of each finding that would miss the object. Never shown, so not masked."""
    is_selectable: bool = False
    """For a removal: whether a selector may have picked the object or its pods."""
    changes_cluster: bool = False
    """Whether the object declares a unit that now applies to another cluster."""
    caused_by: Severity | None = None
    """In a review: the severity of a finding that causes the change, or keeps it from being applied."""
    topic: int = 0
    """A number that the dangers with one cause share."""

    def without_dangers(self, reason: str) -> "Change":
        """Return the change with its alerts as notes, each with the reason why it is no danger."""
        notes = (f"not counted as a danger, since {reason}: {alert}" for alert in self.alerts)
        return self._replace(alerts=(), notes=(*self.notes, *notes))


class NotCompared(NamedTuple):
    """A unit whose objects are unknown on one side or both."""

    cluster: str
    unit: str
    kind: str
    reason: str
    has_new_inputs: bool
    has_failed: bool
    """Whether a side has an error, as opposed to being out of sight."""
    remedy: str = ""
    files: frozenset[str] = frozenset()
    """The changed files that it reads or may read."""
    suspects: frozenset[str] = frozenset()
    """Those that it may lead to, if nothing else does."""
    is_added: bool = False
    """The old side has no such unit, so it deletes nothing."""
    is_speculative: bool = False
    """It is not known to be deployed, and leaves no file unreviewed."""

    @property
    def is_in_doubt(self) -> bool:
        """Whether the change may do something to a cluster through it that the report does not show."""
        return self.has_new_inputs and not self.is_speculative


State = Literal["reviewed", "unreviewed", "not deployed", "no manifest"]
STATES: tuple[State, ...] = ("reviewed", "unreviewed", "not deployed", "no manifest")


class AccountedFile(NamedTuple):
    """What became of one changed file."""

    path: str
    state: State
    reason: str = ""
    remedy: str = ""
    may_delete: bool = True
    """For an unreviewed file: whether a deletion cannot be ruled out."""


class Report(NamedTuple):
    clusters: dict[str, bool]
    """All that was looked at, changed or not, and whether each is a cluster or only a folder."""
    changes: list[Change]
    not_compared: list[NotCompared]
    findings: list[Finding]
    """The errors and warnings that the old side did not have."""
    files: Sequence[AccountedFile] = ()
    hidden_by_settings: Sequence[str] = ()
    """What a change to `.krm.yaml` takes out of sight. Each is a danger."""
    older: int = 0
    """In a review: how many errors and warnings the old side had too, in what the change reaches."""

    def files_that_are(self, state: State) -> list[AccountedFile]:
        return [each for each in self.files if each.state == state]

    @property
    def is_incomplete(self) -> bool:
        return bool(self.files_that_are("unreviewed")) or any(each.is_in_doubt for each in self.not_compared)

    @property
    def may_hide_a_deletion(self) -> bool:
        in_doubt = (each for each in self.not_compared if each.is_in_doubt and not each.is_added)
        return any(in_doubt) or any(each.may_delete for each in self.files_that_are("unreviewed"))


def danger_groups(changes: Iterable[Change]) -> list[list[Change]]:
    """Return the dangerous changes by their cause. In each group, what takes the others along comes first."""
    groups: dict[int, list[Change]] = {}
    dangers = (each for each in changes if each.alerts)
    for each in sorted(dangers, key=lambda each: (len(each.goes_with), bool(each.object.namespace))):
        groups.setdefault(each.topic, []).append(each)
    return [groups[topic] for topic in sorted(groups)]


def count_actions(changes: Iterable[Change]) -> dict[Action, int]:
    counts = Counter(change.action for change in changes)
    return {action: counts[action] for action in ACTIONS}
