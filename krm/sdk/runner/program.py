"""Turn a function into a program that kpt, kustomize or a shell pipe can run."""

import sys
from typing import NoReturn

from krm.sdk.declaration.function import Function


def run(function: Function) -> NoReturn:
    """Run from stdin to stdout, and exit. Takes `--config FILE` or `KEY=VALUE` arguments.

    `--help` prints the docstring of the function's body and the fields of its config.
    """
    # Imported here, so that `krm build` does not pay for them.
    import argparse
    import os
    import signal

    from krm.model.standard_streams import run_guarded
    from krm.sdk.runner.configuring import Arguments
    from krm.sdk.runner.serving import serve

    parser = argparse.ArgumentParser(
        function.name, add_help=False, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-h", "--help", action="store_true", help="show this message")
    parser.add_argument("--config", metavar="FILE", help="use this config instead of the incoming one")
    parser.add_argument(
        "--debug", action="store_true", help="show the traceback of a crash, as KRM_DEBUG=1 does"
    )
    parser.add_argument("pairs", metavar="KEY=VALUE", nargs="*", help="the fields of the config")
    options = parser.parse_intermixed_args()
    if options.help:
        from krm.sdk.declaration.usage import format_usage

        parser.description = format_usage(function)
        parser.print_help()
        parser.exit()
    if options.debug:
        from krm.sdk.declaration.crashes import DEBUG_VARIABLE

        os.environ[DEBUG_VARIABLE] = "1"
    arguments = Arguments(options.config, options.pairs)
    if problem := arguments.problem():
        parser.error(problem)
    for name in ("SIGINT", "SIGPIPE"):  # Ctrl-C and a closed pipe end it quietly
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    sys.exit(run_guarded(lambda: serve(lambda kind, at: function, arguments)))
