"""The API server refuses each clash that we say it does, and takes the object without one of the two."""

import copy

import pytest

from krm.sdk.common.outcomes.clashes import CLASHES, REFUSED

POD = {"containers": [{"name": "a", "image": "a", "securityContext": {}}], "restartPolicy": "Never"}
JOB = {"completions": 1, "template": {"spec": POD}}
# Values for the settings that count whatever their value.
EXAMPLES = {
    "backoffLimitPerIndex": 1,
    "clusterIP": "None",
    "externalTrafficPolicy": "Local",
    "healthCheckNodePort": 31000,
    "nodePort": 31001,
    "value": "b",
}
CASES = [(clash, text) for clash in CLASHES if clash.outcome == REFUSED for text in clash.other.texts]


def subject(clash):
    """The path to post to, an object that is valid, and the map in it that the clash is about."""
    if clash.kinds == ("Service",):
        spec = {"ports": [{"port": 80}]}
        if clash.other.path != ("type",):
            spec["type"] = "LoadBalancer"
        return "/api/v1/namespaces/default/services", {"metadata": {"name": "a"}, "spec": spec}, spec
    spec = copy.deepcopy(JOB)
    pod = spec["template"]["spec"]
    pod["tolerations"] = [{"key": "a"}]
    maps = {
        "spec": spec,
        "template.spec": pod,
        "spec.tolerations": pod["tolerations"][0],
        "securityContext": pod["containers"][0]["securityContext"],
    }
    job = {"metadata": {"name": "a"}, "spec": spec}
    return "/apis/batch/v1/namespaces/default/jobs", job, maps[clash.places[0]]


def put(node, path, text):
    for step in path[:-1]:
        node = node[step or 0]
    if text != "":
        node[path[-1]] = {"true": True, "false": False}.get(text, text)
    if text == "ExternalName":
        node["externalName"] = "a.example"


@pytest.mark.parametrize(
    ("clash", "text"), CASES, ids=[f"{each.one.path[-1]}-{text}" for each, text in CASES]
)
def test_the_api_server_refuses_it(api_server, clash, text):
    url, body, node = subject(clash)
    put(node, clash.other.path, text)
    assert api_server.dry_run(url, body).ok
    put(node, clash.one.path, clash.one.texts[0] if clash.one.texts else EXAMPLES[clash.one.path[-1]])
    assert api_server.dry_run(url, body).status == 422
