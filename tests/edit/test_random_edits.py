"""Edit the corpus's kustomizations at random with krm and with kustomize, and compare.

Each call must succeed or fail alike and leave the same fields, and kustomize must build both results to the
same bytes. KRM_EDIT_SEQUENCES sets how many sequences run, and KRM_EDIT_SEED the number of the first.
"""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import chdir
from functools import cache
from random import Random

from krm.base.errors import InputError
from krm.kyaml.nodes import leaves
from krm.orchestrator.load.loader import kustomization_names
from tests.edit.random_edits import RandomEdits, data_of, write_extra_files
from tests.support.building import build
from tests.support.commands import run_command
from tests.support.peers import require, shared

SEQUENCES = int(os.environ.get("KRM_EDIT_SEQUENCES", "40"))
FIRST_SEED = int(os.environ.get("KRM_EDIT_SEED", "0"))
LARGEST_BUILD = 400_000  # in bytes; kustomize takes seconds over a larger one


def test_random_edits_end_as_in_kustomize(tmp_path, capsys):
    corpus = shared("corpus")
    cases = [name for name, flags in json.loads((corpus / "cases.json").read_text()).items() if not flags]
    real = [name for name in cases if name.startswith("real/")]
    # Few real ones have vars and other old fields, so kustomize's own test cases add a fifth.
    upstream = [name for name in cases if name not in real]
    counts, differences = Counter(), []
    for seed in range(FIRST_SEED, FIRST_SEED + SEQUENCES):
        random, built = Random(seed), None
        while not built or len(built) > LARGEST_BUILD:
            case = random.choice(real if seed % 5 != 4 else upstream)
            built = output_of(corpus / case)
        sequence = Sequence(corpus, case, tmp_path, counts)
        try:
            sequence.run(RandomEdits(random, built), random.randint(1, 8))
        except AssertionError as error:
            differences.append(f"seed {seed}, {case}, {sequence.calls}: {error}")
        sequence.undo()
        capsys.readouterr()
    print(dict(counts))
    assert not differences, "\n\n".join(differences)
    assert counts["built alike"] > SEQUENCES / 2 and counts["calls that both refused"] > SEQUENCES / 4


@cache
def output_of(folder):
    return build(folder, compat=True, remote_bases=False).text


class Sequence:
    def __init__(self, corpus, case, scratch, counts):
        self.counts, self.calls = counts, []
        project = "/".join(case.split("/")[:2])
        self.copies = [scratch / tool / project for tool in ("theirs", "ours")]
        self.theirs, self.ours = scratch / "theirs" / case, scratch / "ours" / case
        for copy, folder in zip(self.copies, (self.theirs, self.ours), strict=True):
            if not copy.exists():
                shutil.copytree(corpus / project, copy)
                subprocess.run(["chmod", "-R", "u+w", copy], check=True)
            if not (folder / "extra/one.yaml").exists():
                write_extra_files(folder)
        (self.name,) = kustomization_names(str(self.ours))
        self.original = (self.ours / self.name).read_bytes()

    def undo(self):
        for copy, folder in zip(self.copies, (self.theirs, self.ours), strict=True):
            (folder / self.name).write_bytes(self.original)
            if "vars" in data_of(self.original):  # other files may have changed too
                shutil.rmtree(copy)

    def run(self, edits, length):
        for _ in range(length):
            before = (self.ours / self.name).read_bytes()
            self.calls.append(call := edits.call(data_of(before)))
            want = kustomize(self.theirs, *call)
            with chdir(self.ours):
                status = run_command(call)
            after = (self.ours / self.name).read_bytes()
            assert after == before if status else not comments_of(before) - comments_of(after)
            if reason := self.listed_difference(call, before, want, status):
                self.counts[reason] += 1
                return
            assert bool(status) == bool(want.returncode), want.stderr[:300]
            self.counts["calls that both refused" if status else "calls that both made"] += 1
            assert meaning(after) == meaning((self.theirs / self.name).read_bytes())
        want, got = kustomize(self.theirs, "build"), kustomize(self.ours, "build")
        if "kustomization.yaml is empty" in want.stderr and not got.returncode:
            self.counts["listed: kustomize drops an empty list"] += 1
            return
        assert (got.returncode, got.stdout) == (want.returncode, want.stdout), want.stderr + got.stderr
        self.counts["refused to build alike" if want.returncode else "built alike"] += 1

    def listed_difference(self, call, before, want, status):
        """The row of "Differences from kustomize" in docs/edit.md that this call has met, if any."""
        if "panic:" in want.stderr:
            return "listed: kustomize crashes"
        written = (self.theirs / self.name).read_bytes()
        if want.returncode:
            return None
        if has_comment_in_string(before) and meaning(written) != meaning(
            (self.ours / self.name).read_bytes()
        ):
            return "listed: kustomize copies a # line out of a string"
        old = data_of(before)
        if (
            call[1] == "fix"
            and old.get("patchesStrategicMerge")
            and old.keys() & {"patches", "patchesJson6902"}
        ):
            return "listed: kustomize changes the order of patches"
        if call[1] == "fix" and status and self.fix_changed_build():
            return "listed: kustomize saves a fix that changes the build"
        if call[1] == "fix" and "vars" in old and "vars" not in data_of(written):
            if old.get("replacements"):
                return "listed: kustomize deletes replacements"
            if re.search(rb"""select: \{\}|- \S+\.\[?["']""", written):
                return "listed: kustomize writes a target that is wrong"
        return None

    def fix_changed_build(self):
        return kustomize(self.theirs, "build").stdout != kustomize(self.ours, "build").stdout


def kustomize(folder, *arguments):
    return subprocess.run([require("kustomize"), *arguments], cwd=folder, capture_output=True, text=True)


def comments_of(content):
    """The comment lines, less those that are part of a string."""
    lines = Counter(line.strip() for line in content.decode().splitlines())
    return Counter({line: n for line, n in (lines - lines_of_strings(content)).items() if line[:1] == "#"})


def lines_of_strings(content):
    texts = (value for _, value in leaves(data_of(content)) if type(value) is str and "\n" in value)
    return Counter(line.strip() for text in texts for line in text.splitlines())


def has_comment_in_string(content):
    return any(line.startswith("#") for line in lines_of_strings(content))


def meaning(content):
    """The fields without what kustomize respells on every edit."""
    try:
        fields = tidy(data_of(content))
    except InputError:
        return None
    for name in ("apiversion", "kind"):
        fields.pop(name, None)
    fields["resources"] = sorted([*fields.get("resources", ()), *fields.pop("bases", ())])
    fields["images"] = [*fields.get("images", ()), *fields.pop("imagetags", ())]
    for name in ("images", "replicas"):
        fields[name] = sorted(fields.get(name, ()), key=lambda entry: entry.get("name", ""))
    for entry in (*fields.get("configmapgenerator", ()), *fields.get("secretgenerator", ())):
        entry["envs"] = sorted([*entry.get("envs", ()), *filter(None, [entry.pop("env", "")])])
        entry["literals"] = sorted(entry.get("literals", ()))
        options = entry.setdefault("options", {})
        for name, value in fields.get("generatoroptions", {}).items():
            options[name] = value | options.get(name, {}) if type(value) is dict else value
    return fields


def tidy(node):
    if type(node) is list:
        return [tidy(each) for each in node]
    if type(node) is not dict:
        return node
    tidied = {key.lower(): tidy(value) for key, value in node.items()}
    return {key: value for key, value in tidied.items() if value}
