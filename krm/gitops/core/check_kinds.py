"""The checks across objects that a walk can be asked for."""

from typing import Literal, get_args

Check = Literal["references", "ownership", "admission", "validators"]
"""`admission` includes the team's `policies:`, and `validators` are the team's functions."""

IN_REVIEW: tuple[Check, ...] = get_args(Check)
IN_A_BUILD: tuple[Check, ...] = ("references", "ownership")
"""The errors of the others must not stop a build."""
