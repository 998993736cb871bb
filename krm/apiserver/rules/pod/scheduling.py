"""The rules for where a pod may run: affinity, tolerations and spread."""

from collections.abc import Iterator

from krm.apiserver.problems import Check, Problem, conflict
from krm.apiserver.rules.metadata import LABEL_SELECTOR, SELECTOR_OPERATOR_VALUES
from krm.apiserver.rules.tables import (
    all_of,
    among,
    at_least,
    at_most,
    before,
    between,
    each,
    fields,
    forbidden,
    is_set,
    not_one_of,
    since,
    unless_gate,
    when,
)
from krm.apiserver.rules.texts import DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, QUALIFIED_NAME
from krm.kyaml.nodes import Map

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
_WEIGHT = between(1, 100)

_NODE_TERM = fields(
    matchExpressions=each(
        fields(
            SELECTOR_OPERATOR_VALUES,
            when("operator", "Gt Lt", fields(values=at_most(1), required="values")),
            key=QUALIFIED_NAME,
        )
    ),
    matchFields=each(
        fields(
            key=among("metadata.name"),
            operator=among("In NotIn"),
            values=all_of(at_most(1), each(DNS_SUBDOMAIN)),
            required="values",
        )
    ),
)
NODE_SELECTOR = fields(
    nodeSelectorTerms=each(
        _NODE_TERM, since(33, fields(matchExpressions=each(fields(values=each(LABEL_VALUE)))))
    )
)


def _check_label_keys(term: Map) -> Iterator[Problem]:
    for name in ("matchLabelKeys", "mismatchLabelKeys"):
        if is_set(term, name) and "labelSelector" not in term:
            yield conflict("needs a labelSelector", name, related=[("labelSelector",)])
    for index, key in enumerate(term.get("matchLabelKeys", ())):
        if key in term.get("mismatchLabelKeys", ()):
            yield conflict("is also in mismatchLabelKeys", "matchLabelKeys", index)


def _check_keys_beside_selector(term: Map, most: int = 1) -> Iterator[Problem]:
    """Check the label keys of a term against its selector.

    A selector may have such a key once where that is how the server stores the pod's own value.
    """
    if not term.get("matchLabelKeys"):
        return
    selector = term.get("labelSelector", {})
    keys = [
        *selector.get("matchLabels", ()),
        *(each.get("key") for each in selector.get("matchExpressions", ())),
    ]
    for index, key in enumerate(term["matchLabelKeys"]):
        if keys.count(key) > most:
            yield conflict("is also in labelSelector", "matchLabelKeys", index, related=[("labelSelector",)])


_LABEL_KEYS = fields(
    _check_label_keys,
    _check_keys_beside_selector,
    matchLabelKeys=each(QUALIFIED_NAME),
    mismatchLabelKeys=each(QUALIFIED_NAME),
)
_POD_TERM = fields(
    since(31, _LABEL_KEYS),
    labelSelector=LABEL_SELECTOR,
    namespaceSelector=LABEL_SELECTOR,
    namespaces=each(DNS_LABEL),
    topologyKey=QUALIFIED_NAME,
)


def _affinity(required: Check, preferred: Check) -> Check:
    return fields({_REQUIRED: required, _PREFERRED: each(preferred)})


_POD_AFFINITY = _affinity(each(_POD_TERM), fields(weight=_WEIGHT, podAffinityTerm=_POD_TERM))
AFFINITY = fields(
    nodeAffinity=_affinity(NODE_SELECTOR, fields(weight=_WEIGHT, preference=_NODE_TERM)),
    podAffinity=_POD_AFFINITY,
    podAntiAffinity=_POD_AFFINITY,
)


def _check_toleration(toleration: Map) -> Iterator[Problem]:
    if not toleration.get("key") and toleration.get("operator") != "Exists":
        yield conflict("must be Exists when there is no key", "operator", related=[("key",)])
    if "tolerationSeconds" in toleration and toleration.get("effect") != "NoExecute":
        yield conflict("needs effect: NoExecute", "tolerationSeconds", related=[("effect",)])


TOLERATION = fields(
    _check_toleration,
    when("operator", "Exists", forbidden("value")),
    key=QUALIFIED_NAME,
    operator=since(35, unless_gate("TaintTolerationComparisonOperators", not_one_of("Lt Gt"))),
    value=LABEL_VALUE,
)
SPREAD_CONSTRAINT = fields(
    when("whenUnsatisfiable", "ScheduleAnyway", forbidden("minDomains")),
    _LABEL_KEYS,
    before(34, lambda constraint: _check_keys_beside_selector(constraint, most=0)),
    maxSkew=at_least(1),
    minDomains=at_least(1),
    labelSelector=LABEL_SELECTOR,
    not_empty="nodeAffinityPolicy nodeTaintsPolicy",
)
