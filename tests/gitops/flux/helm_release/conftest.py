import pytest

from tests.gitops.flux.helm_release.releases import Expanded, cluster_files


@pytest.fixture
def expand(project):
    """Render a cluster that has these objects, and this chart in charts/echo."""

    def run(objects, chart=None, files=None, kustomization=None, **options):
        root = project(cluster_files(objects, chart, **(kustomization or {})) | (files or {}))
        return Expanded(root, **options)

    return run
