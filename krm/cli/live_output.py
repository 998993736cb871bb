"""Show on stderr what a build has to say while it runs. These are the callbacks of `BuildOptions`."""

import sys


def print_function_stderr(line: str) -> None:
    print(line, file=sys.stderr)


def show_progress(status: str) -> None:
    """Replace the status line, but only on a terminal."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{status}", end="", file=sys.stderr, flush=True)
