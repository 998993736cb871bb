"""What `krm diff` found. It holds text alone, already masked and safe to print."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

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


class NotCompared(NamedTuple):
    """A unit whose objects are unknown on one side or both."""

    cluster: str
    unit: str
    kind: str
    reason: str
    has_new_inputs: bool
    has_failed: bool
    """Whether a side has an error, as opposed to being out of sight."""

    @property
    def is_notable(self) -> bool:
        """Whether a reviewer needs its name. The others are only counted."""
        return self.has_new_inputs or self.has_failed


class Report(NamedTuple):
    clusters: dict[str, bool]
    """All that was looked at, changed or not, and whether each is a cluster or only a folder."""
    changes: list[Change]
    not_compared: list[NotCompared]
    findings: list[Finding]
    """The errors and warnings that the old side did not have."""


def count_actions(changes: Iterable[Change]) -> dict[Action, int]:
    counts = Counter(change.action for change in changes)
    return {action: counts[action] for action in ACTIONS}
