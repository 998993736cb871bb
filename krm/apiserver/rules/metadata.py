"""The rules for names, labels, annotations and label selectors."""

import re
from collections.abc import Iterator

from krm.apiserver.problems import Check, Problem, missing, under
from krm.apiserver.rules.tables import (
    all_of,
    among,
    each,
    entries,
    fields,
    forbidden,
    required,
    test,
    when,
)
from krm.apiserver.rules.texts import (
    ANY_CASE_QUALIFIED_NAME,
    API_VERSION,
    DNS_LABEL,
    LABEL_VALUE,
    PATH_SEGMENT,
    QUALIFIED_NAME,
)
from krm.kyaml.nodes import Map

_ANNOTATION_BYTES = 256 * 1024


def byte_size(texts: Map) -> int:
    return sum(len(f"{key}{value}".encode(errors="replace")) for key, value in texts.items())


LABELS = entries(QUALIFIED_NAME, LABEL_VALUE)
ANNOTATIONS = all_of(
    entries(ANY_CASE_QUALIFIED_NAME),
    test(
        lambda annotations: byte_size(annotations) <= _ANNOTATION_BYTES,
        "must have at most 256 KiB in all",
        "size",
    ),
)
STANDARD_FINALIZER = test(
    lambda name: "/" in name or name in ("kubernetes", "orphan", "foregroundDeletion"),
    "must start with a domain, as in example.com/cleanup",
)
_FINALIZERS = all_of(
    each(QUALIFIED_NAME),
    test(
        lambda names: not {"orphan", "foregroundDeletion"} <= set(names),
        "must not have both orphan and foregroundDeletion",
    ),
)
_OWNERS = all_of(
    each(fields(apiVersion=API_VERSION, required="apiVersion kind name uid")),
    test(
        lambda owners: len({owner.get("uid") for owner in owners if owner.get("controller")}) < 2,
        "must have at most one controller",
        "size",
    ),
)

LABELS_AND_ANNOTATIONS = fields(labels=LABELS, annotations=ANNOTATIONS)
TEMPLATE_METADATA = all_of(
    LABELS_AND_ANNOTATIONS,
    forbidden(
        "name generateName namespace finalizers ownerReferences uid resourceVersion selfLink managedFields "
        "deletionTimestamp deletionGracePeriodSeconds",
        "in a template",
    ),
)
EMBEDDED_METADATA = fields(
    LABELS_AND_ANNOTATIONS,
    name=PATH_SEGMENT,
    namespace=DNS_LABEL,
    finalizers=_FINALIZERS,
    ownerReferences=_OWNERS,
)


def object_metadata(name: Check, *, namespaced: bool, standard: bool = False) -> Check:
    """Check an object's `metadata`. With `standard`, a finalizer needs a domain or is Kubernetes' own."""

    def check_name(metadata: Map) -> Iterator[Problem]:
        if prefix := metadata.get("generateName"):
            yield from under(name(re.sub(r"(?<=.)-\Z", "x", prefix)), "generateName")
        elif not metadata.get("name"):
            yield missing("name")

    return fields(
        check_name,
        name=name,
        namespace=DNS_LABEL if namespaced else all_of(),  # the server drops that of a cluster-scoped object
        finalizers=all_of(_FINALIZERS, each(STANDARD_FINALIZER)) if standard else _FINALIZERS,
        labels=LABELS,
        annotations=ANNOTATIONS,
        ownerReferences=_OWNERS,
    )


SELECTOR_OPERATOR_VALUES = all_of(
    when("operator", "In NotIn", required("values")),
    when("operator", "Exists DoesNotExist", forbidden("values")),
)
LABEL_SELECTOR = fields(
    matchLabels=LABELS,
    matchExpressions=each(
        fields(
            SELECTOR_OPERATOR_VALUES,
            key=QUALIFIED_NAME,
            operator=among("In NotIn Exists DoesNotExist"),
            values=each(LABEL_VALUE),
        )
    ),
)


def check_selects_something(selector: Map) -> Iterator[Problem]:
    if not (selector.get("matchLabels") or selector.get("matchExpressions")):
        yield missing("matchLabels")


def unmatched_keys(selector: Map, labels: Map) -> list[str]:
    """Return the keys of a label selector that the labels do not satisfy."""
    keys = [key for key, value in selector.get("matchLabels", {}).items() if labels.get(key) != value]
    for expression in selector.get("matchExpressions", ()):
        key, values = expression.get("key"), expression.get("values", ())
        outcomes = {
            "In": labels.get(key) in values,
            "NotIn": labels.get(key) not in values,
            "Exists": key in labels,
            "DoesNotExist": key not in labels,
        }
        if key and not outcomes.get(expression.get("operator"), True):
            keys.append(key)
    return keys
