"""Find the entry points of both trees, and pair them by their paths."""

import os
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.config import FILE_NAME
from krm.gitops.discovery.alone import BuiltAlone
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import declarations_in, recognizers
from krm.gitops.discovery.deployers import EntryPoint, deployer_named
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import CHART_FILE, EXTENSIONS, is_manifest
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.read.reader import read_document
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import is_inside
from krm.review.diff.trees import Tree, Trees

# Each covers more of a folder than the one before.
_ROLES = ("folder", "root chart", "kustomization", "units", "cluster")


class EntryPair(NamedTuple):
    name: str
    old: EntryPoint | None
    """None if the tree has nothing there."""
    new: EntryPoint | None
    is_unlisted: bool = False
    """Whether the folder has lost its kustomization, but not the manifests that it listed."""

    @property
    def either(self) -> EntryPoint:
        entry = self.new or self.old
        assert entry
        return entry

    @property
    def is_speculative(self) -> bool:
        """Whether nothing in sight deploys it like this, so that it may lack the patches of a parent."""
        return self.either.is_alone or not self.either.is_deployed


class EntryPairs:
    """An entry point of one tree only, such as an app that its cluster drops, is built in both."""

    def __init__(self, trees: Trees, *, finds_all: bool = False) -> None:
        """With `finds_all`, a path that is a cluster or a kustomization is not the only entry point."""
        self._trees = trees
        self._finds_all = finds_all
        self._seen: set[str] = set()
        self._built: set[str] = set()
        self._alone: dict[Layout, BuiltAlone] = {}
        self.layout = self._layout(trees.new)
        self._first = self.layout.next_entry_points(Coverage()) if self.layout else []
        self._is_named = any(entry.is_named for entry in self._first)
        needs_old = self._is_named or not self._first or _may_lose_an_entry_point(trees)
        self._old = self.old_layout if needs_old else None

    @cached_property
    def old_layout(self) -> Layout | None:
        return self._layout(self._trees.old)

    @property
    def has_manifests(self) -> bool:
        """Whether a change could have given a pair, although none was found."""
        return bool(self._trees.checkout and self.layout and any(map(is_manifest, self.layout.survey.files)))

    def next_pairs(self, old_coverage: Coverage, new_coverage: Coverage) -> list[EntryPair]:
        """Return the next pairs, given what those so far have reached. None are left when it is empty."""
        while True:
            entries, self._first = (
                self._first or (self.layout.next_entry_points(new_coverage) if self.layout else []),
                [],
            )
            new = _by_place(entries, self._trees.new)
            old = _by_place(self._old.next_entry_points(old_coverage) if self._old else [], self._trees.old)
            places = sorted((old.keys() | new.keys()) - self._seen)
            self._seen.update(places)
            if places or not (old or new):
                pairs = {place: self._pair(old.get(place), new.get(place)) for place in places}
                self._built.update(place for place in places if pairs[place].either.role == "kustomization")
                return list(pairs.values())

    def next_alone(self, files: Collection[str], old: Coverage, new: Coverage) -> list[EntryPair]:
        """Return the next folders to build alone, for those of some changed files that no unit has read."""
        trees = self._trees
        unread = set(files) - trees.files.read_by(old.rendered) - trees.files.read_by(new.rendered)
        present, deleted = [], []
        for before, after in map(trees.files.real_paths, unread):
            # A manifest that is no longer recognised, as without its kind, is found from the old side.
            if os.path.isfile(after) and (is_manifest(after) or not is_manifest(before)):
                present.append(after)
            else:
                deleted.append(before)
        omitted = {file for path in files for file in self._omitted_by(*trees.files.real_paths(path))}
        found: dict[tuple[str, str], EntryPair] = {}

        def add(before: EntryPoint | None, after: EntryPoint | None) -> None:
            entry = after or before
            assert entry
            known = found.get((entry.name, entry.role))
            names = tuple(sorted({*entry.manifests, *(known.either.manifests if known else ())}))
            before, after = (side and side._replace(manifests=names) for side in (before, after))
            found[entry.name, entry.role] = self._marked(
                EntryPair(f"{entry.name} (built alone)", before, after)
            )

        for entry in self._alone_in(trees.new, present, new):
            add(_mirrored(entry, trees.new, trees.old), entry)
        for entry in self._alone_in(trees.old, [*deleted, *omitted], old):
            is_omitted = any(f"{entry.path}/{name}" in omitted for name in entry.manifests)
            add(entry, None if is_omitted else _mirrored(entry, trees.old, trees.new))
        fresh = [pair for pair in found.values() if pair.either.role != "base" or pair.name not in self._seen]
        self._seen.update(pair.name for pair in fresh)
        return fresh

    def _omitted_by(self, before: str, after: str) -> list[str]:
        """Return the old side's files that a folder's first kustomization, at these paths, leaves out."""
        old_folder, (folder, name) = os.path.dirname(before), os.path.split(after)
        if not (self.layout and name in FILE_NAMES) or kustomization_names(old_folder):
            return []
        survey = self.layout.survey
        beside = (each for each in survey.files if os.path.dirname(each) == folder)
        # An Application or the like beside the folder's objects is applied by hand.
        unused = set(beside) - survey.named - survey.listed - survey.declarations.keys()
        return list(filter(os.path.isfile, map(self._trees.changed.in_old, unused)))

    def _alone_in(self, tree: Tree, files: list[str], coverage: Coverage) -> list[EntryPoint]:
        if not (files and os.path.isdir(tree.path)):  # the old tree is slow to survey
            return []
        layout = self.layout if tree is self._trees.new else self.old_layout
        assert layout
        if layout not in self._alone:
            self._alone[layout] = BuiltAlone(layout, [tree.top + place for place in self._built])
        return self._alone[layout].next_entry_points(files, coverage)

    def unreadable(self, new_coverage: Coverage) -> list[Result]:
        """Return an error for each changed file that seems to declare units, and that nothing has read."""
        if self.layout is None or self._is_named:
            return []
        survey = self.layout.survey
        return survey.results + [
            Result.from_error(error)
            for file, error in survey.unreadable.items()
            if file not in new_coverage.inputs and self._trees.changed.touches([file])
        ]

    def _layout(self, tree: Tree) -> Layout | None:
        is_absent = self._trees.checkout and not os.path.lexists(tree.path)
        if is_absent:
            return None
        layout = tree.layout or Layout.at(tree.repository, tree.path)
        return layout.anew() if self._finds_all else layout

    def _pair(self, old: EntryPoint | None, new: EntryPoint | None) -> EntryPair:
        old_tree, new_tree = self._trees.old, self._trees.new
        # Sides must be rendered alike, or a typo in what marks a cluster would seem to delete its objects.
        if old and new and os.path.isdir(old.path) and os.path.isdir(new.path):
            if _ROLES.index(old.role) < _ROLES.index(new.role):
                old = None
            elif _ROLES.index(new.role) < _ROLES.index(old.role):
                new = None
        mirrored_old = new and _mirrored(new, new_tree, old_tree)
        mirrored_new = old and _mirrored(old, old_tree, new_tree)
        entry = new or old
        assert entry
        name = entry.name if self._trees.checkout or not entry.is_named else new_tree.path
        name += " (root chart)" * (entry.role == "root chart")  # its values are a guess
        return self._marked(EntryPair(name, _joined(old, mirrored_old), _joined(new, mirrored_new)))

    def _marked(self, pair: EntryPair) -> EntryPair:
        old = pair.old
        if pair.new or not (old and old.role in ("kustomization", "base") and self.old_layout):
            return pair
        survey, old_top, new_top = self.old_layout.survey, self._trees.old.top, self._trees.new.top
        listed = survey.reached_from([old.path], through_units=False) if old.path in survey.folders else ()
        own = (new_top + each.removeprefix(old_top) for each in listed if is_inside(each, old.path))
        return pair._replace(is_unlisted=any(map(os.path.isfile, own)))


def _by_place(entries: list[EntryPoint], tree: Tree) -> dict[str, EntryPoint]:
    top = tree.top
    return {entry.path.removeprefix(top) if is_inside(entry.path, top) else "": entry for entry in entries}


def _mirrored(entry: EntryPoint, source: Tree, target: Tree) -> EntryPoint | None:
    """Return the same entry point in the other tree, or None if nothing is there."""
    source_top, target_top = source.top, target.top

    def moved(path: str) -> str:
        return target_top + os.path.realpath(path).removeprefix(source_top)

    path, files = moved(entry.path), tuple(filter(os.path.isfile, map(moved, entry.files)))
    if not os.path.exists(path) or (entry.files and not files):
        return None
    marks = [CHART_FILE] if entry.is_chart else deployer_named(entry.deployer).file_names
    is_marked = os.path.isfile(path) or any(os.path.isfile(f"{path}/{name}") for name in marks)
    needs_mark = entry.is_chart or entry.role in ("kustomization", "folder", "base")
    if needs_mark and not (entry.is_named or is_marked):
        return None
    return entry._replace(name=target.repository.relative(path), path=path, files=files)


def _joined(own: EntryPoint | None, mirrored: EntryPoint | None) -> EntryPoint | None:
    """Add the other tree's files to an entry point, so that a file which no longer parses is an error."""
    if own and mirrored and own.files and not own.is_named:
        return own._replace(files=tuple(sorted({*own.files, *mirrored.files})))
    return own or mirrored


def _may_lose_an_entry_point(trees: Trees) -> bool:
    """Return whether the old tree, which is slow to survey, may have an entry point of its own.

    It has if the change removes one, or makes one a part of another.
    """
    if trees.checkout is None:
        return True
    marks = {name for each in recognizers() for name in each.file_names}
    for path in trees.changed.paths:
        old, new = (f"{root}/{path}" for root in (trees.changed.old_root, trees.changed.new_root))
        name = os.path.basename(path)
        if os.path.isdir(old) or (name == FILE_NAME and os.path.lexists(old)):
            return True
        if name in marks and _included_folders(old) != _included_folders(new):
            return True
        if name.endswith(EXTENSIONS) and _outline(old) != _outline(new):
            return True
    return False


def _included_folders(file: str) -> object:
    """Return the kind of a file such as a kustomization and the folders that it names, or None."""
    try:
        body, _ = read_document(read_file(file))
    except InputError:
        return None
    texts = (text for _, text in leaves(body) if isinstance(text, str) and text.isprintable())
    return dig(body, "kind"), {text for text in texts if os.path.isdir(f"{os.path.dirname(file)}/{text}")}


def _outline(file: str) -> set[tuple[Key, str]]:
    """Return the units that a file declares, each with its spec: any generator may lead to a folder."""
    try:
        found = declarations_in(read_file(file))
    except InputError:
        return set()
    return {(Key.of(each), repr(each.body.get("spec"))) for each in found}
