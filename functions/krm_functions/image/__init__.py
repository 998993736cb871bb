"""Change the name, tag or digest of container images."""

from collections.abc import Collection

from krm.base.errors import did_you_mean
from krm.kyaml.nodes import dig
from krm.model.entries import Image
from krm.model.resources.named_paths import path_to
from krm.model.resources.patterns import is_simple, require_valid
from krm.sdk import ResourceList, function
from krm.sdk.common.outcomes.earlier_writes import Write, report_undone, standing_writes
from krm_functions._shared.set_images import note_set_image

from .config import ImageTagTransformer
from .reference import Reference, hub_spellings, moved, possible_names
from .sites import Sites


@function("image", ImageTagTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: ImageTagTransformer) -> None:
    sites = Sites.of(items, config)
    if config.image_tag:
        _apply(items, sites, config, config.image_tag)
    if config.from_registry:
        for site in sites.all:
            sites.write(site, moved(site.image, config.from_registry, config.to_registry))
        for mention in sites.all_mentions:
            if (
                mention.is_image_field
                and not mention.is_in_container
                and mention.image.startswith(config.from_registry)
                and moved(mention.image, config.from_registry, config.to_registry) != mention.image
            ):
                mention.report_missed(items, config.at)


def _apply(items: ResourceList, sites: Sites, config: ImageTagTransformer, entry: Image) -> None:
    # kustomize puts ^ before the name, so * matches every image.
    require_valid(entry.name.removeprefix("*"), entry.at)
    matching = sites.called(entry.name)
    old_images = dict.fromkeys(site.image for site in matching)
    for site in matching:
        before = site.image
        earlier = [each for each in standing_writes(site.resource, config, site.key) if _retags(each)]
        for turn in range(site.times_found if entry.tag_suffix else 1):  # nothing else changes it twice
            if not turn or site.is_called(entry.name):
                sites.write(site, str(Reference.parse(site.image).updated(entry)))
        if config.like_kustomize:
            note_set_image(site.resource, config, site.image)
        if surprise := _surprise(entry, before, site.image):
            message = f'"{before}" becomes "{site.image}": {surprise[0]}'
            items.warn("image-surprise", message, at=entry.at, help=surprise[1], resource=site.resource)
        if earlier and (entry.new_tag or entry.digest):
            help = "images: runs after patches; set the tag in one of them"
            report_undone(items, site.resource, earlier, entry.at, help)
    if matching and len(spellings := hub_spellings(entry.name)) > 1:
        _report_other_spellings(items, sites, entry, spellings, old_images)
    if matching and sites.has_mentions:
        _report_missed(items, sites, entry, old_images)
    elif not matching and not _is_done(sites, entry):
        _report_unmatched(items, sites, entry)


def _retags(write: Write) -> bool:
    """Return whether a patch did no more to one workload's image than to give it a tag or a digest."""
    old, new = Reference.parse(write.text_before or ""), Reference.parse(write.text or "")
    return write.is_specific and old.name == new.name and bool(new.tag or new.digest)


def _report_missed(items: ResourceList, sites: Sites, entry: Image, old_images: Collection[str]) -> None:
    for name in dict.fromkeys(Reference.parse(image).name for image in old_images):
        for mention in sites.mentions_of(name):
            # An entry's name may hold a tag, and is then for that tag alone.
            is_meant = mention.image in old_images or (
                mention.is_image_field and ":" not in entry.name.rpartition("/")[2]
            )
            after = Reference.parse(mention.image).updated(entry)
            if mention.is_repository:
                is_meant, after = True, Reference(after.name, "", "")
            if is_meant and str(after) != mention.image and dig(mention.parent, mention.key) != str(after):
                mention.report_missed(items, entry.at)


def _report_other_spellings(
    items: ResourceList, sites: Sites, entry: Image, spellings: list[str], old_images: Collection[str]
) -> None:
    """Warn of containers that run the very image that the entry changed, with or without `docker.io/`."""
    versions = {Reference.parse(image)[1:] for image in old_images}
    for spelling in spellings:
        if spelling in (entry.name, entry.new_name):
            continue
        for site in sites.called(spelling):
            old = Reference.parse(site.image)
            is_changed = old.updated(entry)[1:] != old[1:] or entry.new_name not in ("", *spellings)
            if old[1:] in versions and is_changed:
                path = (*(path_to(site.resource.body, site.parent) or ()), site.key)
                message = f'the entry passes over "{site.image}" in {site.resource}, which is the same image'
                help = f'names are compared as text; add an entry for "{spelling}"'
                items.warn(
                    "image-missed", message, at=entry.at, help=help, resource=site.resource, field=path
                )


def _report_unmatched(items: ResourceList, sites: Sites, entry: Image) -> None:
    from krm_functions._shared.unmatched import may_suggest

    message = f'no container uses the image "{entry.name}"'
    if mention := next(
        (each for each in sites.mentions_of(entry.name) if each.is_image_field or "/" in entry.name), None
    ):
        why = "" if mention.is_in_container else ", where images are not looked for"
        help = f"it is in {mention}{why}; {mention.help}"
    else:
        help = _nearest(sites, entry.name) if may_suggest(items) else ""
    help = help or "fix or remove the entry; a base may have renamed the image"
    items.warn("image-unmatched", message, at=entry.at, help=help)


def _surprise(entry: Image, before: str, after: str) -> tuple[str, str] | None:
    """Return what the entry did that its text does not suggest, and the fix."""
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
    """Return whether an earlier run has renamed the image, and left it as this entry would."""
    renamed = sites.called(entry.new_name) if entry.new_name and is_simple(entry.new_name) else []
    return any(str(Reference.parse(site.image).updated(entry)) == site.image for site in renamed)


def _nearest(sites: Sites, name: str) -> str:
    for site in sites.all:
        if site.parent.get("name") == name and (image := Reference.parse(site.image).name):
            return f'that is the name of a container; an entry goes by the image, "{image}"'
    used = (Reference.parse(site.image).name for site in sites.all)
    names = {each.rpartition("/")[2]: each for each in used}
    if same_ending := names.get(Reference.parse(name).name.rpartition("/")[2]):
        return f'did you mean "{same_ending}"?'
    return did_you_mean(name, names.values())
