"""`krm explain`: where a field began, and each step that changed it."""

from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.repository import Repository
from krm.model.resources.fieldpath import MISSING
from krm.review.explain.field_names import find_field
from krm.review.explain.history import Edit, Field, Spot
from krm.review.explain.origins import Tracer
from krm.review.explain.provenance import VALUE_KINDS, NamedValue, Provenance, Trace
from krm.review.explain.recording import Recorder
from krm.review.explain.resource_names import has_kind
from krm.review.explain.searching import Match, find_matches
from krm.review.explain.value_places import Write


class Explanation:
    """The history of one field of one resource, or of the whole resource."""

    def __init__(self, match: Match, field_name: str, tracer: Tracer) -> None:
        self.match = match
        self.field_name = field_name
        self.moments = tracer.recorder.history_of(match.resource)
        self._tracer = tracer
        self._provenance = Provenance(tracer, match.cluster.units)
        self._template = self._provenance.template_of(match.resource, match.unit)
        root = Field()
        before: Any = MISSING
        for number, moment in enumerate(self.moments):
            root.record(Edit(number, Spot(), before, moment.body, with_parent=False), moment.merge_rules)
            before = moment.body
        self._field = find_field(root, field_name)

    @property
    def final_value(self) -> Any:
        """The field's value in the output, or MISSING."""
        return MISSING if self._field.edits[-1].new is MISSING else self._field.value

    def edits(self) -> list[Edit]:
        """Return the edits to show, oldest first. For a template they include what the user's values set."""
        edits = list(self._field.all_edits())
        if self._template and not self.field_name:
            filled = (edit for edit in self._field.first_scalars() if edit.moment == 0)
            edits += (edit for edit in filled if self._template.is_given(edit.spot.path, edit.new))
        return sorted(edits, key=lambda edit: edit.moment)

    def cause_of(self, edit: Edit) -> tuple[Place, str]:
        """Return the line that caused an edit, and the name of what was done there."""
        step = self.moments[edit.moment].step
        if step and not (self._template and edit.moment == 0):
            return self._provenance.follow(step.at, self.match.unit).at, step.function.name
        return self._beginning(edit).at, "template" if self._template else "read"

    def values_of(self, edit: Edit) -> list[NamedValue]:
        """Return where the new value of an edit is written, and which values of templates went into it."""
        step, body, _ = self.moments[edit.moment]
        if step is None or (self._template and edit.moment == 0):
            return self._beginning(edit).values
        at = self._tracer.value_places.find(
            step, self.match.resource, Write(body, edit.spot.path, edit.old, edit.new)
        )
        trace = self._provenance.follow(at or step.at, self.match.unit)
        return [NamedValue((), trace.at), *trace.values]

    def _beginning(self, edit: Edit) -> Trace:
        return self._provenance.beginning(self.match.resource, edit.spot.path, edit.new, self.match.unit)


def explain(repository: Repository, path: str, wanted: str, field: str) -> list[Explanation]:
    """Return an explanation for each cluster or kustomization at `path` that has the resource.

    `wanted` is KIND/NAME or KIND/NAMESPACE/NAME. Raises `NotFoundError` if none has it.
    """
    recorder = Recorder(
        lambda each: has_kind(each, wanted) or each.kind in VALUE_KINDS or bool(unit_kind(each))
    )
    matches = find_matches(repository, path, wanted, recorder)
    # One whose kind a patch has changed was not followed from its beginning.
    if any(match.resource.original.kind != match.resource.kind for match in matches):
        recorder = Recorder(lambda each: True)
        matches = find_matches(repository, path, wanted, recorder)
    tracer, explanations, errors = Tracer(recorder), [], []
    for match in matches:
        try:
            explanations.append(Explanation(match, field, tracer))
        except InputError as error:  # the field may exist in only some clusters
            errors.append(error)
    if not explanations:
        raise errors[0]
    return explanations
