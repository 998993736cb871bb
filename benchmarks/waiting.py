"""Time what people wait for: reviews, small commands, exports and the language server.

Prints those tables of docs/performance.md. Needs git, and kustomize for the export.
"""

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

import repositories
from measuring import KRM, ROOT, compile_sources, find_kustomizations, in_turn, row, table
from workloads import fleet

sys.path.insert(0, str(ROOT))
from tests.support.editor import Editor

HELLO = ROOT / "examples/hello/overlays/prod"
ADDED_OBJECT = "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: added}\n"
ADDED_REFERENCE = """
---
apiVersion: v1
kind: Pod
metadata: {name: added}
spec: {serviceAccountName: added, containers: [{name: added, image: added}]}
"""
OFFLINE = "--no-remote-bases"


def beside_a_release(scratch: Path, files: dict[str, Path], unit: Path, baseline: Path, rounds: int) -> None:
    def measure(name: str, *arguments: object, cwd: Path = ROOT, old: str = "", times: int = 1) -> None:
        os.chdir(cwd)
        commands = [KRM, *arguments], [baseline, old or arguments[0], *arguments[1:]]
        ours, theirs = in_turn(commands, rounds * times, may_fail=True)
        row(name, f"{ours.seconds:.3g} s", f"{theirs.seconds:.3g} s", f"{theirs.seconds / ours.seconds:.2f}x")

    table("Work", "Time", "The baseline's", "Speed-up")
    for name, file in files.items():
        root, text = root_of(file), file.read_text()
        measure(f"`check` of {name}", "check", OFFLINE, cwd=root)
        edits = {
            "another image": text.replace("image: ", "image: x.", 1),
            "an added object": text + ADDED_OBJECT,
        }
        try:
            for edit, edited_text in edits.items():
                file.write_text(edited_text)
                measure(f"`diff` of {edit} in one app there", "diff", "--base", "HEAD", OFFLINE, cwd=root)
                measure("`review` of the same", "review", "--base", "HEAD", OFFLINE, cwd=root, old="diff")
        finally:
            file.write_text(text)
    measure("`flux build` of one app", "flux", "build", unit, cwd=root_of(unit), times=3)
    measure("`version`", "version", times=5)
    measure("`--help`", "--help", times=5)
    measure("`build` with a flag", "build", "--strict", HELLO, times=5)
    edited = shutil.copytree(HELLO, scratch / "edited")
    measure("`edit set image`", "edit", "set", "image", "hello=hello:2", cwd=edited, times=5)
    measure("`build` of 7,000 resources", *fleet(scratch / "fleet", 1000))
    measure("`diff` of a text of 20,000 lines", "diff", *long_texts(scratch))


def long_texts(scratch: Path) -> list[Path]:
    """Write two kustomizations whose one long text has few distinct lines, and differs here and there."""
    for side in range(2):
        folder = scratch / f"text{side}"
        folder.mkdir()
        lines = (f"key{n % 50}: {n % 7 if n % 40 else 8 + side}" for n in range(20_000))
        (folder / "text.txt").write_text("\n".join(lines))
        (folder / "kustomization.yaml").write_text("configMapGenerator: [{name: text, files: [text.txt]}]\n")
    return [scratch / "text0", scratch / "text1"]


def export(scratch: Path, corpus: Path, rounds: int) -> None:
    def builds(folder: Path) -> bool:
        return not subprocess.run([KRM, "build", OFFLINE, "--compat", folder], capture_output=True).returncode

    folders = list(filter(builds, find_kustomizations([corpus])))[:200]
    (scratch / "folders").write_text("\0".join(map(str, folders)))
    output = shlex.quote(str(scratch / "exported"))
    ours = ["sh", "-c", f"rm -rf {output}; xargs -0 {shlex.quote(str(KRM))} export -o {output}"]
    theirs = ["xargs", "-0", "-n1", f"-P{os.cpu_count()}", "kustomize", "build"]
    table("Folders", "`krm export`", "`xargs -P kustomize build`", "Speed-up")
    one, other = in_turn([ours, theirs], rounds, scratch / "folders", may_fail=True)
    row(len(folders), f"{one.seconds:.3g} s", f"{other.seconds:.3g} s", f"{other.seconds / one.seconds:.1f}x")


def editors(files: dict[str, Path], rounds: int, edits: int) -> None:
    """Each edit makes a mistake, or takes it out again."""
    table("Repository", "`check`", "Edit", "Its finding", "All clusters", "Memory", f"After {edits:,} more")
    for title, file in files.items():
        root, text = root_of(file), file.read_text()
        (check,) = in_turn([[KRM, "check", OFFLINE, root]], rounds, may_fail=True)
        editor, name = Editor(root, command=[KRM]), str(file.relative_to(root))
        editor.diagnostics()
        for edit, mistaken in (
            ("A misspelt field", text.replace("spec:", "sepc: {}\nspec:", 1)),
            ("An added object", f"{text}{ADDED_OBJECT}dta: {{}}\n"),
            ("An added object with a reference", f"{text}{ADDED_REFERENCE}dta: {{}}\n"),
        ):
            texts = (with_new_tag(text if number % 2 else mistaken, number) for number in count())
            timed = [time_edit(editor, name, each, is_awaited=True) for each in islice(texts, 20)]
            before = megabytes(editor.process.pid)
            for each in islice(texts, edits):  # these cancel the work on the earlier ones
                time_edit(editor, name, each, is_awaited=False)
            editor.diagnostics()
            medians = map(statistics.median, zip(*timed, strict=True))
            times = (f"{seconds:.2g} s (1/{check.seconds / seconds:.1f})" for seconds in medians)
            after = megabytes(editor.process.pid)
            row(title, f"{check.seconds:.3g} s", edit, *times, f"{before} MB", f"{after} MB")
        editor.leave()


def time_edit(editor: Editor, name: str, text: str, *, is_awaited: bool) -> tuple[float, float]:
    """Return the seconds until the file's diagnostics come, and until the server has nothing left to do."""
    editor.published.clear()
    began = time.perf_counter()
    editor.type(name, text)
    while name not in editor.published:
        editor.receive()
    own = time.perf_counter() - began
    if is_awaited:
        editor.diagnostics()
    return own, time.perf_counter() - began


def with_new_tag(text: str, number: int) -> str:
    return re.sub(r"(image: [^\s:]+:)", rf"\g<1>{number}.", text, count=1)


def root_of(file: Path) -> Path:
    return next(folder for folder in file.parents if (folder / ".git").exists())


def megabytes(process: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["release", "export", "editors"])
    parser.add_argument("--baseline", type=Path, default=KRM, metavar="KRM", help="another release's command")
    parser.add_argument("--corpus", type=Path, default=ROOT / "examples", help="kustomizations to export")
    parser.add_argument(
        "--app",
        type=Path,
        metavar="FILE",
        help="an app's file with an image, in a clone of a real repository",
    )
    parser.add_argument("--unit", type=Path, metavar="FILE", help="a real Flux Kustomization to build alone")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--edits", type=int, default=1000)
    options = parser.parse_args()
    baseline, unit = options.baseline.absolute(), options.unit and options.unit.resolve()
    compile_sources()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        files = {"one cluster with 100 apps": repositories.home(scratch / "home")}
        if app := options.app and options.app.resolve():
            files[root_of(app).name] = app
        else:
            files["14 clusters with 160 apps"] = repositories.teams(scratch / "teams")
        if "export" in options.tables:
            export(scratch, options.corpus.resolve(), options.rounds)
        if "editors" in options.tables:
            editors(files, options.rounds, options.edits)
        if "release" in options.tables:
            unit = unit or scratch / "home/apps/app-000/ks.yaml"
            beside_a_release(scratch, files, unit, baseline, options.rounds)
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
