from pathlib import Path

import pytest

import krm.api

OVERLAYS = Path(__file__).parent.parent / "hello" / "overlays"


@pytest.fixture(scope="module", params=["staging", "prod"])
def built(request):
    return krm.api.build(OVERLAYS / request.param)


def test_there_are_no_warnings(built):
    assert built.diagnostics == []


def test_every_image_has_a_fixed_tag(built):
    deployments = [resource for resource in built.resources if resource["kind"] == "Deployment"]
    assert deployments
    for deployment in deployments:
        for container in deployment["spec"]["template"]["spec"]["containers"]:
            assert container["image"].partition(":")[2] not in ("", "latest")
