"""The codes that docs/diagnostics/runtimes.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "catalog-invalid",
        "error",
        "The file given with `--catalog` is not a `KRMFunctionCatalog` with a list in `spec.krmFunctions`.",
    ),
    Code(
        "engine-unavailable",
        "error",
        "A function has to run in a container, but the Python package `docker` is not installed or no "
        "engine answers.",
    ),
    Code(
        "function-disabled",
        "error",
        "A third-party function, or the network that it asks for, is not enabled.",
    ),
    Code(
        "function-failed",
        "error",
        "The function exited with a status other than 0, was killed, reported an error, or could not "
        "start in its container.",
    ),
    Code(
        "function-forbidden",
        "error",
        "A function from a remote base wants to run a local program, have a mount or read one of your "
        "environment variables.",
    ),
    Code(
        "function-missing",
        "error",
        "The function's program or image is not there, the catalog names no image for it, or its config"
        " names no program at all.",
    ),
    Code(
        "function-output",
        "error",
        "The function exited with status 0 but printed nothing, or something other than resources.",
    ),
    Code("function-timeout", "error", "The function did not finish in time and was ended."),
)
