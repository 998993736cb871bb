"""Do to a kustomization, in memory, what Argo CD does to its file with `kustomize edit`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from krm.base.errors import InputError
from krm.base.globs import segment_glob
from krm.base.source import Place
from krm.gitops.argocd.sources.checkouts import Checkout
from krm.gitops.argocd.sources.job import SourceJob
from krm.gitops.argocd.spec import KustomizeOptions, ReplicaCount
from krm.model.entries import Image, Patch, Replica
from krm.model.items.results import Result
from krm.model.resources.selector import Selector
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text, given_fields
from krm.orchestrator.load.kustomization import Kustomization, Labels
from krm.orchestrator.load.loader import may_be_remote
from krm.orchestrator.operations import Plan, Step

_IMAGE = re.compile(r"(?P<name>(?:[^/]*/)?[^:@]*)(?::(?P<tag>[^@]*))?(?:@(?P<digest>.*))?", re.DOTALL)
_KEEP = "*"


class KustomizeEdits:
    def __init__(self, job: SourceJob, checkout: Checkout, options: KustomizeOptions) -> None:
        self._checkout = checkout
        self._job = job
        self._options = options
        self._labels = _unquoted({key: job.expand(value) for key, value in options.common_labels.items()})
        expand = job.expand if options.common_annotations_envsubst else lambda text: text
        self._annotations = _unquoted({key: expand(text) for key, text in options.common_annotations.items()})

    def applied_to(self, own: Kustomization) -> Kustomization:
        options = self._options
        changes = {
            "name_prefix": options.name_prefix,
            "name_suffix": options.name_suffix,
            "namespace": options.namespace,
            "patches": (*own.patches, *self._patches()),
            "components": tuple(dict.fromkeys((*own.components, *self._components()))),
            "common_annotations": _added(
                own.common_annotations, self._annotations, options.force_common_annotations, "Annotations"
            ),
        }
        edited = self._with_labels(own.replace(**{field: value for field, value in changes.items() if value}))
        if options.images:
            edited = edited.replace(images=self._images([*own.images, *own.image_tags]))
            edited = edited.replace(image_tags=()) if own.image_tags else edited
        if options.replicas:
            replicas = {
                each.name: each for each in (*reversed(own.replicas), *map(_replica, options.replicas))
            }
            edited = edited.replace(replicas=tuple(replicas[name] for name in sorted(replicas)))
        return edited

    def credit_steps(self, plan: Plan, own: Kustomization) -> None:
        """Give the Application's common labels and annotations steps of their own, at their own lines."""
        labels = {} if self._options.label_without_selector else self._labels
        for key, field, pairs in (
            ("commonLabels", "labels", labels),
            ("commonAnnotations", "annotations", self._annotations),
        ):
            operations = plan.top.operations
            index = next(
                (n for n, each in enumerate(operations) if _is_step_at(each, own.at.child(key))), None
            )
            if not pairs or index is None or not isinstance(step := operations[index], Step):
                continue
            at = self._options.at.child(key)
            rest = {name: value for name, value in getattr(step.config, field).items() if name not in pairs}
            added = Step(step.function, step.config.replace(at=at, **{field: pairs}), at, author=step.author)
            added.silenced = step.silenced
            step.config = step.config.replace(**{field: rest})
            operations[index : index + 1] = [step.uncredited(), added] if rest else [added]

    def _with_labels(self, own: Kustomization) -> Kustomization:
        options, force = self._options, self._options.force_common_labels
        if not self._labels:
            return own
        if not options.label_without_selector:
            if options.label_include_templates:
                message = '"labelIncludeTemplates" needs "labelWithoutSelector: true"'
                raise InputError("field-value", message, options.at.child("labelIncludeTemplates"))
            return own.replace(common_labels=_added(own.common_labels, self._labels, force, "Labels"))
        entries, templates = list(own.labels), options.label_include_templates
        alike = [
            n
            for n, each in enumerate(entries)
            if not each.include_selectors and each.include_templates == templates
        ]
        # They follow the entry that `kustomize edit` would write them into, and so keep a line of their own.
        index = alike[0] if alike else len(entries)
        host = entries[index] if alike else Labels(include_templates=templates)
        _added(host.pairs, self._labels, force, "Labels")
        pairs = {key: str(value) for key, value in self._labels.items()}
        entries.insert(index + 1, host.replace(pairs=pairs, at=options.at.child("commonLabels")))
        return own.replace(labels=tuple(entries))

    def _images(self, own: Sequence[Image]) -> Sequence[Image]:
        images = {image.name: image for image in reversed(own)}
        for change in {each.name: each for each in map(self._image, self._options.images)}.values():
            old = images.get(change.name, Image())
            kept = {
                name: getattr(old, name)
                for name in ("new_name", "new_tag", "digest")
                if getattr(change, name) == _KEEP
            }
            images[change.name] = change.replace(**kept)
        return tuple(images[name] for name in sorted(images))

    def _image(self, written: Text) -> Image:
        """Return the entry for `name:tag`, `name@digest` or `old=new[:tag]`."""
        text = self._job.expand(written)
        old, renames, new = text.partition("=")
        parts = _IMAGE.fullmatch(new if renames else old)
        name, tag, digest = parts.groups("") if parts else (old, "", "")
        if not (renames or tag or digest):
            message, help = f'the image override "{text}" sets nothing', "write name:tag or old=new:tag"
            if name == text:
                raise InputError("field-value", message, text.at, help)
            self._job.unit.results.append(Result("warning", "field-ignored", message, text.at, help))
        names = {"name": old, "new_name": name} if renames else {"name": name}
        image = Image(new_tag=tag, digest=digest).replace(**names)
        image.at = text.at
        return image

    def _patches(self) -> Iterator[Patch]:
        for patch in self._options.patches:
            target = patch.target and decode(Selector, given_fields(patch.target), patch.target.at)
            options = {
                key: value
                for key, value in patch.options.items()
                if key in ("allowNameChange", "allowKindChange")
            }
            yield decode(Patch, given_fields(patch) | {"target": target, "options": options}, patch.at)

    def _components(self) -> Iterator[Text]:
        """Yield the components that exist. A missing one is an error, and the build goes on to find more."""
        job = self._job
        for entry in self._options.components:
            path = os.path.normpath(f"{job.folder}/{entry}")
            job.unit.inputs.add(f"{path}/")
            is_missing = not os.path.exists(path) or self._checkout.files.is_ignored(path)
            if self._options.ignore_missing_components and is_missing:
                continue
            try:
                yield from [entry] if may_be_remote(entry) else self._matching_folders(entry)
            except InputError as error:
                error.message = f"the component {error.message}"
                job.unit.results.append(Result.from_error(error)._replace(resource=job.unit.declaration))

    def _matching_folders(self, entry: Text) -> list[Text]:
        if not (wildcard := re.search(r"[^/]*[*?\[]", entry)):
            self._checkout.find(self._job.folder, entry)
            return [entry]
        top = self._checkout.find(self._job.folder, Text.written(entry[: wildcard.start()] or ".", entry.at))
        self._job.unit.inputs.add(f"{top.path}/")
        matches, start = segment_glob(entry[wildcard.start() :]), len(top.path) + 1
        folders = sorted(
            {os.path.dirname(path)[start:] for path in self._checkout.files.files_below(top.path)}
        )
        if not (found := [folder for folder in folders if folder and matches(folder)]):
            raise InputError("path-missing", f'"{entry}" matches nothing', entry.at)
        return [Text.written(entry[: wildcard.start()] + folder, entry.at) for folder in found]


def _replica(override: ReplicaCount) -> Replica:
    count = override.count
    if isinstance(count, str) and re.fullmatch(r"[-+]?[0-9]{1,18}", count):
        count = int(count)
    return decode(Replica, {"name": override.name, "count": count}, override.at)


def _unquoted(pairs: Mapping[str, Text]) -> dict[str, Text]:
    """Return the pairs as `kustomize edit` takes them: without double quotes around a whole value."""
    return {
        key: Text.written(text[1:-1], text.at) if len(text) > 1 and text[0] == text[-1] == '"' else text
        for key, text in pairs.items()
    }


def _added(own: Mapping[str, str], pairs: Mapping[str, Text], force: bool, noun: str) -> dict[str, str]:
    for key in pairs.keys() & own.keys():
        if not force:
            message = f'the kustomization sets "{key}" too, so Argo CD fails'
            raise InputError(
                "argocd-override-conflict", message, pairs[key].at, f"set forceCommon{noun}: true"
            )
    return {**own, **{key: str(value) for key, value in pairs.items()}}


def _is_step_at(operation: object, at: Place) -> bool:
    return isinstance(operation, Step) and (operation.at.source, operation.at.path) == (at.source, at.path)
