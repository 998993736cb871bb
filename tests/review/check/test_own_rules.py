"""`policies:` and `validators:` in .krm.yaml, and `krm.api.render`, on a copy of their example."""

import shutil

import pytest

import krm.api
from tests.review.check.samples import problems, release
from tests.support.peers import ROOT

SKIPPED = "validator-skipped", "rules/owners.yaml"


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(ROOT / "examples/own-rules", tmp_path / "example")


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_policy_applies_with_no_flag_and_a_function_does_not(root):
    assert problems(root) == [SKIPPED]
    edit(root / "apps/shop.yaml", "web:1.4.2", "web:latest")
    assert problems(root) == [("admission-refused", "apps/shop.yaml"), SKIPPED]


def test_a_function_runs_under_its_flags(root, krm):
    edit(root / "apps/shop.yaml", "team:", "tier:")
    done = krm("check", "--enable-alpha-plugins", "--enable-exec", cwd=root)
    assert "apps/shop.yaml:12:3: warning[owner-missing]" in done.stdout


def test_a_build_is_not_stopped_by_a_policy(root, krm):
    edit(root / "apps/shop.yaml", "web:1.4.2", "web:latest")
    assert "web:latest" in krm("flux", "build", "clusters/prod", "-r", cwd=root).stdout


@pytest.mark.parametrize(
    ("entry", "code"), [("../outside.yaml", "path-forbidden"), ("gone.yaml", "path-missing")]
)
def test_a_policy_that_cannot_be_read_is_an_error(entry, code, root):
    edit(root / ".krm.yaml", "rules/pinned-images.yaml", entry)
    assert problems(root) == [(code, ".krm.yaml")]


def test_render_says_what_is_out_of_sight(root):
    (root / "apps/release.yaml").write_text(release("cache"))
    (cluster,) = krm.api.render(root).clusters
    assert cluster.name == "clusters/prod"
    assert sorted(each["kind"] for each in cluster.resources) == [
        "Deployment",
        "HelmRelease",
        "Kustomization",
        "Namespace",
    ]
    assert cluster.out_of_sight == [("HelmRelease", "default/cache", None, "add --enable-helm", "")]


def test_render_raises_for_a_unit_that_fails(root):
    (root / "apps/broken.yaml").write_text("kind: [")
    with pytest.raises(krm.api.InputError):
        krm.api.render(root)
