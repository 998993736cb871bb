"""Run a `krm` command line in the test's own process."""

from krm.cli import root
from krm.model.standard_streams import run_guarded


def run_command(arguments):
    """Return the exit status. As under `main`, an InputError is printed."""
    return run_guarded(lambda: root.run_command(arguments))
