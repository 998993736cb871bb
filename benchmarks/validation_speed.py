"""Time `krm build --validate` beside the plain build, on a generated fleet."""

import argparse
import tempfile
from pathlib import Path

from fleet import write_fleet
from measuring import KRM, compile_sources, in_turn, row, table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--apps", type=int, default=1000)
    options = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as folder:
        write_fleet(Path(folder), options.apps)
        commands = [KRM, "build", folder], [KRM, "build", "--validate", folder]
        plain, validated = in_turn(commands, options.rounds)
    if plain.digest != validated.digest:
        raise SystemExit("the two builds print different bytes")
    table(f"{options.apps:,} apps", "`krm build`", "`krm build --validate`", "Ratio")
    for name, before, after in (
        ("Time", plain.seconds, validated.seconds),
        ("CPU time", plain.cpu_seconds, validated.cpu_seconds),
    ):
        row(name, f"{before:.3g} s", f"{after:.3g} s", f"{after / before:.2f}x")


if __name__ == "__main__":
    main()
