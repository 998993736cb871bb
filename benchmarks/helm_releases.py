"""Time `krm flux build --enable-helm` on many releases of ingress-nginx, beside `xargs -P helm template`.

Needs helm, and `../shared/charts`. The chart lies in the repository, and each release has its own values.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from measuring import KRM, ROOT, compile_sources, in_turn, row, run_once, table
from repositories import SOURCE, UNIT

RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {name}, namespace: {name}}}
spec:
  interval: 1h
  chart:
    spec:
      chart: charts/ingress-nginx
      sourceRef: {{kind: GitRepository, name: flux-system, namespace: flux-system}}
  values: {values}
"""


def write_repository(root: Path, count: int) -> None:
    """Commit the repository, then change the values of one release."""
    shutil.copytree(
        ROOT.parent / "shared/charts/ingress-nginx",
        root / "charts/ingress-nginx",
        copy_function=shutil.copyfile,
    )
    sync = UNIT.format(name="flux-system", path="cluster")
    files = {"cluster/flux-system/gotk-sync.yaml": f"{SOURCE}---\n{sync}"}
    names = [f"edge-{number}" for number in range(count)]
    for name in names:
        values = f"{{controller: {{replicaCount: 2, ingressClassResource: {{name: {name}}}}}}}"
        files[f"cluster/{name}.yaml"] = RELEASE.format(name=name, values=values)
        files[f"values/{name}.txt"] = values
    for name, text in (files | {"names": "\n".join(names)}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)
    changed = root / "cluster/edge-0.yaml"
    changed.write_text(changed.read_text().replace("replicaCount: 2", "replicaCount: 3"))


def measure(folder: Path, count: int, rounds: int) -> None:
    root, cores = folder / "repository", os.cpu_count()
    write_repository(root, count)
    os.chdir(root)
    os.environ["XDG_CACHE_HOME"] = str(folder / "warm")
    krm = shlex.quote(str(KRM))
    build = f"{krm} flux build cluster --enable-helm"
    diff = f"{krm} diff --base HEAD --enable-helm"
    empty_cache = f"XDG_CACHE_HOME=$(mktemp -d -p {shlex.quote(str(folder))})"
    template = "helm template {} charts/ingress-nginx --namespace {} --values values/{}.txt"
    commands = {
        f"`xargs -P {cores} helm template`": f"xargs -P {cores} -I {{}} {template} < names",
        "`krm flux build`, cold": f"{empty_cache} {build}",
        "`krm flux build`, warm": build,
        "`krm diff --base` of one release, cold": f"{empty_cache} {diff}; test $? = 1",
    }
    run_once(["sh", "-c", build], None)
    measures = in_turn([["sh", "-c", each] for each in commands.values()], rounds)
    assert measures[1].digest == measures[2].digest, "a warm run prints other bytes"
    table(f"{count} releases", "Time", "CPU time", "Time against helm")
    for name, each in zip(commands, measures, strict=True):
        row(
            name,
            f"{each.seconds:.3g} s",
            f"{each.cpu_seconds:.3g} s",
            f"{each.seconds / measures[0].seconds:.2f}x",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), options.releases, options.rounds)


if __name__ == "__main__":
    main()
