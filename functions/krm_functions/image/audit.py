"""Warn when an entry matches no image, misses some, or does more or less than it says."""

import re
from collections.abc import Sequence

from krm.base.suggestion import Suggestion
from krm.kyaml.nodes import dig
from krm.model.resources.named_paths import path_to_field
from krm.model.resources.patterns import is_simple, require_valid
from krm.sdk import Image, ResourceList, did_you_mean
from krm.sdk.common.outcomes.earlier_writes import Write, report_undone, standing_writes
from krm_functions._shared.set_images import note_set_image

from .config import ImageTagTransformer
from .fields import ImageField, ImageFields
from .reference import Reference, hub_spellings, moved, possible_names

_LONGEST_TAG = 128
# A tag with one of these is a variable or a template that a later tool fills in. ":" has its own warning.
_NOT_CHECKED = frozenset("${<%:")


class Audit:
    """The warnings about one entry."""

    def __init__(
        self, items: ResourceList, fields: ImageFields, config: ImageTagTransformer, entry: Image
    ) -> None:
        require_valid(entry.name.removeprefix("*"), entry.at)  # kustomize puts ^ before it, so * is valid
        self.items = items
        self.fields = fields
        self.config = config
        self.entry = entry
        self.old_images: dict[ImageField, str] = {}
        self.patched_tags: list[tuple[ImageField, list[Write]]] = []

    def before_change(self, matching: Sequence[ImageField]) -> None:
        self.old_images = {field: field.image for field in matching}
        if self.entry.new_tag or self.entry.digest:
            for field in {(field.resource, field.key): field for field in matching}.values():
                if writes := list(filter(_retags, standing_writes(field.resource, self.config, field.key))):
                    self.patched_tags.append((field, writes))

    def report(self) -> None:
        items, entry = self.items, self.entry
        if not self.old_images:
            if not _is_done(self.fields, entry):
                self._report_unmatched()
            return
        self._report_invalid_tag()
        for field, before in self.old_images.items():
            if self.config.like_kustomize:
                note_set_image(field.resource, self.config, field.image)
            if surprise := _surprise(entry, before, field.image):
                message = f'"{before}" becomes "{field.image}": {surprise[0]}'
                items.warn("image-surprise", message, at=entry.at, help=surprise[1], resource=field.resource)
        for field, writes in self.patched_tags:
            help = "images: runs after patches; set the tag in one of them"
            report_undone(items, field.resource, writes, entry.at, help)
        if len(spellings := hub_spellings(entry.name)) > 1:
            self._report_other_spellings(spellings)
        if self.fields.has_mentions:
            self._report_missed()

    def _report_invalid_tag(self) -> None:
        entry, (field, before) = self.entry, next(iter(self.old_images.items()))
        if entry.new_tag:
            tag = entry.new_tag.partition("@")[0]  # people write the digest behind it
        elif entry.tag_suffix and not entry.digest and (old := Reference.parse(before).tag):
            tag = old + entry.tag_suffix
        else:
            return
        if _NOT_CHECKED.isdisjoint(tag) and not _is_valid_tag(tag):
            message = f'no registry can hold the tag "{tag}"'
            help = f'use up to {_LONGEST_TAG} letters, digits, "_", "." and "-", with no "." or "-" first'
            path = path_to_field(field.resource.body, field.parent, field.key)
            self.items.warn(
                "image-tag-invalid", message, at=entry.at, help=help, resource=field.resource, field=path
            )

    def _report_missed(self) -> None:
        entry, old_images = self.entry, dict.fromkeys(self.old_images.values())
        for name in dict.fromkeys(Reference.parse(image).name for image in old_images):
            for mention in self.fields.mentions_of(name):
                # An entry's name may hold a tag, and is then for that tag alone.
                is_meant = mention.image in old_images or (
                    mention.is_image_field and ":" not in entry.name.rpartition("/")[2]
                )
                after = Reference.parse(mention.image).updated(entry)
                if mention.is_repository:
                    is_meant, after = True, Reference(after.name, "", "")
                if is_meant and str(after) not in (mention.image, dig(mention.parent, mention.key)):
                    mention.report_missed(self.items, self.config, entry.at)

    def _report_other_spellings(self, spellings: list[str]) -> None:
        """Warn of containers that run the very image that the entry changed, with or without `docker.io/`."""
        entry = self.entry
        versions = {Reference.parse(image)[1:] for image in dict.fromkeys(self.old_images.values())}
        for spelling in spellings:
            if spelling in (entry.name, entry.new_name, *(each.name for each in self.config.images)):
                continue
            for field in self.fields.matching(spelling):
                old = Reference.parse(field.image)
                is_changed = old.updated(entry)[1:] != old[1:] or entry.new_name not in ("", *spellings)
                if old[1:] in versions and is_changed:
                    path = path_to_field(field.resource.body, field.parent, field.key)
                    message = (
                        f'the entry passes over "{field.image}" in {field.resource}, which is the same image'
                    )
                    help = f'names are compared as text; add an entry for "{spelling}"'
                    self.items.warn(
                        "image-missed", message, at=entry.at, help=help, resource=field.resource, field=path
                    )

    def _report_unmatched(self) -> None:
        from krm_functions._shared.unmatched import may_suggest

        name = self.entry.name
        mentions = (each for each in self.fields.mentions_of(name) if each.is_image_field or "/" in name)
        if mention := next(mentions, None):
            why = "" if mention.is_in_container else ", where images are not looked for"
            help = f"it is in {mention}{why}; {mention.help(self.config)}"
        else:
            help = _nearest(self.fields, name) if may_suggest(self.items) else ""
        renamer = "a base" if self.items.has_kustomization else "an earlier function"
        self.items.warn(
            "image-unmatched",
            f'no container uses the image "{name}"',
            at=self.entry.at,
            help=help or f"fix or remove the entry; {renamer} may have renamed the image",
            is_suspicion=not help,
        )


def report_unmoved(items: ResourceList, fields: ImageFields, config: ImageTagTransformer) -> None:
    """Warn of images that stay in `fromRegistry`, in fields that the function does not change."""
    for mention in fields.all_mentions:
        if (
            mention.is_image_field
            and not mention.is_in_container
            and mention.image.startswith(config.from_registry)
            and moved(mention.image, config.from_registry, config.to_registry) != mention.image
        ):
            mention.report_missed(items, config, config.at)


def _is_valid_tag(tag: str) -> bool:
    return len(tag) <= _LONGEST_TAG and re.fullmatch(r"\w[\w.-]*", tag, re.ASCII) is not None


def _retags(write: Write) -> bool:
    """Return whether a patch did no more to one workload's image than to give it a tag or a digest."""
    old, new = Reference.parse(write.text_before or ""), Reference.parse(write.text or "")
    return write.is_specific and old.name == new.name and bool(new.tag or new.digest)


def _surprise(entry: Image, before: str, after: str) -> tuple[str, str] | None:
    """Return a description and a fix if the entry changed an image in a way that it does not suggest."""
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


def _is_done(fields: ImageFields, entry: Image) -> bool:
    """Return whether an earlier run has renamed the image, and left it as this entry would."""
    renamed = fields.matching(entry.new_name) if entry.new_name and is_simple(entry.new_name) else []
    return any(str(Reference.parse(field.image).updated(entry)) == field.image for field in renamed)


def _nearest(fields: ImageFields, name: str) -> str:
    for field in fields.all:
        if field.parent.get("name") == name and (image := Reference.parse(field.image).name):
            return f'that is the name of a container; an entry goes by the image, "{image}"'
    used = (Reference.parse(field.image).name for field in fields.all)
    names = {each.rpartition("/")[2]: each for each in used}
    if same_ending := names.get(Reference.parse(name).name.rpartition("/")[2]):
        return Suggestion(name, same_ending)
    return did_you_mean(name, names.values())
