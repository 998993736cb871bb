"""Write kpt packages, and run `krm` on them in this process."""

import io
import json
import shutil
from contextlib import chdir, redirect_stderr, redirect_stdout

from tests.support.commands import run_command
from tests.support.protocol import Reply

LOCAL = {"config.kubernetes.io/local-config": "true"}


def kptfile(*mutators, validators=(), annotations=None):
    """A Kptfile with one line for each step, from line 6 on. A step is a dict, or a script for starlark."""

    def lines(steps):
        steps = [
            {"image": "starlark", "configMap": {"source": s}} if isinstance(s, str) else s for s in steps
        ]
        return "".join(f"\n  - {json.dumps(step)}" for step in steps) or " []"

    metadata = json.dumps({"name": "shop", "annotations": LOCAL | (annotations or {})})
    head = f"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {metadata}\n"
    return f"{head}pipeline:\n  mutators:{lines(mutators)}\n  validators:{lines(validators)}\n"


def step(image, **pairs):
    return {"image": image, "configMap": pairs}


def config_map(name, data="mode: slow"):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  {data}\n"


def run(folder, *arguments):
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    with chdir(folder), redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        status = run_command(list(map(str, arguments)))
    return Reply(*(stream.buffer.getvalue().decode() for stream in streams), status)


def contents(folder):
    """Every file below a folder, by its path. A folder has the content None."""
    paths = (path for path in sorted(folder.rglob("*")) if ".expected" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None for path in paths}


def writable_copy(source, target):
    shutil.copytree(source, target)
    for path in (target, *target.rglob("*")):
        path.chmod(0o755)
    return target
