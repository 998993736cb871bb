"""Time `krm argocd build` beside a real Argo CD with an empty cache, on `shared/argocd/infra-deployments`.

Each side renders every distinct Application that builds offline. Argo CD runs already and holds the
Applications, and is asked for as many at once as there are cores. Needs the peers of tests/support/argocd.py.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from measuring import KRM, ROOT, compile_sources, row, run_once, table

sys.path.insert(0, str(ROOT))

from tests.support.api_server import HOST, running_api_server
from tests.support.argocd import ArgoCD, running_argocd
from tests.support.argocd_corpus import local_copy, offline_applications


def ask_for_all(argocd: ArgoCD, applications: list[dict]) -> float:
    """Return the seconds that Argo CD takes."""
    argocd.empty_cache()
    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(argocd.manifests, (each["metadata"]["name"] for each in applications)))
    return time.perf_counter() - start


def measure(argocd: ArgoCD, title: str, root: Path, applications: list[dict], rounds: int) -> None:
    file = root.with_suffix(".json")
    file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": applications}))
    command = [KRM, "argocd", "build", "--compat", "--no-remote-bases", "--source", root, file]
    with ExitStack() as stack:
        for application in applications:
            stack.enter_context(argocd.holding(application))
        argocd.manifests(applications[0]["metadata"]["name"])  # it clones the repository once
        runs = [(run_once(command, None).seconds, ask_for_all(argocd, applications)) for _ in range(rounds)]
    ours, theirs = map(statistics.median, zip(*runs, strict=True))
    row(title, len(applications), f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repository", type=Path, default=ROOT.parent / "shared/argocd/infra-deployments")
    options = parser.parse_args()
    compile_sources()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(running_api_server(every_feature=False))
        argocd = stack.enter_context(running_argocd(server))
        copy = local_copy(options.repository, folder, f"https://{HOST}:{server.port}")
        applications = offline_applications(copy.units())
        by_source = {
            repr(each["spec"].get("source") or each["spec"]["sources"]): each for each in applications
        }
        table("Applications", "Number", "krm", "Argo CD", "Speed-up")
        measure(argocd, "One for each source", copy.root, list(by_source.values()), options.rounds)
        measure(argocd, "All", copy.root, applications, options.rounds)


if __name__ == "__main__":
    main()
