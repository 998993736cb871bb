"""Compare `krm render` with `kpt fn render`: the files that each leaves, and the time that each takes.

kpt runs krm's own functions: as programs (`exec`) or, with --images, in the containers of `make images`.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from measuring import KRM, Command, compile_sources, in_turn, row, table

from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.catalog import image_name

STEP = re.compile(r"^([ -]*)image: *(?:\S*/)?([\w-]+)\S*$", re.MULTILINE)
KPT = ["kpt", "fn", "render", "--allow-exec", "--image-pull-policy=never"]
Replacement = Callable[[str], str]

KPTFILE = """\
apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: fleet
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
  - image: apply-setters:v0.2
    configMap: {tag: "2.0", replicas: "3"}
  - image: set-namespace:v0.4
    configMap: {namespace: prod}
  - image: set-labels:v0.2
    configMap: {team: shop}
"""
APP = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  namespace: example
spec:
  replicas: 1 # kpt-set: ${replicas}
  selector:
    matchLabels:
      app: NAME
  template:
    metadata:
      labels:
        app: NAME
    spec:
      containers:
      - name: app
        image: registry.example/NAME:1.0 # kpt-set: registry.example/NAME:${tag}
        ports:
        - containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: NAME
  namespace: example
spec:
  selector:
    app: NAME
  ports:
  - port: 80
    targetPort: 8080
"""


def write_large_package(folder: Path, objects: int) -> Path:
    folder.mkdir()
    (folder / "Kptfile").write_text(KPTFILE)
    for number in range(objects // 2):
        (folder / f"app-{number}.yaml").write_text(APP.replace("NAME", f"app-{number}"))
    return folder


def find_packages(tops: Sequence[Path]) -> list[Path]:
    """Return every folder whose Kptfile has a step. A subpackage counts by itself too."""
    return sorted(
        each.parent for top in tops for each in top.rglob("Kptfile") if STEP.search(each.read_text())
    )


def copy_of(package: Path, target: Path, step: Replacement | None = None) -> Path:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(package, target)
    for path in (target, *target.rglob("*")):
        path.chmod(0o755)
    for kptfile in target.rglob("Kptfile") if step else ():
        kptfile.write_text(STEP.sub(lambda found: found[1] + step(found[2]), kptfile.read_text()))
    return target


def as_program(name: str) -> str:
    return f"exec: {KRM}-fn {name}"


def objects_in(package: Path) -> dict[str, list[object]]:
    """Return the documents of each file. A Kptfile's pipeline is left out, since kpt gets another."""
    files = (
        path for path in package.rglob("*") if path.name == "Kptfile" or path.suffix in (".yaml", ".yml")
    )
    found = {}
    for path in files:
        documents = [to_json_data(each) for each, _ in read_documents(Source(str(path), path.read_bytes()))]
        if path.name == "Kptfile":
            documents[0] |= {"pipeline": None, "status": None}
        found[str(path.relative_to(package))] = documents
    return found


def succeeds(command: Command) -> bool:
    return not subprocess.run(command, capture_output=True, check=False).returncode


def compare(packages: Sequence[Path], scratch: Path) -> None:
    verdicts = []
    for package in packages:
        ours, theirs = copy_of(package, scratch / "krm"), copy_of(package, scratch / "kpt", as_program)
        if not succeeds([KRM, "render", ours]):
            verdict = "not rendered"
        elif not succeeds([*KPT, theirs]):
            verdict = "refused by kpt"
        elif objects_in(ours) != objects_in(theirs):
            verdict = "different"
        else:
            verdict = (
                "the same" if succeeds([KRM, "render", "--check", ours]) else "changed by a second render"
            )
        verdicts.append(verdict)
        if verdict != "the same":
            print(f"{verdict}: {package}", flush=True)
    print(f"{verdicts.count('the same')} of {len(verdicts)} packages give kpt's files and objects")


def time_packages(title: str, packages: Sequence[Path], scratch: Path, options: argparse.Namespace) -> None:
    """Print the medians over the packages. Every run starts from a fresh copy, and renders it in place."""
    tools: dict[str, tuple[Command, Replacement | None]] = {"krm render": ([KRM, "render"], None)}
    tools["kpt with exec"] = KPT, as_program
    if options.images:
        tools["kpt with containers"] = KPT, lambda name: f"image: {image_name(name, options.images)}"
    runs = []
    for package in packages:
        if not succeeds([KRM, "render", "-o", "unwrap", package]):
            continue
        for _ in range(options.rounds):
            copies = [copy_of(package, scratch / str(n), step) for n, (_, step) in enumerate(tools.values())]
            commands = [[*command, copy] for (command, _), copy in zip(tools.values(), copies, strict=True)]
            runs.append(in_turn(commands, 1))
    table(
        title.format(len(runs) // options.rounds),
        "Time",
        "CPU time",
        "Times krm's time",
        "Times its CPU time",
    )
    for column, name in enumerate(tools):
        fields = "seconds", "cpu_seconds"
        times = [statistics.median(getattr(run[column], field) for run in runs) for field in fields]
        ratios = [statistics.median(getattr(r[column], f) / getattr(r[0], f) for r in runs) for f in fields]
        row(name, *(f"{1000 * each:.0f} ms" for each in times), *(f"{each:.1f}" for each in ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help="where to look for packages")
    parser.add_argument("--compare", action="store_true", help="compare the results, and time nothing")
    parser.add_argument("--images", metavar="PREFIX", help="also time kpt with the images of this prefix")
    parser.add_argument("--objects", type=int, default=2000, help="the size of a generated package, or 0")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth package")
    options = parser.parse_args()
    # kpt would add an annotation that counts its users.
    os.environ.update(KPT_DISABLE_ATTRIBUTION="true", KRM_DISABLE_ATTRIBUTION="true")
    compile_sources()
    packages = find_packages(options.folders)[:: options.every]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if options.compare:
            compare(packages, scratch)
            return
        if packages:
            time_packages("Median of {} packages", packages, scratch, options)
        if options.objects:
            large = write_large_package(scratch / "large", options.objects)
            time_packages(f"{options.objects:,} objects", [large], scratch, options)


if __name__ == "__main__":
    main()
