"""The rules for Jobs and CronJobs."""

import re
from collections.abc import Iterator
from functools import cache

from krm.apiserver.problems import Problem, bad_value, conflict, missing, unchecked
from krm.apiserver.rules.kinds.workloads import check_selector_matches
from krm.apiserver.rules.metadata import LABEL_SELECTOR
from krm.apiserver.rules.pod import pods
from krm.apiserver.rules.pod.containers import all_containers
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_least,
    at_most,
    each,
    exclusive,
    fields,
    forbidden,
    required,
    since,
    test,
    when,
)
from krm.apiserver.rules.texts import DNS_LABEL, DNS_SUBDOMAIN, DOMAIN_PREFIXED_PATH, QUALIFIED_NAME
from krm.apiserver.wording import suggestion
from krm.base.durations import parse_duration
from krm.kyaml.nodes import Map, dig

_RESTART_POLICY = ("template", "spec", "restartPolicy")
_MOST_INDEXES = 100_000
_INDEXES = re.compile("[0-9]{1,18}(-[0-9]{1,18})?(,[0-9]{1,18}(-[0-9]{1,18})?)*")
# For each field of a schedule: its name, its range, and the words that stand for its numbers.
_CRON_FIELDS = (
    ("minute", 0, 59, ""),
    ("hour", 0, 23, ""),
    ("day of the month", 1, 31, ""),
    ("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    ("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
)
_CRON_WORDS = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"]


def _check_restart_policy(spec: Map) -> Iterator[Problem]:
    if dig(spec, "template", "spec") is None:
        return
    policy = dig(spec, *_RESTART_POLICY)
    if not policy:
        yield missing(*_RESTART_POLICY, why="in a Job")._replace(help="write Never or OnFailure")
    elif policy == "Always":
        yield bad_value("must be Never or OnFailure in a Job", *_RESTART_POLICY)
    elif policy == "OnFailure" and "podFailurePolicy" in spec:
        yield conflict(
            "must be Never beside podFailurePolicy", *_RESTART_POLICY, related=[("podFailurePolicy",)]
        )


def _check_indexes(spec: Map) -> Iterator[Problem]:
    if "maxFailedIndexes" in spec:
        if "backoffLimitPerIndex" not in spec:
            yield missing("backoffLimitPerIndex", why="beside maxFailedIndexes")
        if spec["maxFailedIndexes"] > spec.get("completions", 1):
            yield conflict("must not be above completions", "maxFailedIndexes", related=[("completions",)])
    if spec.get("completionMode") != "Indexed":
        return
    if "completions" not in spec and "parallelism" in spec:
        yield missing("completions", why="when completionMode is Indexed")
    if spec.get("parallelism", 1) > _MOST_INDEXES:
        yield bad_value(f"must be at most {_MOST_INDEXES} when completionMode is Indexed", "parallelism")
    is_large = spec.get("completions", 1) > _MOST_INDEXES and "backoffLimitPerIndex" in spec
    if is_large and "maxFailedIndexes" not in spec:
        yield missing(
            "maxFailedIndexes", why=f"beside backoffLimitPerIndex above {_MOST_INDEXES} completions"
        )


def _check_success_rules(spec: Map) -> Iterator[Problem]:
    if spec.get("completionMode") != "Indexed" or "completions" not in spec:
        return
    for index, rule in enumerate(dig(spec, "successPolicy", "rules") or ()):
        at, most = ("successPolicy", "rules", index), spec["completions"]
        if _INDEXES.fullmatch(indexes := rule.get("succeededIndexes", "")):
            ends = [int(each) for each in re.split("[-,]", indexes)]
            if ends != sorted(set(ends)):
                yield bad_value("must be in ascending order", *at, "succeededIndexes")
                continue
            if ends[-1] >= most:
                yield conflict(
                    "must be below completions", *at, "succeededIndexes", related=[("completions",)]
                )
                continue
            spans = (each.split("-") for each in indexes.split(","))
            most = sum(int(span[-1]) - int(span[0]) + 1 for span in spans)
        if rule.get("succeededCount", 0) > most >= 0:
            message = "must not be above the number of indexes"
            yield conflict(message, *at, "succeededCount", related=[("completions",), at])


def _check_failure_rules(spec: Map) -> Iterator[Problem]:
    if "podFailurePolicy" not in spec:
        return
    if spec.get("podReplacementPolicy") == "TerminatingOrFailed":
        yield conflict("must be Failed beside podFailurePolicy", "podReplacementPolicy")
    names = [
        container.get("name", "") for _, container in all_containers(dig(spec, "template", "spec") or {})
    ]
    for index, rule in enumerate(spec["podFailurePolicy"].get("rules", ())):
        at = "podFailurePolicy", "rules", index
        if rule.get("action") == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield conflict(
                "can be FailIndex only with backoffLimitPerIndex",
                *at,
                "action",
                related=[("backoffLimitPerIndex",)],
            )
        name = dig(rule, "onExitCodes", "containerName")
        if name is not None and name not in names:
            at_name, help = (*at, "onExitCodes", "containerName"), suggestion(name, names)
            yield conflict(
                "names no container of the pod", *at_name, related=[("template", "spec")], help=help
            )


_FAILURE_RULE = fields(
    exclusive("batch.v1.PodFailurePolicyRule"),
    onExitCodes=fields(
        when("operator", "In", fields(values=each(test(bool, "must not be 0")))),
        values=all_of(at_most(255), test(lambda codes: codes == sorted(codes), "must be in ascending order")),
    ),
    onPodConditions=all_of(
        at_most(20), each(fields(type=QUALIFIED_NAME, status=among("True False Unknown")))
    ),
)
_SUCCESS_RULE = fields(
    test(lambda rule: rule, "must have succeededIndexes or succeededCount"),
    succeededCount=at_least(0),
    succeededIndexes=test(_INDEXES.fullmatch, "must be indexes such as 0,2-4"),
)
_JOB_SPEC = fields(
    _check_restart_policy,
    _check_indexes,
    _check_failure_rules,
    since(31, _check_success_rules),
    when(
        "completionMode",
        "NonIndexed",
        forbidden("backoffLimitPerIndex"),
        since(31, forbidden("successPolicy")),
        default="NonIndexed",
    ),
    parallelism=at_least(0),
    completions=at_least(0),
    activeDeadlineSeconds=at_least(0),
    backoffLimit=at_least(0),
    backoffLimitPerIndex=at_least(0),
    maxFailedIndexes=at_least(0),
    ttlSecondsAfterFinished=at_least(0),
    managedBy=since(32, all_of(DOMAIN_PREFIXED_PATH, at_most(63, "characters"))),
    podFailurePolicy=fields(rules=all_of(at_most(20), each(_FAILURE_RULE))),
    successPolicy=since(31, fields(rules=all_of(at_most(20), each(_SUCCESS_RULE)))),
    template=pods.TEMPLATE,
    not_empty="completionMode podReplacementPolicy",
)


def _check_job(job: Map) -> Iterator[Problem]:
    spec, name = job.get("spec", {}), dig(job, "metadata", "name") or ""
    count = spec.get("completions", 1) if spec.get("completionMode") == "Indexed" else 0
    if count > 0 and name and any(DNS_LABEL(f"{name}-{count - 1}")):
        yield conflict("must be a host name, with an index after it, in an Indexed Job", "metadata", "name")
    if spec.get("manualSelector"):
        problems = [*required("selector")(spec), *check_selector_matches(spec)]
        yield from (problem.under("spec") for problem in problems)
        return
    if len(name) > 63:
        yield bad_value(f"must have at most 63 characters, not {len(name)}", "metadata", "name")
    # The server labels the pods with the Job's name and its new uid, and selects them by those.
    generated = {f"{prefix}job-name": name for prefix in ("", "batch.kubernetes.io/")}
    labels = dig(spec, "template", "metadata", "labels") or {}
    for key, value in labels.items():
        if name and (
            generated.get(key, value) != value
            or key in ("controller-uid", "batch.kubernetes.io/controller-uid")
        ):
            yield conflict(
                "is for the server to set", "spec", "template", "metadata", "labels", key, help="remove it"
            )
    if selector := spec.get("selector"):
        wanted = selector.get("matchLabels", {})
        needs_own_label = any(
            each.get("operator") in ("In", "Exists") and each.get("key") not in generated
            for each in selector.get("matchExpressions", ())
        )
        if needs_own_label or any(generated.get(key) != value for key, value in wanted.items()):
            yield conflict("needs manualSelector: true", "spec", "selector", help="or remove the selector")


def _cron_number(word: str, least: int, names: str) -> int | None:
    if word.lower() in names.split():
        return least + names.split().index(word.lower())
    return int(word) if re.fullmatch(r"\+?[0-9]{1,9}", word) else None


def _is_cron_range(text: str, least: int, most: int, names: str) -> bool:
    span, *steps = text.split("/")
    if len(steps) > 1 or (steps and not _cron_number(steps[0], 0, "")):
        return False
    ends = span.split("-")
    if ends[0] in ("*", "?"):
        return True
    first, last = _cron_number(ends[0], least, names), _cron_number(ends[-1], least, names)
    return len(ends) <= 2 and first is not None and last is not None and least <= first <= last <= most


def _check_schedule(schedule: str) -> Iterator[Problem]:
    parts = schedule.split()
    if "TZ" in schedule:
        yield bad_value("must not name a time zone", help="use the field timeZone")
    elif schedule.startswith("@every "):
        if parse_duration(schedule.removeprefix("@every ")) is None:
            yield bad_value('must have a duration such as 1h30m after "@every"')
    elif schedule.startswith("@"):
        yield from among(" ".join(_CRON_WORDS))(schedule)
    elif len(parts) != len(_CRON_FIELDS):
        yield bad_value(
            f"must have 5 fields, not {len(parts)}", help="minute, hour, day, month, day of the week"
        )
    else:
        for part, (name, least, most, words) in zip(parts, _CRON_FIELDS, strict=True):
            if not all(_is_cron_range(each, least, most, words) for each in part.split(",") if each):
                yield bad_value(f"has a wrong {name}, which goes from {least} to {most}")


@cache
def _time_zones() -> set[str]:
    from zoneinfo import available_timezones

    return available_timezones()


def _check_time_zone(name: str) -> Iterator[Problem]:
    if not _time_zones():
        yield unchecked("this machine has no database of time zones")
    elif name not in _time_zones():
        # Only the first candidates are compared.
        zones = sorted(_time_zones(), key=lambda zone: (zone[:2].lower() != name[:2].lower(), zone))
        yield bad_value("must be a time zone such as Europe/Berlin", help=suggestion(name, zones))


def _check_job_template(spec: Map) -> Iterator[Problem]:
    if "parallelism" not in spec and "completions" not in spec:  # only a Job gets a default for these
        yield from when("completionMode", "Indexed", required("completions"))(spec)
    yield from forbidden("selector", "in a CronJob")(spec)
    if spec.get("manualSelector"):
        yield conflict("must not be true in a CronJob", "manualSelector")


_CRON_JOB_SPEC = fields(
    schedule=_check_schedule,
    timeZone=_check_time_zone,
    startingDeadlineSeconds=at_least(0),
    successfulJobsHistoryLimit=at_least(0),
    failedJobsHistoryLimit=at_least(0),
    jobTemplate=fields(spec=all_of(_JOB_SPEC, _check_job_template), required="spec"),
    not_empty="timeZone",
)

KINDS = {
    "batch.v1.CronJob": KindRules(
        fields(spec=_CRON_JOB_SPEC, required="spec"),
        name=all_of(at_most(52, "characters"), DNS_SUBDOMAIN),
        ignored=lambda data, minor: [("spec", "jobTemplate", "metadata")],
    ),
    "batch.v1.Job": KindRules(
        fields(_check_job, spec=fields(_JOB_SPEC, selector=LABEL_SELECTOR), required="spec")
    ),
}
