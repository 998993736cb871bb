"""`spec.resources`."""

import pytest

from tests.gitops.flux.repositories import Rendered, config_map, flux_object

FILES = {
    "app/a.yaml": config_map("a"),
    "app/b.yaml": config_map("b"),
    "app/plain/c.yaml": config_map("c"),
    "app/base/kustomization.yaml": "resources: [d.yaml]",
    "app/base/d.yaml": config_map("d"),
    "app/values.yaml": "not: a manifest",
    "private/e.yaml": config_map("e"),
}


@pytest.fixture
def listing(project):
    def render(entries, files=(), **options):
        return Rendered(project(FILES | dict(files) | {"ks.yaml": flux_object(resources=entries)}), **options)

    return render


def test_it_replaces_discovery(listing):
    rendered = listing(["base", "b.yaml", "plain", "./plain/c.yaml"])
    assert (rendered.names, rendered.codes) == (["d", "b", "c"], [])


def test_it_is_appended_to_the_file_and_loads_once(listing):
    files = {"app/kustomization.yaml": "resources: [./b.yaml, base/]\nnamePrefix: x-"}
    assert listing(["a.yaml", "b.yaml", "base"], files).names == ["x-b", "x-d", "x-a"]


def test_a_file_without_resources_gains_no_origin_annotations(listing):
    assert listing(["a.yaml"], {"app/kustomization.yaml": "namespace: shop"}).resource("a").annotations == {}


@pytest.mark.parametrize(
    "entry",
    [
        *("../private/e.yaml", "base/../../private", "../app/a.yaml", "..", "/app/a.yaml", ""),
        *("https://git.invalid/a.yaml", "git@git.invalid:a/b", "git::a", "file:///a", "base?ref=main"),
    ],
)
def test_forbidden_entries_are_refused_before_anything_is_read(entry, listing):
    rendered = listing(["values.yaml", entry])
    assert rendered.errors == ["path-forbidden"]
    assert rendered.cluster.results[-1].at.path == ("spec", "resources", 1)


@pytest.mark.parametrize(
    ("link", "target", "entry"),
    [
        ("l.yaml", "private/e.yaml", "l.yaml"),
        ("l", "private", "l/e.yaml"),
        ("plain/l.yaml", "private/e.yaml", "plain"),
    ],
)
def test_a_symlink_cannot_lead_outside_the_path(link, target, entry, listing, project):
    root = project(FILES)
    (root / "app" / link).symlink_to(root / target)
    assert listing([entry]).codes == ["flux-path-ignored" if entry == "plain" else "path-forbidden"]


@pytest.mark.parametrize("entries", [[], None, ["nothing"]])
def test_naming_nothing_is_an_error(entries, listing):
    rendered = listing(entries, {"app/nothing/README": ""})
    assert (len(rendered.errors), rendered.names) == (1, [])


def test_an_entry_must_exist_in_the_source(listing):
    assert listing(["z.yaml"]).errors == ["path-missing"]
    assert listing(["a.yaml"], {".sourceignore": "a.yaml"}).errors == ["flux-path-ignored"]


def test_compat_refuses_it(listing):
    rendered = listing(["a.yaml"], compat=True)
    assert rendered.errors == ["compat-extension"]
    assert "spec.resources" in rendered.text
