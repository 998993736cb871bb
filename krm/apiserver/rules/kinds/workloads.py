"""The rules for Pods, and for the kinds that keep some running."""

from collections.abc import Iterator

from krm.apiserver.problems import Check, Problem, conflict, missing, under
from krm.apiserver.rules.metadata import LABEL_SELECTOR, check_selects_something, unmatched_keys
from krm.apiserver.rules.pod import pods
from krm.apiserver.rules.pod.volumes import CLAIM_SPEC
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_least,
    exclusive,
    fields,
    forbidden,
    not_one_of,
    since,
    unless_gate,
)
from krm.apiserver.rules.texts import DNS_LABEL, check_count_or_percent, check_share, is_zero
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig

_TEMPLATE_LABELS = ("template", "metadata", "labels")


def check_selector_matches(spec: Map) -> Iterator[Problem]:
    if "template" not in spec:
        return
    selector, labels = spec.get("selector", {}), dig(spec, *_TEMPLATE_LABELS) or {}
    for key in unmatched_keys(selector, labels)[:1]:
        help = "give the selector and the template the same label"
        if key in selector.get("matchLabels", ()) and key not in labels:
            message = "is a label that the pod template lacks"
            yield conflict(message, "selector", "matchLabels", key, related=[_TEMPLATE_LABELS], help=help)
        else:
            yield conflict(
                "does not match the selector", *_TEMPLATE_LABELS, key, related=[("selector",)], help=help
            )


_RUNS_FOR_EVER = fields(
    spec=fields(
        forbidden("activeDeadlineSeconds", "in pods that are to keep running"), restartPolicy=among("Always")
    )
)


def _controller(*more: Check, template: Check = pods.TEMPLATE) -> Check:
    spec = fields(
        check_selector_matches,
        *more,
        minReadySeconds=at_least(0),
        replicas=at_least(0),
        selector=all_of(LABEL_SELECTOR, check_selects_something),
        template=all_of(template, _RUNS_FOR_EVER),
        required="template",
    )
    return fields(spec=spec, required="spec")


def _check_deployment_pace(update: Map) -> Iterator[Problem]:
    if is_zero(update.get("maxUnavailable")) and is_zero(update.get("maxSurge")):
        yield conflict("must not be 0 when maxSurge is 0", "maxUnavailable", related=[("maxSurge",)])


def _check_progress_deadline(spec: Map) -> Iterator[Problem]:
    if spec.get("progressDeadlineSeconds", 600) <= spec.get("minReadySeconds", 0):
        if "progressDeadlineSeconds" in spec:
            yield conflict(
                "must be above minReadySeconds", "progressDeadlineSeconds", related=[("minReadySeconds",)]
            )
        else:
            yield conflict(
                "must be below progressDeadlineSeconds, which is 600 by default", "minReadySeconds"
            )


_DEPLOYMENT = fields(
    _check_progress_deadline,
    revisionHistoryLimit=at_least(0),
    strategy=fields(
        exclusive("apps.v1.DeploymentStrategy"),
        rollingUpdate=fields(
            _check_deployment_pace,
            maxUnavailable=check_share,
            maxSurge=check_count_or_percent,
            not_empty="maxUnavailable maxSurge",
        ),
    ),
)


def _check_daemon_set_pace(update: Map) -> Iterator[Problem]:
    stops_none, adds_none = is_zero(update.get("maxUnavailable", 1)), is_zero(update.get("maxSurge", 0))
    if stops_none and adds_none:
        yield conflict("must not be 0 when maxSurge is 0", "maxUnavailable", related=[("maxSurge",)])
    elif not (stops_none or adds_none):
        yield conflict("needs maxUnavailable: 0", "maxSurge", related=[("maxUnavailable",)])


_DAEMON_SET_UPDATE = fields(
    _check_daemon_set_pace,
    maxUnavailable=check_share,
    maxSurge=check_share,
    not_empty="maxUnavailable maxSurge",
)
_DAEMON_SET = fields(
    revisionHistoryLimit=at_least(0),
    updateStrategy=lambda strategy: (
        () if strategy.get("type") == "OnDelete" else fields(rollingUpdate=_DAEMON_SET_UPDATE)(strategy)
    ),
)


def _check_stateful_volume_uses(spec: Map) -> list[Problem]:
    claims = [dig(claim, "metadata", "name") or "" for claim in spec.get("volumeClaimTemplates", ())]
    problems = under(pods.check_volume_uses(dig(spec, "template", "spec") or {}, claims), "template", "spec")
    return [each._replace(related=(*each.related, ("volumeClaimTemplates",))) for each in problems]


def _check_claim_templates(claims: list[Map]) -> Iterator[Problem]:
    for index, claim in enumerate(claims):
        yield from under(CLAIM_SPEC(claim["spec"]) if "spec" in claim else [missing()], index, "spec")
        # The claim's name is also that of a volume.
        name = dig(claim, "metadata", "name")
        yield from under(DNS_LABEL(name) if name else [missing()], index, "metadata", "name")


_RETENTION = among("Retain Delete")
_STATEFUL_SET = fields(
    _check_stateful_volume_uses,
    serviceName=since(33, DNS_LABEL),
    ordinals=fields(start=at_least(0)),
    updateStrategy=fields(
        exclusive("apps.v1.StatefulSetUpdateStrategy"),
        type=since(37, unless_gate("StatefulSetRecreateStrategy", not_one_of("Recreate"))),
        rollingUpdate=fields(partition=at_least(0)),
    ),
    persistentVolumeClaimRetentionPolicy=fields(whenDeleted=_RETENTION, whenScaled=_RETENTION),
    volumeClaimTemplates=since(34, _check_claim_templates),
)


def _ignored_in_stateful_set(data: Map, minor: int) -> Iterator[Path]:
    spec = data.get("spec", {})
    claims = spec.get("volumeClaimTemplates", ())
    for index, claim in enumerate(claims):
        at = "spec", "volumeClaimTemplates", index
        yield from ((*at, "metadata", name) for name in claim.get("metadata", ()) if name != "name")
        yield (*at, "status") if minor >= 34 else at
    # A claim takes the place of a volume with its name.
    claimed = {dig(claim, "metadata", "name") for claim in claims}
    for index, volume in enumerate(dig(spec, "template", "spec", "volumes") or ()):
        if volume.get("name") in claimed:
            yield "spec", "template", "spec", "volumes", index
    # The StatefulSet sets these itself.
    yield from (("spec", "template", "spec", name) for name in ("hostname", "subdomain"))
    if minor < 34:
        # Older servers take any pod template, and the StatefulSet then fails to make its pods.
        if dig(spec, "template", "spec") is None:
            yield "spec", "template", "spec"
        names = {"containers", "dnsConfig", *(dig(spec, "template", "spec") or ())}
        for name in names - {"restartPolicy", "activeDeadlineSeconds"}:
            yield "spec", "template", "spec", name


def _check_replication_selector(spec: Map) -> Iterator[Problem]:
    selector = spec.get("selector") or dig(spec, *_TEMPLATE_LABELS)
    if not selector:
        yield missing("selector")
    elif unmatched_keys({"matchLabels": selector}, dig(spec, *_TEMPLATE_LABELS) or {}):
        yield conflict("does not match the selector", *_TEMPLATE_LABELS, related=[("selector",)])


_REPLICATION_CONTROLLER = fields(
    _check_replication_selector,
    replicas=at_least(0),
    minReadySeconds=at_least(0),
    template=all_of(pods.TEMPLATE, _RUNS_FOR_EVER),
    required="template",
)

KINDS = {
    "apps.v1.DaemonSet": KindRules(_controller(_DAEMON_SET)),
    "apps.v1.Deployment": KindRules(_controller(_DEPLOYMENT)),
    "apps.v1.ReplicaSet": KindRules(_controller()),
    "apps.v1.StatefulSet": KindRules(
        _controller(_STATEFUL_SET, template=pods.TEMPLATE_WITHOUT_VOLUME_USES),
        name=DNS_LABEL,
        ignored=_ignored_in_stateful_set,
    ),
    "core.v1.Pod": KindRules(pods.POD),
    "core.v1.PodTemplate": KindRules(fields(template=pods.TEMPLATE, required="template")),
    "core.v1.ReplicationController": KindRules(fields(spec=_REPLICATION_CONTROLLER, required="spec")),
}
