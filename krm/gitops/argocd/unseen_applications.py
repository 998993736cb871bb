"""What an ApplicationSet's template tells of the Applications that cannot be generated here."""

import fnmatch
import glob
import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.generators.spec import ApplicationSetSpec
from krm.gitops.argocd.outline import TAG
from krm.gitops.argocd.sources.checkouts import checkouts_of
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.discovery.declarations import fixed_part
from krm.kyaml.nodes import dig, leaves, maps_at, texts_at
from krm.model.items.results import Result
from krm.model.typed.model import Text

_MOST_PATTERNS = 500


def possible_inputs(unit: Unit, repository: Repository) -> set[str]:
    """Return the folders and values files that such Applications may read."""
    files = checkouts_of(repository).work_tree(repository.root)
    constants = _constants(unit.declaration.body.get("spec"))
    visible = repository.shared(
        possible_inputs, lambda: sorted(each for each in files.all_folders if "/." not in f"/{each}")
    )

    def matching(template: str, paths: Sequence[str]) -> Iterator[str]:
        """Yield the paths, from a sorted list, that the template may expand to."""
        for pattern in _patterns(template, constants):
            start = fixed_part(pattern)  # far cheaper than a glob, of which there may be hundreds
            if candidates := paths[bisect_left(paths, start) : bisect_left(paths, f"{start}\U0010ffff")]:
                yield from fnmatch.filter(candidates, pattern)

    found: set[str] = set()
    for source, _ in _sources(unit):
        url, path = str(source.get("repoURL")), source.get("path")
        is_here = isinstance(path, str) and _may_be_own(url, repository)
        if is_here:
            found.update(f"{folder}/" for folder in matching(str(path), visible))
            if path in (".", "./") and repository.is_own_url(url):
                found.add("")
        for entry in texts_at(source, "helm", "valueFiles"):
            if entry.startswith("$"):
                found.update(matching(entry.partition("/")[2], files.all_files))
            elif is_here:
                found.update(matching(posixpath.join(str(path), entry), files.all_files))
    return {f"{repository.root}/{each}" for each in found}


def template_faults(unit: Unit, spec: ApplicationSetSpec, repository: Repository) -> Iterator[Result]:
    """Yield a warning for each mistake that shows without any parameters."""
    yield from _missing_paths(unit, repository)
    if not spec.go_template:
        return
    from krm.gitops.argocd.generators.go_language import go_language

    language = go_language(spec.go_template_options)
    for path, text in leaves({"template": spec.template, "templatePatch": spec.template_patch}):
        try:
            if isinstance(text, str) and "{{" in text:
                language.templates.require_valid(text, spec.at.child(*path))
        except InputError as error:
            yield Result.from_error(error, "warning")


def _missing_paths(unit: Unit, repository: Repository) -> Iterator[Result]:
    """Yield a warning for each path of the template that no parameters could make exist."""
    spec = unit.declaration.body.get("spec")
    if dig(spec, "templatePatch") or any("template" in path for path, _ in leaves(dig(spec, "generators"))):
        return  # these may give another source
    for source, at in _sources(unit):
        url, revision, path = (str(source.get(key) or "") for key in ("repoURL", "targetRevision", "path"))
        if "{{" in url + revision or not (fixed := fixed_part(path).rstrip("/")):
            continue
        scratch = Unit(renderer=unit.renderer, declaration=unit.declaration)
        with suppress(InputError):  # it is not available
            checkout = checkouts_of(repository).open(Text(url), Text(revision), [path], scratch)
            try:
                checkout.find(checkout.root, Text.written(fixed, at.child("path")))
            except InputError as error:
                error.message = f"the template's path {error.message}"
                yield Result.from_error(error, "warning")._replace(is_suspicion=scratch.is_approximate)


def _sources(unit: Unit) -> Iterator[tuple[dict[str, Any], Place]]:
    spec = dig(unit.declaration.body, "spec", "template", "spec")
    at = unit.declaration.at.child("spec", "template", "spec")
    if sources := list(maps_at(spec, "sources")):
        yield from ((each, at.child("sources", index)) for index, each in enumerate(sources))
    elif type(source := dig(spec, "source")) is dict:
        yield source, at.child("source")


def _may_be_own(url: str, repository: Repository) -> bool:
    is_own = repository.is_own_url(url) or repository.mapped_folder(url) == repository.root
    return is_own or "{{" in url or not repository.remotes


def _constants(spec: Any) -> dict[str, set[str]]:
    """Return for each `values.KEY` all that a generator or an element sets it to."""
    found = defaultdict(set)
    for path, value in leaves(dig(spec, "generators")):
        key = ".".join(map(str, path[-2:] if path[-2:-1] == ("values",) else path[-1:]))
        if key.startswith("values."):
            found[key].add(str(value))
    return found


def _patterns(template: str, constants: dict[str, set[str]]) -> set[str]:
    """Return globs from the root for all that a path may become. In them, `*` crosses slashes."""
    patterns = {""}
    for index, part in enumerate(TAG.split(template)):
        if index % 2 == 0:
            choices = {part}
        else:
            known = constants.get(part.strip().removeprefix("."), ())
            choices = {TAG.sub("*", each) if "{{" in each else glob.escape(each) for each in known}
            if not 0 < len(choices) * len(patterns) <= _MOST_PATTERNS:
                choices = {"*"}
        patterns = {head + tail for head in patterns for tail in choices}
    paths = (posixpath.normpath(f"/{each}") for each in patterns)
    # A parameter may be empty, and take its slash along.
    return {re.sub(r"/(\*+/)+", "/*", path).lstrip("/") for path in paths}
