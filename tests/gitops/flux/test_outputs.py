"""Units that build the same folder share one run of kustomize, and nothing that Flux does afterwards."""

from krm.gitops.flux.kustomization import building
from tests.gitops.flux.repositories import Rendered, config_map, flux_object

APP = {
    "app/kustomization.yaml": "resources: [a.yaml]\nimages: [{name: lost, newTag: '2'}]",
    "app/a.yaml": config_map("${NAME}", "shop", who="${NAME}"),
}


def unit(name, **spec):
    labels = {"labels": {name: "set"}}
    return flux_object(
        name, path="./app", postBuild={"substitute": {"NAME": name}}, commonMetadata=labels, **spec
    )


def test_each_unit_gets_its_own_variables_labels_warnings_and_inputs(project, monkeypatch):
    builds, build = [], building.build
    monkeypatch.setattr(building, "build", lambda *args, **more: builds.append(1) or build(*args, **more))
    rendered = Rendered(project(APP | {"ks.yaml": unit("one") + unit("two")}))
    one, two = rendered.cluster.units
    assert len(builds) == 1
    assert [rendered.data(name) for name in ("one", "two")] == [{"who": "one"}, {"who": "two"}]
    assert "one" not in rendered.resource("two").labels
    assert one.inputs == two.inputs and any(each.endswith("/app/a.yaml") for each in two.inputs)
    assert [each.code for each in one.results] == [each.code for each in two.results] == ["image-unmatched"]


def test_a_warning_about_an_edit_points_at_its_own_unit(project):
    edit = {"images": [{"name": "gone", "newTag": "3"}]}
    rendered = Rendered(project(APP | {"ks.yaml": unit("one", **edit) + unit("two", **edit)}))
    assert [each.results[-1].at.document for each in rendered.cluster.units] == [0, 1]
