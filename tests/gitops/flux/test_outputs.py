"""Units that build the same folder share one run of kustomize, and nothing that Flux does afterwards."""

from krm.base import forks
from krm.gitops.flux.kustomization import building, outputs
from krm.kyaml.write.writer import format_canonical
from krm.model.masking.masks import mask_text
from krm.model.masking.notes import separate_notes
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, secret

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


def test_units_that_an_idle_core_has_built_are_as_in_one_process(project, monkeypatch):
    files = {"ks.yaml": flux_object("apps"), "apps/all.yaml": "".join(flux_object(f"n{n}") for n in range(8))}
    for n in range(7):  # the last one fails
        files[f"n{n}/kustomization.yaml"] = APP["app/kustomization.yaml"]
        files[f"n{n}/a.yaml"] = secret(f"n{n}", "shop", password=f"correct-horse-{n}-battery")
    root, builds, build = project(files), [], building.build
    monkeypatch.setattr(building, "build", lambda *args, **more: builds.append(1) or build(*args, **more))
    monkeypatch.setattr(outputs, "_MANY_UNITS", 4)
    monkeypatch.setattr(forks, "is_only_thread", lambda: True)

    def outcome(cores):
        monkeypatch.setattr(forks, "cores", lambda: cores)
        with separate_notes(), forks.other_cores(are_idle=True):
            rendered = Rendered(root, recursive=True)
            text = format_canonical(each.body for each in rendered.resources)
            return mask_text(text), rendered.text, [each.inputs for each in rendered.cluster.units]

    shared, builds_if_shared = outcome(2), len(builds)
    assert shared == outcome(1) and "correct-horse" not in shared[0]
    assert 2 * builds_if_shared < len(builds)
