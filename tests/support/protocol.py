"""Talk to a function as a host does."""

import os
import subprocess
import sys
import textwrap
from typing import NamedTuple

import krm_functions
from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_documents
from krm.sdk.runner.configuring import Arguments
from krm.sdk.runner.serving import answer


class Reply(NamedTuple):
    text: str
    stderr: str
    status: int

    @property
    def items(self):
        found = documents(self.text)
        return found[0]["items"] if found[0]["kind"] == "ResourceList" else found

    @property
    def results(self):
        return documents(self.text)[0].get("results", [])

    @property
    def codes(self):
        return [result["tags"]["code"] for result in self.results]

    def item(self, kind):
        [found] = [item for item in self.items if item.get("kind") == kind]
        return found


def documents(text):
    return [to_json_data(document) for document, _ in read_documents(Source("output", text.encode()))]


def resource_list(manifests, config=None):
    """Manifests wrapped in a ResourceList, comments and all."""
    items = "".join(f"-{textwrap.indent(each, '  ')[1:]}" for each in manifests.split("---\n") if each)
    text = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:" + (
        f"\n{items}" if items else " []\n"
    )
    return text + (f"functionConfig:\n{textwrap.indent(config, '  ')}" if config else "")


def call(function, text, *pairs, config_path=None):
    """Run a function, or the registered one of this name, in this process."""

    def choose(kind, at):
        return krm_functions.for_name_and_kind(function, kind) if isinstance(function, str) else function

    outcome = answer(Source("<stdin>", text.encode()), choose, Arguments(config_path, pairs))
    return Reply(outcome.stdout, "\n".join(outcome.messages), outcome.status)


def execute(*command, stdin="", cwd=None):
    """Run a program, with this environment's `python3` and `krm-fn` first on PATH."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        command,
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        capture_output=True,
        cwd=cwd,
        env=os.environ | {"PATH": path},
        check=False,
    )
    return Reply(done.stdout.decode(), done.stderr.decode(), done.returncode)
