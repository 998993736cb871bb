"""The codes that docs/diagnostics/functions.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "config-invalid",
        "error",
        "The file given with `--config` is empty, holds several documents, or holds something other "
        "than an object.",
    ),
    Code("config-kind", "error", "The function does not take a config of this kind, or no function does."),
    Code("function-crashed", "error", "The function raised an unexpected exception, which is a bug in it."),
    Code("function-result", "warning", "A result of a third-party function that has no code of its own."),
    Code("input-empty", "error", "Nothing but comments came in on stdin."),
    Code(
        "input-failed",
        "error",
        "The incoming ResourceList has an error among its results, so an earlier stage of the pipe "
        "failed and passed its items on unchanged.",
    ),
    Code("output-empty", "error", "The function removed every one of the plain manifests that it was given."),
    Code(
        "resource-list-invalid",
        "error",
        "The text is not one ResourceList, its `items` is not a list, or its `functionConfig` is not a map.",
    ),
    Code(
        "generator-selected",
        "warning",
        "A generator ran under kpt with `selectors` or `exclude` and saw no earlier output of its own.",
    ),
)
