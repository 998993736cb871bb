"""The phases and waves of a sync."""

from collections.abc import Sequence

from krm.gitops.argocd.applying.options import PREFIX, WAVE, SyncOptions
from krm.gitops.argocd.tracking import hook_names
from krm.gitops.core.applier import Stage
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd, is_crd

_PHASES = ("PreSync", "Sync", "PostSync")
_PHASE_OF_HOOK = {
    **{name: number for number, name in enumerate(_PHASES)},
    **dict.fromkeys(("pre-install", "pre-upgrade"), 0),
    **dict.fromkeys(("post-install", "post-upgrade"), 2),
}


def sync_stages(resources: Sequence[Resource], options: SyncOptions) -> list[Stage]:
    """Return a stage for each wave of each phase, after one that looks up the kinds."""
    places = {each: place for each in resources if (place := phase_and_wave(each))}
    defined = {(crd.group, crd.kind): each for each in places if is_crd(each) for crd in [Crd(each)]}
    namespaces = {each.name: each for each in places if (each.group, each.kind) == ("", "Namespace")}
    # Argo CD moves a Namespace and a CRD up to the first object that needs it.
    for resource, place in places.items():
        for needed in (defined.get((resource.group, resource.kind)), namespaces.get(resource.namespace)):
            if needed:
                places[needed] = min(place, places[needed])
    waves: dict[tuple[int, int], list[Resource]] = {}
    for resource, place in places.items():
        waves.setdefault(place, []).append(resource)
    looked_up = [
        each
        for each in places
        if (each.group, each.kind) not in defined
        and not options.has("SkipDryRunOnMissingResource=true", each)
    ]
    stages = [Stage("", (), looked_up=looked_up)]
    for (phase, wave), members in sorted(waves.items()):
        stages.append(Stage(f"{_PHASES[phase]}, wave {wave}", members, awaited=members))
    return stages


def phase_and_wave(resource: Resource) -> tuple[int, int] | None:
    """Return when an object is first applied, or None for a hook on failure or deletion."""
    annotations = resource.annotations
    phases = [_PHASE_OF_HOOK[name] for name in hook_names(resource) or ["Sync"] if name in _PHASE_OF_HOOK]
    texts = (annotations.get(key, "") for key in (f"{PREFIX}sync-wave", "helm.sh/hook-weight"))
    return (min(phases), int(next(filter(WAVE.fullmatch, texts), 0))) if phases else None
