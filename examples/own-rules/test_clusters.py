from pathlib import Path

import pytest

import krm.api

CLUSTERS = krm.api.render(Path(__file__).parent).clusters


@pytest.mark.parametrize("cluster", CLUSTERS, ids=lambda cluster: cluster.name)
def test_every_deployment_survives_the_loss_of_a_node(cluster):
    assert cluster.out_of_sight == []
    deployments = [each for each in cluster.resources if each["kind"] == "Deployment"]
    assert deployments
    assert [each["metadata"]["name"] for each in deployments if each["spec"].get("replicas", 1) < 2] == []
