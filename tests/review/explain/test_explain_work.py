"""Watching a build must not make it repeat its work."""

from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.review.explain.explaining import explain
from krm_functions.image import fields
from tests.support.manifests import deployment, layer


def test_watching_searches_a_resource_for_images_once(project, monkeypatch):
    names = [f"app{n}" for n in range(30)]
    objects = "".join(deployment(f"containers: [{{name: main, image: {name}}}]", name) for name in names)
    root = project(
        layer(objects, "images:\n" + "".join(f"- {{name: {name}, newTag: v2}}\n" for name in names))
    )
    searched, search = [], fields._fields_in
    monkeypatch.setattr(
        fields, "_fields_in", lambda each, *more: searched.append(each) or search(each, *more)
    )
    with Repository(str(root), RepositoryOptions()) as repository:
        assert explain(repository, str(root), "Deployment/app7", "")
    assert len(searched) == len(names)
