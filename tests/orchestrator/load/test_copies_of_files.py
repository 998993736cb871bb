"""Large files with equal bytes are parsed once, and each copy keeps its own name."""

import pytest

from krm.orchestrator.building import build
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions


@pytest.mark.parametrize("value", ["plain", "1.20"])
def test_each_copy_has_its_own_places_and_edits(project, value):
    text = (
        f"# {'.' * 40_000}\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{tag: {value}}}\n"
    )
    files = {f"{name}/a.yaml": text for name in ("one", "two")}
    root = project(files | {"one/kustomization.yaml": "resources: [a.yaml]\nnamePrefix: x-"})
    project({"two/kustomization.yaml": "resources: [a.yaml]"})
    loader = Loader(BuildOptions(), reusable=True)
    build(str(root / "one"), loader)
    items = build(str(root / "two"), loader)
    places = [each.at for each in (*items, *items.results)]
    assert [each.name for each in items] == ["a"] and len(places) == (1 if value == "plain" else 2)
    assert all(each.position().file.endswith("two/a.yaml") for each in places)
