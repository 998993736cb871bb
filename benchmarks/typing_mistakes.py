"""Time how soon an editor has the final diagnostics of random edits to the apps of a repository.

Prints that table of docs/performance.md. Nothing is written to the repository.
"""

import argparse
import re
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from random import Random

from measuring import KRM, ROOT, compile_sources, in_turn, row, table

sys.path.insert(0, str(ROOT))
from tests.support.editor import Editor

MISTAKES = (
    lambda line: re.sub(r"(\w):", r"\1x:", line, count=1),
    lambda line: re.sub(r"(\w)(\W*)$", r"\1x\2", line, count=1),
    lambda line: "",
)


class TimedEditor(Editor):
    """Notes when a diagnostic last came or went."""

    def __init__(self, root: Path) -> None:
        self.changed_at, self._shown = 0.0, defaultdict(set)
        super().__init__(root, command=[KRM])

    def receive(self) -> dict:
        message = super().receive()
        if message.get("method") == "textDocument/publishDiagnostics":
            uri, found = message["params"]["uri"], message["params"]["diagnostics"]
            shown = {(str(each["range"]), each["message"].partition("\n")[0]) for each in found}
            if shown != self._shown[uri]:
                self.changed_at, self._shown[uri] = time.perf_counter(), shown
        return message

    def time(self, name: str, text: str) -> tuple[float | None, float]:
        """Return the seconds until the last change of a diagnostic, if any, and until the server is idle."""
        began = time.perf_counter()
        self.type(name, text)
        self.diagnostics()
        return self.changed_at - began if self.changed_at > began else None, time.perf_counter() - began


def kind_of(file: Path) -> str:
    if file.name == "kustomization.yaml":
        return "A kustomization"
    is_unit = re.search(r"(?m)^apiVersion: kustomize\.toolkit", file.read_text())
    return "A Flux Kustomization" if is_unit else "A manifest"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a clone of a repository")
    parser.add_argument("--files", default="apps/**/*.yaml", help="a glob for the files of its apps")
    parser.add_argument("--edits", type=int, default=300, help="each is made, and then undone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=int, default=10, help="the part of the time of check that is soon")
    options = parser.parse_args()
    root, random = options.root.resolve(), Random(options.seed)
    compile_sources()
    (check,) = in_turn([[KRM, "check", "--no-remote-bases", root]], 5, may_fail=True)
    files = [each for each in sorted(root.glob(options.files)) if each.read_text().strip()]
    editor, timed = TimedEditor(root), defaultdict(list)
    editor.diagnostics()
    for file in random.choices(files, k=options.edits):
        name, text = str(file.relative_to(root)), file.read_text()
        lines = text.split("\n")
        index = random.choice([index for index, line in enumerate(lines) if line.strip()])
        lines[index] = random.choice(MISTAKES)(lines[index])
        timed[kind_of(file)] += editor.time(name, "\n".join(lines)), editor.time(name, text)
        editor.close(name)
    editor.leave()
    soon = check.seconds / options.share
    print(f"`check` takes {check.seconds:.3g} s.")
    table("Edited", "Edits", "With news", "Median", f"Within {soon:.2g} s", "Slowest", "Idle again, median")
    for kind, times in *sorted(timed.items()), ("All", [one for each in timed.values() for one in each]):
        if news := [last for last, _ in times if last]:
            median, idle = statistics.median(news), statistics.median(idle for _, idle in times)
            within = sum(each <= soon for each in news)
            row(kind, len(times), len(news), f"{median:.2g} s", within, f"{max(news):.2g} s", f"{idle:.2g} s")


if __name__ == "__main__":
    main()
