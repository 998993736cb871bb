"""Turn a function into a program that kpt, kustomize or a shell pipe can run."""

import sys
from typing import NoReturn

from krm.declaration.function import Function


def run(function: Function) -> NoReturn:
    """Run from stdin to stdout, and exit. Takes `--config FILE` or `KEY=VALUE` arguments.

    `--help` prints the docstring of the function's body.
    """
    # Imported here, so that `krm build` does not pay for them.
    import argparse
    import inspect
    import signal

    from krm.runner.configuring import Arguments
    from krm.runner.serving import serve

    parser = argparse.ArgumentParser(
        function.name,
        description=inspect.getdoc(function.body),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--config", metavar="FILE", help="use this config instead of the incoming one")
    parser.add_argument("pairs", metavar="KEY=VALUE", nargs="*", help="the fields of the config")
    options = parser.parse_args()
    arguments = Arguments(options.config, options.pairs)
    if problem := arguments.problem():
        parser.error(problem)
    for name in ("SIGINT", "SIGPIPE"):  # Ctrl-C and a closed pipe end it quietly
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    sys.exit(serve(lambda kind, at: function, arguments))
