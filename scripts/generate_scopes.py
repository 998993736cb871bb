"""Write krm/model/schema/builtin_scopes.py from a real API server. Needs etcd and kube-apiserver on PATH.

Run it from the repository root:

    python -m scripts.generate_scopes
"""

import textwrap
from collections import defaultdict
from pathlib import Path

from krm.model.schema import builtin_scopes, kustomize_types
from tests.support.api_server import running_api_server

LINE_LENGTH = 110
# Removed before the release whose kinds kustomize knows, but still found in old manifests.
LONG_REMOVED = {
    ("extensions", "DaemonSet"): False,
    ("extensions", "Deployment"): False,
    ("extensions", "NetworkPolicy"): False,
    ("extensions", "PodSecurityPolicy"): True,
    ("extensions", "ReplicaSet"): False,
}


def format_table(name, kinds):
    groups = defaultdict(list)
    for group, kind in sorted(kinds):
        groups[group].append(kind)
    entries = [format_entry(group, " ".join(names)) for group, names in groups.items()]
    return f"{name} = {{\n{''.join(entries)}}}\n"


def format_entry(group, names):
    line = f'    "{group}": "{names}",'
    if len(line) <= LINE_LENGTH:
        return f"{line}\n"
    parts = textwrap.wrap(names, LINE_LENGTH - len('        ""'), drop_whitespace=False)
    return f'    "{group}": (\n' + "".join(f'        "{part}"\n' for part in parts) + "    ),\n"


def format_module(served, release):
    by_version = kustomize_types.SCOPES | served
    scopes = LONG_REMOVED | {(group, kind): scope for (group, _, kind), scope in by_version.items()}
    return (
        f'"""The kinds that Kubernetes {release} serves, and some that it used to, by group.\n\n'
        'Written by scripts/generate_scopes.py; do not edit.\n"""\n\n'
        + format_table("CLUSTER_SCOPED", [kind for kind, scope in scopes.items() if scope])
        + format_table("NAMESPACED", [kind for kind, scope in scopes.items() if not scope])
    )


def main():
    with running_api_server() as server:
        release = "{major}.{minor}".format_map(server.get("/version"))
        module = format_module(server.builtin_kinds(), release)
    Path(builtin_scopes.__file__).write_text(module)


if __name__ == "__main__":
    main()
