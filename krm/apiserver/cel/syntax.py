"""Parse a CEL expression without running it.

The parser is large. It is loaded for the first expression, and only what imports this module has it in
its image.
"""

import re
from functools import cache
from typing import Any


@cache
def _environment() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_optional

    # Kubernetes and Flux allow the optional syntax: `status.?ready.orValue(false)`.
    return cel.NewEnv(extensions=[ext_optional.ExtOptional()])


def syntax_error(expression: str) -> str | None:
    """Return the first mistake and its place in the expression. Names and types are not checked."""
    try:
        _environment().compile(expression, disable_check=True)
    except RuntimeError as error:
        # The parser's own words can quote the expression.
        place = re.search(r"<input>:(\d+):(\d+)", str(error))
        return f"see line {place[1]}, column {place[2]} of the expression" if place else "it cannot be parsed"
    return None
