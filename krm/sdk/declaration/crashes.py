"""Report an exception that a function did not mean to raise."""

import os
import traceback
from itertools import dropwhile
from types import FrameType

from krm.base.errors import InputError

DEBUG_VARIABLE = "KRM_DEBUG"
_CALLERS = ("krm", "importlib")


def crash_error(error: BaseException) -> InputError:
    """Return the error to report. The exception's text may quote a Secret, so it takes `KRM_DEBUG=1`."""
    message = f"the function crashed with {type(error).__name__}"
    return InputError("function-crashed", message, help=describe_crash(error))


def describe_crash(error: BaseException) -> str:
    """Return where the exception was raised, or its whole traceback under `KRM_DEBUG=1`."""
    if os.environ.get(DEBUG_VARIABLE, "") not in ("", "0"):
        return "".join(traceback.format_exception(error)).rstrip()
    frames = list(traceback.walk_tb(error.__traceback__))
    # Leave out how krm and Python's importer got to the function.
    own = list(dropwhile(lambda entry: _is_caller(entry[0]), frames)) or frames
    trail = "\n".join(
        f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}" for frame, line in own[-3:]
    )
    return f"this is a bug in it, at\n{trail}\nset {DEBUG_VARIABLE}=1 to see the message and the traceback"


def _is_caller(frame: FrameType) -> bool:
    """Return whether the frame is krm's or the importer's. Bytecode may name a file where it once was."""
    return str(frame.f_globals.get("__name__")).partition(".")[0] in _CALLERS
