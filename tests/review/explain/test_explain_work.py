"""Watching a build must not make it repeat its work."""

from krm.gitops.flux.options import FluxOptions
from krm.orchestrator.options import BuildOptions
from krm.review.explain.explaining import Explanation, explain
from krm.review.rendering import Target
from krm_functions.image import sites
from tests.support.manifests import deployment, layer


def test_watching_searches_a_resource_for_images_once(project, monkeypatch):
    names = [f"app{n}" for n in range(30)]
    objects = "".join(deployment(f"containers: [{{name: main, image: {name}}}]", name) for name in names)
    root = project(
        layer(objects, "images:\n" + "".join(f"- {{name: {name}, newTag: v2}}\n" for name in names))
    )
    searched, search = [], sites._sites_in
    monkeypatch.setattr(
        sites, "_sites_in", lambda each, config: searched.append(each) or search(each, config)
    )
    found = explain(Target(str(root), BuildOptions(), FluxOptions()), "Deployment/app7", "")
    assert isinstance(found, Explanation)
    assert len(searched) == len(names)
