from pathlib import Path

import pytest
from default_memory import default_memory

from krm.sdk import InputError
from krm.sdk.testing import check_example, run_function

WEB = """
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: {template: {spec: {containers: [{name: app, image: web}]}}}
"""


def test_the_limit_follows_the_request():
    (web,) = run_function(default_memory, WEB, {"mebibytes": 100, "headroom": 2}).resources
    (app,) = web["spec"]["template"]["spec"]["containers"]
    assert app["resources"] == {"requests": {"memory": "100Mi"}, "limits": {"memory": "200Mi"}}


def test_a_limit_below_the_request_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        run_function(default_memory, WEB, {"headroom": 0.5})


@pytest.mark.parametrize(
    "folder", sorted((Path(__file__).parent / "examples").iterdir()), ids=lambda f: f.name
)
def test_example(folder):
    check_example(default_memory, folder)
