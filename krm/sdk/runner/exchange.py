"""How `krm build` talks to one of its own functions in another process, losing nothing on the way.

    request = Request(items, config.replace(type_hints=items.schema.hints_for(items)))
    resources, results = request.read_answer(Source("namespace", run(request.text())))

The config's annotation `krm/orchestrated` marks such a request. The function then takes its schema from
`typeHints` alone, keeps the exact types of scalars, and leaves hashes and references to later steps.
"""

import json
from collections.abc import Iterable

from krm.base.source import Source
from krm.kyaml.nodes import Map, dig, map_at
from krm.kyaml.scalars import Ambiguous, Verbatim, text_of
from krm.model.items.results import Result
from krm.model.names.history import state_annotations, take_state
from krm.model.resources.annotation_names import DECLARED_AT, DISPLACED, MADE_FROM, ORCHESTRATED
from krm.model.resources.resource import Resource
from krm.model.typed.model import encode
from krm.sdk.common.outcomes.earlier_writes import declared_at
from krm.sdk.declaration.config import API_VERSION, Config
from krm.sdk.runner.pointers import follow, pointer_to
from krm.sdk.runner.wire import annotated, format_envelope, read_envelope
from krm.sdk.runner.wire_results import decode_result, encode_result, reference_to


class Request:
    """The orchestrator's side. `config` must hold its `type_hints` and `inlined` files."""

    def __init__(self, resources: Iterable[Resource], config: Config) -> None:
        self.resources = list(resources)
        self.config = config

    def text(self) -> str:
        config = encode(self.config) | {"apiVersion": API_VERSION, "kind": type(self.config).__name__}
        bodies = [
            _with_trip_annotations(each.body, state_annotations(each, with_private=True))
            for each in self.resources
        ]
        marks = {ORCHESTRATED: "true", DECLARED_AT: "#".join(declared_at(self.config))}
        return format_envelope(bodies, config=annotated(config, marks), exact=True)

    def read_answer(self, source: Source) -> tuple[list[Resource], list[Result]]:
        """Return the new items and the results. As in process, an item that stays is the same `Resource`."""
        answer = read_envelope(source)
        origins = [unpack(item) for item in answer.items]
        for item, origin in zip(answer.items, origins, strict=True):
            item.at = follow(origin, self.resources, self.config) if origin else self.config.at
        pointers = [dig(entry, "tags", "place") for entry in answer.results]
        places = [follow(each, self.resources, self.config) if each else None for each in pointers]

        unclaimed = {f'[["items", {index}]]': each for index, each in enumerate(self.resources)}
        resources = [
            _updated(unclaimed.pop(origin), item) if origin in unclaimed else item
            for item, origin in zip(answer.items, origins, strict=True)
        ]
        named = {reference_to(each): each for each in (*self.resources, *resources)}
        results = [decode_result(entry, named) for entry in answer.results]
        # The protocol's own `field.path` cannot tell a dot in a key from one between keys.
        fields = [tuple(json.loads(dig(entry, "tags", "steps") or "[]")) for entry in answer.results]
        extras = [json.loads(dig(entry, "tags", "more") or "{}") for entry in answer.results]
        located = zip(results, places, fields, extras, strict=True)
        return resources, [result._replace(at=at, field=field, **more) for result, at, field, more in located]


def take_orchestrated(config: Map | None) -> bool:
    """Return whether `krm build` sent this functionConfig, and remove the mark that says so."""
    annotations = map_at(config, "metadata", "annotations")
    if config is None or annotations.pop(ORCHESTRATED, None) is None:
        return False
    Resource(config).set_metadata("annotations", annotations)
    return True


def format_answer(resources: Iterable[Resource], results: Iterable[Result], request: Source) -> str:
    """Return the function's answer, in which each item and result points at a part of the request."""
    bodies = [
        _with_trip_annotations(
            each.body, state_annotations(each, with_private=True) | {MADE_FROM: pointer_to(each.at, request)}
        )
        for each in resources
    ]
    entries = []
    for result in results:
        entries.append(encode_result(result))
        entries[-1]["tags"] |= {
            "place": pointer_to(result.at, request),
            "steps": json.dumps(result.field, default=text_of),
            "more": json.dumps(
                {key: getattr(result, key) for key in ("cause", "proposed", "silenced", "is_suspicion")}
            ),
        }
    return format_envelope(bodies, results=entries, exact=True)


def unpack(item: Resource) -> str:
    """Remove from an item what was added for the trip, and return the pointer to what it was made from."""
    take_state(item)
    annotations = map_at(item.body, "metadata", "annotations")
    if annotations.keys().isdisjoint((MADE_FROM, DISPLACED)):
        return ""
    origin = annotations.pop(MADE_FROM, "")
    if DISPLACED in annotations:
        item.body["metadata"]["annotations"] = annotations[DISPLACED]
    else:
        item.set_metadata("annotations", annotations)
    return str(origin)


def _with_trip_annotations(body: Map, annotations: Map) -> Map:
    metadata = body.get("metadata")
    if not annotations or type(metadata) is not dict:
        return body
    present = metadata.get("annotations")
    # An `annotations` field that is empty, null or no map is kept aside while ours stand in its place.
    if "annotations" in metadata and not (type(present) is dict and present):
        annotations = annotations | {DISPLACED: present}
    return annotated(body, annotations)


def _updated(sent: Resource, returned: Resource) -> Resource:
    """Return the resource that was sent, filled with all that came back for it."""
    _keep_places(sent.body, returned.body)
    for slot in Resource.__slots__:
        setattr(sent, slot, getattr(returned, slot))
    return sent


def _keep_places(old: object, new: object) -> None:
    """Make the few scalars that know their line name the user's file again, not the function's output."""
    if type(old) is dict and type(new) is dict:
        for key in old.keys() & new.keys():
            _keep_places(old[key], new[key])
    elif type(old) is list and type(new) is list:
        for pair in zip(old, new, strict=False):
            _keep_places(*pair)
    elif isinstance(old, (Ambiguous, Verbatim)) and isinstance(new, (Ambiguous, Verbatim)) and new.at:
        new.at = old.at
