"""Report the references whose object is missing, and the health checks that can never pass."""

import re
from collections.abc import Sequence

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Key, Path, Reference, Suggestion, dig, guessed_references, nearest, text_at

from .evidence import Evidence, Verdict
from .parts import check_parts

# Below this, names share no more than a word such as "-config".
_CLOSE_ENOUGH = 0.8
# Any other key, such as `clientSecret`, may hold a password.
_KEY_OF_A_NAME = re.compile(r"(?i)name$|^existing|^envFrom|configmap")


def check_targets(references: Sequence[Reference], evidence: Evidence, items: ResourceList) -> None:
    missing: dict[Key, list[Reference]] = {}
    attached: set[tuple[Resource, Path]] = set()
    for reference in references:
        if reference.is_optional and reference.field[1] == "tls":
            _check_certificate(reference, evidence, items)
        if reference.is_optional or _is_ignored(reference):
            continue
        # Wherever cert-manager runs, it reads the Secrets there.
        if reference.owner.kind == "ClusterIssuer" and _is_elsewhere(reference.target, evidence):
            continue
        if _lacks_namespace(reference):
            _report_health_check(reference, evidence, items)
        elif evidence.verdict(reference.target):
            missing.setdefault(reference.target, []).append(reference)
        else:
            if reference.target.kind == "Gateway":
                attached.add((reference.owner, reference.field[:-2]))
            check_parts(reference, evidence.inventory.sources_of(reference.target), items)
    for target, users in missing.items():
        if verdict := evidence.verdict(target):
            help = help_for(users[0].target, verdict, evidence)
            for reference in users:
                # A route that several clusters share names the Gateways of them all, and works with one.
                is_spare = (reference.owner, reference.field[:-2]) in attached and not verdict.is_typo
                report_missing(
                    reference, verdict._replace(is_suspicion=True) if is_spare else verdict, help, items
                )


def check_guessed_targets(known: Sequence[Reference], evidence: Evidence, items: ResourceList) -> None:
    """Report the fields outside the table whose key speaks of an object, if there is a sign of a mistake."""
    fields = {(each.owner, each.field) for each in known}
    for resource in evidence.cluster.resources:
        for reference in guessed_references(resource):
            if (resource, reference.field) in fields or reference.is_optional or deploys_elsewhere(resource):
                continue
            is_surely_a_name = bool(_KEY_OF_A_NAME.search(str(reference.field[-1])))
            if verdict := evidence.guessed_verdict(reference, is_surely_a_name):
                report_missing(reference, verdict, verdict.near_miss, items)
            else:
                check_parts(reference, evidence.inventory.sources_of(reference.target), items, is_guess=True)


def _check_certificate(reference: Reference, evidence: Evidence, items: ResourceList) -> None:
    """Without its Secret, a route gets the default certificate, which may be meant."""
    key = reference.target
    if evidence.inventory.has(key):
        return
    names = evidence.inventory.index_beside(key)
    endings = (each for each in names.with_other_words(key.name) if _is_other_ending(each, key.name))
    if meant := next(endings, None) or names.typo(key.name):
        help = Suggestion(key.name, meant)
        report_missing(reference, Verdict(True, help, is_suspicion=True), help, items)


def _is_other_ending(one: str, other: str) -> bool:
    return one.removesuffix("-secret") == other.removesuffix("-secret")


def _is_elsewhere(key: Key, evidence: Evidence) -> bool:
    return any(each != key.namespace for each in evidence.inventory.namespaces_of(key))


def _is_ignored(reference: Reference) -> bool:
    """Return whether the controller does not read the field, or looks for the object in another cluster."""
    spec, field = reference.owner.body.get("spec"), reference.field
    if "healthChecks" in field:
        return bool(dig(spec, "wait") or dig(spec, "kubeConfig"))
    if reference.is_in_values or field == ("spec", "serviceAccountName"):
        return deploys_elsewhere(reference.owner)
    if field[1] == "chartRef":  # validation reports any other kind
        return reference.target.kind not in ("OCIRepository", "HelmChart", "ExternalArtifact")
    # Traefik's own services, and the objects of its other providers, have names such as api@internal.
    return "@" in reference.target.name


def deploys_elsewhere(declaration: Resource) -> bool:
    """Return whether a Flux object or an Application deploys to another cluster than its own."""
    spec = declaration.body.get("spec")
    if declaration.group != "argoproj.io":
        return bool(dig(spec, "kubeConfig"))
    destination = text_at(spec, "destination", "server") or text_at(spec, "destination", "name")
    return destination.rstrip("/") not in ("", "in-cluster", "https://kubernetes.default.svc")


def _lacks_namespace(reference: Reference) -> bool:
    """Return whether a health check leaves out the namespace, which kustomize-controller does not fill in."""
    is_health_check = "healthChecks" in reference.field
    return is_health_check and bool(reference.target.namespace) and not text_at(reference.entry, "namespace")


def _report_health_check(reference: Reference, evidence: Evidence, items: ResourceList) -> None:
    owner, field, target, entry, _ = reference
    group, _, version = text_at(entry, "apiVersion").rpartition("/")
    is_flux_object = group.endswith(".fluxcd.io")
    if is_flux_object or items.schema.known_scope(group, version, target.kind) is False:
        found = [each for each in evidence.inventory.namespaces_of(target) if each]
        items.warn(
            "health-check-stuck",
            f"{owner} waits for the {target.kind} {target.name} in no namespace, so it never becomes ready",
            help=f"add `namespace: {found[0]}`" if len(found) == 1 else "add the namespace to the entry",
            resource=owner,
            field=field[:-1],
        )


def report_missing(reference: Reference, verdict: Verdict, help: str, items: ResourceList) -> None:
    owner, field, target, _, _ = reference
    message = f"{owner} names the {target.kind} {target.full_name}, which nothing defines"
    is_flux = owner.group.endswith((".fluxcd.io", "fluxcd.controlplane.io")) and not reference.is_in_values
    if not is_flux:
        is_misspelt = isinstance(verdict.near_miss, Suggestion) and verdict.near_miss.wrong == target.name
        code = "reference-misspelt" if is_misspelt else "reference-missing"
    elif "dependsOn" in field:
        code = "flux-dependency-missing"
        message = f"{Key.of(owner).full_name} depends on {target.full_name}, which nothing renders"
        message += ", so it waits for ever"
    else:
        code = "flux-reference-missing"
    is_harmless = "eventSources" in field and not verdict.near_miss  # an Alert only goes without
    is_suspended = dig(owner.body, "spec", "suspend") is True
    items.warn(
        code,
        message,
        help=help,
        resource=owner,
        field=field,
        severity="warning" if verdict.is_mistake and not is_harmless else "info",
        # Each overlay of an app lacks the same object, in a namespace of its own.
        cause=str(target if verdict.near_miss or is_flux else target._replace(namespace="")),
        is_suspicion=verdict.is_suspicion
        or "eventSources" in field
        or (is_suspended and not verdict.is_typo),
    )


def help_for(target: Key, verdict: Verdict, evidence: Evidence) -> str:
    name = str(target) if target.namespace else f"{target.kind}/{target.name}"
    otherwise = f"if the cluster has it, list {name} under `existing:` in .krm.yaml"
    if verdict.near_miss or not verdict.is_mistake:
        return verdict.near_miss or otherwise
    meant = nearest(target.name, evidence.inventory.names_beside(target), _CLOSE_ENOUGH)
    return Suggestion(target.name, meant) if meant else otherwise
