"""Reading and writing fields by their paths, and by field specs."""

import pytest

from krm.base.source import Source
from krm.model.resources.manifests import read_resources
from krm.sdk import Config, FieldSpec, InputError, ResourceList, default_field_specs, set_pairs

POD = b"""\
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app.kubernetes.io/name: shop}
spec:
  priority: "5"
  ratio: 0.50
  volumes:
  containers:
  - name: app
    args: [a, b]
  - name: proxy.v2
    image: envoy
"""


@pytest.fixture
def pod():
    return read_resources(Source("pod.yaml", POD))[0]


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("spec.ratio", 0.5),
        ("spec.containers[0].args", ["a", "b"]),
        ("spec.containers.0.args[-1]", "b"),
        ("spec.containers[name=proxy.v2].image", "envoy"),
        ("spec.containers.[name=app].args.1", "b"),
        ("metadata.labels[app.kubernetes.io/name]", "shop"),
        (r"metadata.labels.app\.kubernetes\.io/name", "shop"),
        (("metadata", "labels", "app.kubernetes.io/name"), "shop"),
        ("spec.volumes", "default"),
        ("spec.volumes[0].name", "default"),
        ("spec.containers[name=proxy].image", "default"),
        ("spec.containers[2]", "default"),
        ("spec.priority.deeper", "default"),
    ],
)
def test_get(pod, path, wanted):
    found = pod.get(path, "default")
    assert (found, type(found)) == (wanted, type(wanted))


@pytest.mark.parametrize(
    "path",
    [
        "spec.priority",
        "spec.securityContext.seccompProfile.type",
        "spec.volumes[name=data].emptyDir.medium",
        "spec.containers[name=new].env[0].name",
        "spec.containers[name=app].args[2]",
        "spec.containers.0.args.2",
        "metadata.annotations[example.com/owner]",
    ],
)
def test_what_is_set_can_be_read_and_deleted(pod, path):
    pod.set(path, ("x", 1))
    assert pod.get(path) == ["x", 1]
    assert pod.get("spec.containers[1].image") == "envoy"
    assert (pod.delete(path), pod.get(path), pod.delete(path)) == (True, None, False)


def test_values_are_copied_both_ways(pod):
    value = {"a": []}
    pod.set("spec.new", value)
    for each in (value, pod.get("spec.new"), pod.to_dict()["spec"]["new"]):
        each["a"].append(1)
    assert pod.body["spec"]["new"] == {"a": []}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("spec.priority.deeper", "spec.priority of Pod web must be a map, not a string"),
        ("spec.containers.image", "spec.containers of Pod web must be a map, not a list"),
        ("spec.new.containers[5].image", "the list has no element 5"),
        ("spec.containers.*.image", "names many fields"),
        ("spec..priority", "is not a field path"),
        ("spec.containers[0", "is not a field path"),
        ("", "is not a field path"),
        ((), "must be a string, or a tuple"),
    ],
)
def test_a_path_that_cannot_be_set_changes_nothing(pod, path, message):
    before = pod.to_dict()
    with pytest.raises(InputError, match=message):
        pod.set(path, 1)
    assert pod.to_dict() == before


def test_a_warning_takes_a_path_as_text(pod):
    items = ResourceList([pod])
    items.warn("look", "here", resource=pod, field="spec.containers[name=proxy.v2].image")
    (result,) = items.results
    assert (result.field, result.at.position().line) == (("spec", "containers", 1, "image"), 14)


def test_field_specs(pod):
    fields = FieldSpec(kind="Pod", path="spec/containers/image", create=True).fields(pod)
    assert [(field.value, field.text) for field in fields] == [(None, ""), ("envoy", "envoy")]
    fields[0].value = "5"
    fields[1].text = "5"
    assert [field.value for field in fields] == ["5", 5]
    assert FieldSpec(kind="Job", path="spec").fields(pod) == []


def test_setting_no_pairs_creates_no_map(pod):
    before = pod.to_dict()
    set_pairs(ResourceList([pod]), pod, default_field_specs("commonAnnotations"), {}, Config())
    assert pod.to_dict() == before


def test_default_field_specs():
    assert {spec.path for spec in default_field_specs("replicas")} == {"spec/replicas"}
    with pytest.raises(TypeError, match='"replica"'):
        default_field_specs("replica")
