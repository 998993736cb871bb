"""The images in a Kptfile that krm runs itself: those of kpt's catalog with a counterpart, and its own."""

import re
from typing import NamedTuple

import krm_functions
from krm.base.errors import InputError
from krm.model.items.results import Result
from krm.orchestrator.packages.kptfile import PipelineEntry
from krm.sdk import Function, Resource

_CATALOG = "ghcr.io/kptdev/krm-functions-catalog"
_CATALOG_PREFIXES = ("", _CATALOG, "gcr.io/kpt-fn")
_OWN_PREFIX = "localhost/krm"
_ANY_FUNCTION = "krm-fn"

Version = tuple[int, int]


class Counterpart(NamedTuple):
    function: str
    oldest: Version
    newest: Version
    """The releases of kpt's function whose behaviour ours follows."""
    before: str = ""
    """What the older releases do otherwise."""
    takes_no_config_from: Version = (0, 0)
    """The older releases refuse an absent or empty config."""


_COUNTERPARTS = {
    "apply-replacements": Counterpart("apply-replacements", (0, 1), (0, 1)),
    "apply-setters": Counterpart("apply-setters", (0, 1), (0, 2), takes_no_config_from=(0, 2)),
    "ensure-name-substring": Counterpart("ensure-name-substring", (0, 1), (0, 2)),
    "kubeconform": Counterpart("kubeconform", (0, 1), (0, 1)),
    "kubeval": Counterpart("kubeconform", (0, 1), (0, 4)),
    "list-setters": Counterpart("list-setters", (0, 1), (0, 1)),
    "remove-local-config-resources": Counterpart("remove-local-config-resources", (0, 1), (0, 1)),
    "search-replace": Counterpart("search-replace", (0, 1), (0, 2)),
    "set-annotations": Counterpart("set-annotations", (0, 1), (0, 1)),
    "set-image": Counterpart("set-image", (0, 1), (0, 1)),
    "set-labels": Counterpart(
        "set-labels", (0, 2), (0, 2), "also labels local-config items, and adds keys to every selector"
    ),
    "set-namespace": Counterpart(
        "set-namespace", (0, 4), (0, 4), "chooses otherwise which custom resources and subjects to move"
    ),
    "starlark": Counterpart("starlark", (0, 1), (0, 5)),
}


class Image(NamedTuple):
    prefix: str
    name: str
    tag: str
    digest: str


def parse_image(entry: PipelineEntry) -> Image:
    rest, _, digest = entry.image.partition("@")
    prefix, _, last = rest.rpartition("/")
    name, _, tag = last.partition(":")
    return Image(prefix, name, entry.tag or tag, digest)


def own_function(entry: PipelineEntry, config: Resource | None, results: list[Result]) -> Function | None:
    """Return the function that stands in for the entry's image, if there is one."""
    image, kind = parse_image(entry), config.kind if config else ""
    if image.prefix == _OWN_PREFIX:
        is_named = image.name in krm_functions.NAMES
        function = krm_functions.for_name_and_kind(image.name, kind) if is_named else None
        function = krm_functions.for_kind(kind) if image.name == _ANY_FUNCTION else function
        return function if function and function.pure else None
    counterpart = _COUNTERPARTS.get(image.name)
    if image.prefix not in _CATALOG_PREFIXES or counterpart is None:
        return None
    if pinned := re.search(r"(\d{1,9})\.(\d{1,9})", image.tag):
        version = int(pinned[1]), int(pinned[2])
        if not counterpart.oldest <= version <= counterpart.newest:
            results.append(_version_warning(entry, counterpart, version))
        if version < counterpart.takes_no_config_from and not (config and config.body.get("data")):
            message = f"{image.name}:{image.tag} fails without a config that has data"
            raise InputError("field-missing", message, entry.at, "give it one, or pin a later version")
    return krm_functions.load(counterpart.function)


def full_name(entry: PipelineEntry) -> str:
    """Return the image as kpt names it to the engine."""
    image = parse_image(entry)
    tag = f":{image.tag or 'latest'}" if image.tag or not image.digest else ""
    return f"{image.prefix or _CATALOG}/{image.name}{tag}" + (f"@{image.digest}" if image.digest else "")


def require_exact_tag(entry: PipelineEntry) -> None:
    if entry.tag and not re.fullmatch(r"\w[\w.-]*", entry.tag):
        message = f'krm asks no registry for its tags, and so cannot resolve "{entry.tag}"'
        raise InputError("function-missing", message, entry.tag.at, "give the exact tag")


def _version_warning(entry: PipelineEntry, counterpart: Counterpart, version: Version) -> Result:
    is_older = version < counterpart.oldest
    followed = "v{}.{}".format(*(counterpart.oldest if is_older else counterpart.newest))
    pinned = "v{}.{}".format(*version)
    difference = counterpart.before if is_older and counterpart.before else "may behave otherwise"
    message = f"krm's {counterpart.function} follows kpt's {followed}; the pinned {pinned} {difference}"
    help = f"look at the result, and pin {followed}"
    return Result("warning", "function-version", message, (entry.tag or entry.image).at, help)
