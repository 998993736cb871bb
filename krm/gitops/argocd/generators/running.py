"""Run an entry of `generators`, with all that is nested in it."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.generators.clusters import RegisteredClusters, cluster_parameters
from krm.gitops.argocd.generators.combining import invalid_generator, merged, paired
from krm.gitops.argocd.generators.filling import Filler
from krm.gitops.argocd.generators.git import GitFiles, git_parameters
from krm.gitops.argocd.generators.languages import language_of
from krm.gitops.argocd.generators.lists import list_parameters
from krm.gitops.argocd.generators.parameters import Parameters, StringMap, flattened
from krm.gitops.argocd.generators.spec import (
    SERVER_GENERATORS,
    ApplicationSetSpec,
    ClusterGenerator,
    Generator,
    GitGenerator,
    ListGenerator,
    MatrixGenerator,
    MergeGenerator,
    ServerGenerator,
)
from krm.gitops.argocd.places import PlaceWithOrigins
from krm.gitops.argocd.stored_form import read_model
from krm.gitops.argocd.unknowns import NotExpanded
from krm.model.cluster.pods import matches_labels
from krm.model.items.results import Result
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text, encode, given_fields

# Sets of parameters from one generator.
MOST_SETS = 20_000

Known = ListGenerator | GitGenerator | ClusterGenerator | MatrixGenerator | ServerGenerator


class GeneratorInputs(NamedTuple):
    """What generators read besides their own fields. Each is asked only if a generator needs it."""

    open_git: Callable[[GitGenerator], GitFiles]
    find_clusters: Callable[[], RegisteredClusters]
    stand_ins: Callable[[str, Place], list[Parameters]]
    """Gives the sets for a generator that asks a server, by its field, or raises NotExpanded."""
    has_new_globbing: Callable[[], bool]


class GeneratorRun:
    """Runs the generators of one ApplicationSet. `gaps` collects why there may be more Applications."""

    def __init__(self, spec: ApplicationSetSpec, inputs: GeneratorInputs, results: list[Result]) -> None:
        self.spec = spec
        self.inputs = inputs
        self.results = results
        self.language = language_of(spec)
        self.gaps: list[NotExpanded] = []

    def run_entry(self, data: Any, at: Place, depth: int = 0) -> list[tuple[Known, list[Parameters]]]:
        """Return each generator of the entry, which as a rule is one, with its sets of parameters."""
        entry = read_model(Generator, data, at, self.results)
        generators = {key: value for key, value in given_fields(entry).items() if key != "selector"}
        if depth and len(generators) != 1:
            message = f"the entry has {len(generators) or 'no'} generators, and needs one"
            raise invalid_generator(message, at)
        selector = encode(entry.selector)

        def is_selected(parameters: Parameters) -> bool:
            return not selector or matches_labels(selector, flattened(parameters.values))

        runs = (
            self._with_stand_ins(key, each, at.child(key))
            if key in SERVER_GENERATORS
            else (each, self._run(each, depth))
            for key, each in generators.items()
        )
        return [(generator, list(filter(is_selected, sets))) for generator, sets in runs]

    def _with_stand_ins(self, key: str, data: Any, at: Place) -> tuple[ServerGenerator, list[Parameters]]:
        given = self.inputs.stand_ins(key, at)
        generator, sets = decode(ServerGenerator, data, at, ignored=[]), []
        for each in given:
            values = each.values | ({"generator": {"input": generator.input}} if generator.input else {})
            written = each._replace(values=values if self.spec.go_template else flattened(values))
            sets.append(self._with_values(written, generator.values))
        return generator, sets

    def _run(
        self, generator: ListGenerator | GitGenerator | ClusterGenerator | MatrixGenerator, depth: int
    ) -> list[Parameters]:
        if isinstance(generator, ListGenerator):
            return list_parameters(generator, self.spec.go_template)
        if isinstance(generator, GitGenerator):
            files = self.inputs.open_git(generator)
            has_new_globbing = self.inputs.has_new_globbing
            sets = git_parameters(generator, files, self.spec.go_template, has_new_globbing, self.results)
            return [self._with_values(each, generator.values) for each in sets]
        if isinstance(generator, ClusterGenerator):
            return self._clusters(generator)
        if depth > 1:
            raise invalid_generator("matrix and merge nest only one level deep", generator.at)
        if isinstance(generator, MergeGenerator):
            return self._merge(generator, depth)
        return self._matrix(generator, depth)

    def _clusters(self, generator: ClusterGenerator) -> list[Parameters]:
        clusters = self.inputs.find_clusters()
        adds_in_cluster = True
        if not clusters.is_complete:
            reason = "some cluster Secrets cannot be read" if clusters.known else "no cluster Secret is known"
            help = "give the clusters' Secrets, without credentials, with --clusters FILE"
            gap = NotExpanded(reason, generator.at, help, "argocd-clusters-unknown")
            if generator.flat_list:
                raise gap
            self.gaps.append(gap)
            # Whoever reads a cluster's labels has a Secret for the local cluster too.
            adds_in_cluster = not self._reads_cluster_metadata()
        sets = cluster_parameters(generator, clusters.known, self.spec.go_template, adds_in_cluster)
        sets = [self._with_values(each, generator.values) for each in sets]
        if generator.flat_list:
            return [Parameters({"clusters": [each.values for each in sets]}, generator.at, {})]
        return sets

    def _reads_cluster_metadata(self) -> bool:
        text = json.dumps([self.spec.generators, self.spec.template, self.spec.template_patch])
        return any(key in text for key in ("metadata.labels", "metadata.annotations", ".metadata"))

    def _with_values(self, parameters: Parameters, templates: Mapping[str, Text]) -> Parameters:
        if not templates:
            return parameters
        filler = Filler(self.language, parameters, self.results)
        values = StringMap({key: filler.fill(str(text), text.at) for key, text in templates.items()})
        added = {"values": values} if self.spec.go_template else flattened({"values": values})
        places = {f"values.{key}": text.at for key, text in templates.items()}
        return Parameters(parameters.values | added, parameters.at, {**parameters.places, **places})

    def _matrix(self, matrix: MatrixGenerator, depth: int) -> list[Parameters]:
        if len(matrix.generators) != 2:
            message = f"a matrix needs two generators, and has {len(matrix.generators)}"
            raise invalid_generator(message, matrix.at, "nest one matrix in another for more")
        sets: list[Parameters] = []
        for first in self._nested(matrix.generators[0], matrix.at.child("generators", 0), depth):
            entry, at = self._filled_entry(matrix.generators[1], matrix.at.child("generators", 1), first)
            sets += (
                paired(first, second, self.spec.go_template) for second in self._nested(entry, at, depth)
            )
            if len(sets) > MOST_SETS:
                raise InputError(
                    "limit-exceeded", f"the matrix gives more than {MOST_SETS:,} sets", matrix.at
                )
        return sets

    def _filled_entry(self, entry: Any, at: Place, first: Parameters) -> tuple[Any, Place]:
        """Return the second entry of a matrix with the first's parameters filled in."""
        if not first.values or type(entry) is not dict:
            return entry, at
        filler = Filler(self.language, first, [])  # a key left here may be one that a nested generator fills
        filler.filled_later = {("git", "values"), ("clusters", "values")}
        return filler.fill(entry, at), PlaceWithOrigins(at, filler.origins)

    def _merge(self, merge: MergeGenerator, depth: int) -> list[Parameters]:
        if len(merge.generators) < 2 or not merge.merge_keys:
            raise invalid_generator("a merge needs mergeKeys and two generators", merge.at)
        lists = [self._nested(merge.generators[0], merge.at.child("generators", 0), depth)]
        gaps_of_base = len(self.gaps)
        for index, entry in enumerate(merge.generators[1:], 1):
            lists.append(self._nested(entry, merge.at.child("generators", index), depth))
        if len(self.gaps) > gaps_of_base:  # what is unknown could override any set
            gap = self.gaps[0]
            del self.gaps[gaps_of_base:]
            raise gap
        return merged(merge, lists, self.spec.go_template)

    def _nested(self, entry: Any, at: Place, depth: int) -> list[Parameters]:
        ((_, sets),) = self.run_entry(entry, at, depth + 1)
        return sets
