"""Change the name, tag or digest of container images."""

from krm.common.entries import Image
from krm.common.unmatched import may_suggest
from krm.kyaml.model.errors import did_you_mean
from krm.resources.patterns import is_simple, require_valid
from krm.sdk import ResourceList, function

from .config import ImageTagTransformer, SetImage
from .reference import Reference, moved, possible_names
from .sites import Sites


@function("image", ImageTagTransformer, SetImage, idempotent=True)
def run(items: ResourceList, config: ImageTagTransformer) -> None:
    sites = Sites.of(items, config)
    if config.image_tag:
        _apply(items, sites, config.image_tag)
    if config.from_registry:
        for site in sites.all:
            sites.write(site, moved(site.image, config.from_registry, config.to_registry))


def _apply(items: ResourceList, sites: Sites, entry: Image) -> None:
    require_valid(entry.name, entry.at)
    matching = sites.called(entry.name)
    for site in matching:
        before = site.image
        for turn in range(site.times_found if entry.tag_suffix else 1):  # nothing else changes it twice
            if not turn or site.is_called(entry.name):
                sites.write(site, str(Reference.parse(site.image).updated(entry)))
        if surprise := _surprise(entry, before, site.image):
            message = f'"{before}" becomes "{site.image}": {surprise[0]}'
            items.warn("image-surprise", message, at=entry.at, help=surprise[1], resource=site.resource)
    if not matching and not _is_done(sites, entry):
        message = f'no container uses the image "{entry.name}"'
        help = _nearest(sites, entry.name) if may_suggest(items) else ""
        help = help or "fix or remove the entry; a base may have renamed the image"
        items.warn("image-unmatched", message, at=entry.at, help=help)


def _surprise(entry: Image, before: str, after: str) -> tuple[str, str] | None:
    """What the entry did that its text does not suggest, and the fix."""
    old = Reference.parse(before)
    if old.name != entry.name and is_simple(entry.name) and entry.name not in possible_names(before):
        return 'a "." in the name matches any character', 'write "\\." for a dot'
    if entry.tag_suffix and (entry.new_tag or entry.digest):
        return "tagSuffix is ignored beside newTag or digest", "put the suffix in newTag"
    if entry.tag_suffix and not old.tag:
        return "there is no tag to extend", "use newTag"
    if entry.tag_suffix and after != str(old.updated(entry)):
        return "kustomize adds tagSuffix twice", "use newTag"
    if entry.tag_suffix and old.digest:
        return "tagSuffix drops the digest", "give newTag and digest"
    if ":" in Reference.parse(after).tag and ":" not in old.tag:
        return "that is two tags", "put the name in newName, the tag in newTag and the digest in digest"
    return None


def _is_done(sites: Sites, entry: Image) -> bool:
    """Whether an earlier run has renamed the image, and left it as this entry would."""
    renamed = sites.called(entry.new_name) if entry.new_name and is_simple(entry.new_name) else []
    return any(str(Reference.parse(site.image).updated(entry)) == site.image for site in renamed)


def _nearest(sites: Sites, name: str) -> str:
    used = (Reference.parse(site.image).name for site in sites.all)
    names = {each.rpartition("/")[2]: each for each in used}
    if same_ending := names.get(Reference.parse(name).name.rpartition("/")[2]):
        return f'did you mean "{same_ending}"?'
    return did_you_mean(name, names.values())
