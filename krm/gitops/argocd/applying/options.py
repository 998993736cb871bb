"""Sync options, hooks and waves as they are written. Argo CD matches each exactly, and ignores the rest."""

import re
from collections.abc import Iterator

from krm.base.source import Path
from krm.base.suggestion import Suggestion, did_you_mean, nearest_in_any_case, typo_of
from krm.kyaml.nodes import texts_at
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

PREFIX = "argocd.argoproj.io/"
_IN_BOTH = (
    *("Delete=false", "Delete=confirm", "Prune=false", "Prune=confirm", "PruneLast=true", "Replace=true"),
    *("ServerSideApply=true", "SkipDryRunOnMissingResource=true", "Validate=false"),
)
_IN_APPLICATION = (
    *_IN_BOTH,
    *("ApplyOutOfSyncOnly=true", "ClientSideApplyMigration=false", "CreateNamespace=true"),
    *("FailOnSharedResource=true", "RespectIgnoreDifferences=true"),
    *("PrunePropagationPolicy=background", "PrunePropagationPolicy=orphan"),
)
_IN_ANNOTATION = (*_IN_BOTH, "Force=true", "ServerSideApply=false")
# These only spell out what happens anyway, so it does no harm that they are ignored.
_DEFAULTS = re.compile(
    r"(?i)(ClientSideApplyMigration|Delete|Prune|Validate)=true|PrunePropagationPolicy=foreground"
    r"|(ApplyOutOfSyncOnly|CreateNamespace|FailOnSharedResource|Force|PruneLast|Replace"
    r"|RespectIgnoreDifferences|ServerSideApply|SkipDryRunOnMissingResource)=false"
)
_OTHER_PLACES = {
    **dict.fromkeys(_IN_ANNOTATION, f"it works only in an object's annotation {PREFIX}sync-options"),
    **dict.fromkeys(_IN_APPLICATION, "it works only in the Application's syncPolicy.syncOptions"),
    "ServerSideDiff=true": f"it belongs in the Application's annotation {PREFIX}compare-options",
}
_UNKNOWN = "Argo CD has no such option"
_WORDS = {
    "hook": ("PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete", "Skip"),
    "hook-delete-policy": ("HookSucceeded", "HookFailed", "BeforeHookCreation"),
}
_ANNOTATIONS = [PREFIX + name for name in ("sync-options", "sync-wave", "compare-options", *_WORDS)]
WAVE = re.compile(r"[-+]?[0-9]{1,18}")


class SyncOptions:
    """The options of an Application, together with those of its objects."""

    def __init__(self, application: Resource) -> None:
        self._common = _common_options(application)

    def has(self, option: str, resource: Resource | None = None) -> bool:
        return option in self._common or (resource is not None and option in own_options(resource))

    def value(self, name: str, resource: Resource) -> str:
        """Return an option's value. The object's own beats the Application's."""
        pairs = (each.partition("=") for each in (*own_options(resource), *self._common))
        return next((value for key, _, value in pairs if key == name), "")


def own_options(resource: Resource) -> list[str]:
    return _entries(resource.annotations.get(f"{PREFIX}sync-options", ""))


def has_unknown_hook(resource: Resource) -> bool:
    """Return whether the object is a hook for no phase at all."""
    annotations = resource.annotations
    if f"{PREFIX}hook" not in annotations or "helm.sh/hook" in annotations:
        return False
    return set(_entries(annotations[f"{PREFIX}hook"])).isdisjoint(_WORDS["hook"])


def ignored_in_application(application: Resource) -> Iterator[Result]:
    for index, option in enumerate(_common_options(application)):
        field = ("spec", "syncPolicy", "syncOptions", index)
        yield from _unless_among(_IN_APPLICATION, option, application, field)


def ignored_in_annotations(resource: Resource) -> Iterator[Result]:
    for key, text in resource.annotations.items():
        field, name = ("metadata", "annotations", key), key.removeprefix(PREFIX)
        if key not in _ANNOTATIONS:
            if key.startswith("arg") and (meant := typo_of(key, _ANNOTATIONS)):
                yield ignored(f'the annotation "{key}"', Suggestion(key, meant), resource, field)
        elif name == "sync-options":
            for option in _entries(text):
                yield from _unless_among(_IN_ANNOTATION, option, resource, field)
        elif name == "sync-wave" and not WAVE.fullmatch(text):
            yield ignored(f'the sync-wave "{text}"', "write a whole number", resource, field)
        elif name in _WORDS:
            for word in sorted(set(_entries(text)) - set(_WORDS[name])):
                help = did_you_mean(word, _WORDS[name], f"write one of {', '.join(_WORDS[name])}")
                yield ignored(f'the {name} "{word}"', help, resource, field)


def _common_options(application: Resource) -> list[str]:
    return texts_at(application.body, "spec", "syncPolicy", "syncOptions")


def _entries(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def _unless_among(known: tuple[str, ...], option: str, resource: Resource, field: Path) -> Iterator[Result]:
    if option in known or _DEFAULTS.fullmatch(option):
        return
    meant = nearest_in_any_case(option, known, 0.8)
    otherwise = "give each option an entry of its own" if "," in option else _UNKNOWN
    help = _OTHER_PLACES.get(option) or (
        Suggestion(option, meant) if meant and "," not in option else otherwise
    )
    result = ignored(f'the sync option "{option}"', help, resource, field)
    yield result._replace(is_suspicion=help == _UNKNOWN)


def ignored(what: str, help: str, resource: Resource, field: Path) -> Result:
    return Result.about(
        resource, field, "argocd-option-ignored", f"Argo CD ignores {what} of {resource}", help, what
    )
