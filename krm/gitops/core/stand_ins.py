"""Warn when a build, whose output may be applied, holds a stand-in in place of a value."""

from krm.base.source import Place
from krm.gitops.core.units import Unit
from krm.model.items.results import Result

GIVE_A_COPY = "give a plain copy of the object with --vars-from FILE"


def note_stand_in(unit: Unit, what: str, at: Place, help: str = "") -> None:
    """Add the warning to the unit's results, unless this is a review, which may use stand-ins."""
    unit.has_stand_ins = True
    if not unit.renderer.context.options.keeps_unknown:
        unit.results.append(stand_in_warning(unit, what, at, help))


def stand_in_warning(unit: Unit, what: str, at: Place, help: str = "") -> Result:
    return Result("warning", "stand-in-printed", f"{unit} is printed with {what}", at, help)
