"""What crosses between `krm build` and one of its functions in another process."""

from collections.abc import Sequence

from krm.base.source import Place, Source
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_faithful
from krm.model.items.results import Result
from krm.model.resources.manifests import read_resources
from krm.model.typed.model import NO_TEXT, Text
from krm.sdk import Config, InputError, function
from krm.sdk.declaration.config import decode_config
from krm.sdk.runner.exchange import Request, format_answer, take_orchestrated, unpack
from krm.sdk.runner.wire import read_envelope
from tests.support.protocol import call

RESOURCES = b"""\
kind: ConfigMap
metadata: {name: a, annotations: {}}
data: {octal: 012, word: yes, quoted: "yes", blank: }
---
kind: ConfigMap
metadata:
  name: b
"""
CONFIG = b"""\
# a comment
files:
- a.env
patch: |
  one: 1
  two: 2
"""


class Sample(Config):
    files: Sequence[Text] = ()
    patch: Text = NO_TEXT


def round_trip(report=lambda items, config: []):
    resources = read_resources(Source("app.yaml", RESOURCES))
    resources[0].remember_name()
    resources[0].needs_hash = True
    config = decode_config(Sample, *read_document(Source("kustomization.yaml", CONFIG)))
    request = Request(resources, config.replace(inlined={"a.env": Source("base/a.env", b"A=1\nB\n")}))

    received = Source("<stdin>", request.text().encode())
    envelope = read_envelope(received)
    assert take_orchestrated(envelope.config)
    for item in envelope.items:
        unpack(item)
    results = report(
        envelope.items, decode_config(Sample, envelope.config, envelope.at.child("functionConfig"))
    )
    answer = format_answer(envelope.items, results, received)
    return resources, *request.read_answer(Source("output", answer.encode()))


def test_items_come_back_as_the_same_resources_with_their_state():
    sent, returned, _ = round_trip()
    fresh = read_resources(Source("app.yaml", RESOURCES))
    assert returned == sent
    assert format_faithful([r.body for r in returned], exact=True) == format_faithful(
        [r.body for r in fresh], exact=True
    )
    assert (returned[0].needs_hash, returned[0].previous[0].name) == (True, "a")
    assert str(returned[1].at.position()) == "app.yaml:5:1"
    assert returned[0].body["data"]["word"].at.source.name == "app.yaml"


def test_a_failure_comes_back_as_a_result_with_the_items_unchanged():
    @function("sample", Sample)
    def fail(items, config):
        items.rename(next(iter(items)), name="half-done")
        raise InputError("some-code", "text", config.files[0].at)

    config = decode_config(Sample, *read_document(Source("kustomization.yaml", CONFIG)))
    request = Request(read_resources(Source("app.yaml", RESOURCES)), config)
    reply = call(fail, request.text())
    resources, results = request.read_answer(Source("output", reply.text.encode()))
    assert (reply.status, reply.stderr, [each.name for each in resources]) == (1, "", ["a", "b"])
    assert list(map(str, results)) == ["kustomization.yaml:3:3: error[some-code]: text"]


def test_results_point_at_the_users_files():
    def report(items, config):
        places = [
            items[1].at.child("metadata", "name"),
            items[0].body["data"]["word"].at,
            config.files[0].at,
            Place(config.file(config.files[0]), mark=(2, 1)),
            Place(Source.embedded(config.patch, config.patch.at), 0, ("two",)),
        ]
        return [Result("warning", "some-code", "text", at, "do this", items[1], ("a", 0)) for at in places]

    sent, _, results = round_trip(report)
    assert [str(result.at.position()) for result in results] == [
        "app.yaml:7:3",
        "app.yaml:3:20",
        "kustomization.yaml:3:3",
        "base/a.env:2:1",
        "kustomization.yaml:6:3",
    ]
    assert results[0]._replace(at=None)[:7] == (
        "warning",
        "some-code",
        "text",
        None,
        "do this",
        sent[1],
        ("a", 0),
    )
