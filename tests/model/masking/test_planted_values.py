"""A planted credential shows in no report. KRM_PLANTED=215 tries 1,500 trees."""

import os
from itertools import product

import pytest

from tests.model.masking.planted_places import in_a_workload, in_chart_values
from tests.model.masking.planted_templates import through_argo_cd, through_helm_release, through_resource_set
from tests.model.masking.planted_trees import Tree, encoded, through_flux, through_kustomize
from tests.model.masking.running import run_in_process, shows
from tests.support.peers import require

SEEDS = range(int(os.environ.get("KRM_PLANTED", "15")))
WAYS = [through_kustomize, through_flux, through_helm_release, through_resource_set, through_argo_cd]
WAYS += [in_a_workload, in_chart_values]
# A user called app, a value cut short by a comment, a password in braces, a patch that does not parse.
RARE = [
    (through_kustomize, 37),
    (through_flux, 283),
    (through_helm_release, 111),
    (through_helm_release, 146),
]


def write(tree, root):
    for name, text in tree.files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def reports(tree, root):
    """Yield each command with all that it prints, but for the resources of a build."""
    path, flags, new = tree.path, tree.flags, root / "new"
    builds = [["build", "app", "-v", "--validate"], [*tree.build, path, "-r", "-v", *flags]]
    for command in builds:
        yield command, run_in_process(command, new).stderr
    commands = [
        ["list", *flags, "--format", tree.pick("text", "json")],
        ["plan", "app"],
        ["flux", "validate", "clusters/p/sync.yaml"],
        ["check", "-v", *flags, "--format", tree.pick("text", "json", "sarif", "github")],
        *(["explain", path, name, *flags] for name in tree.names),
    ]
    for command in commands:
        yield command, "".join(run_in_process(command, new)[1:])
    (root / "empty").mkdir()
    (root / "empty/kustomization.yaml").write_text("resources: [c.yaml]")
    (root / "empty/c.yaml").write_text("{apiVersion: v1, kind: Namespace, metadata: {name: other}}")
    for sides in [(f"old/{path}", f"new/{path}"), (f"new/{path}", "empty"), ("empty", f"new/{path}")]:
        command = ["diff", *sides, "-v", *flags, "--format", tree.pick("text", "markdown", "json")]
        yield command, "".join(run_in_process(command, root)[1:])


@pytest.mark.parametrize(("way", "seed"), [*product(WAYS, SEEDS), *RARE])
def test_no_report_shows_it(tmp_path, way, seed):
    tree = Tree(seed, way)
    if tree.flags:
        require("helm")
    write(tree, tmp_path)
    for command, printed in reports(tree, tmp_path):
        assert not shows(printed, tree.marker), f"krm {' '.join(command)}\n{printed}"


@pytest.mark.parametrize("way", WAYS)
def test_the_search_finds_what_a_build_prints(tmp_path, way):
    """Otherwise the trees would prove nothing."""
    found = 0
    for seed in range(10):
        write(tree := Tree(seed, way), root := tmp_path / str(seed))
        if tree.flags:
            require("helm")
        command = ["build", "app"] if tree.path == "app" else [*tree.build, tree.path, "-r", *tree.flags]
        found += shows(run_in_process(command, root / "new").stdout, tree.marker)
    assert found >= 3
    assert shows(encoded("x" + encoded("ab" + "marker")), "marker")
