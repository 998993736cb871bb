"""The renderer of Flux Kustomizations."""

import os
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress

from krm.apiserver.flux.kind import GROUP
from krm.base.credentials import without_credentials
from krm.base.errors import InputError, RemoteDisabled, ServerFault, SourceUnmapped
from krm.gitops.core.files.urls import canonical_url
from krm.gitops.core.out_of_reach import about_the_local_part, holds_for_the_whole, why_out_of_reach
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.stand_ins import GIVE_A_COPY, note_stand_in
from krm.gitops.core.units import Renderer, Unit, UsedSource
from krm.gitops.discovery.declarations import declared_paths, from_root
from krm.gitops.flux.declarations import source_key_of
from krm.gitops.flux.kustomization import switches
from krm.gitops.flux.kustomization.building import Build
from krm.gitops.flux.kustomization.false_alarms import without_false_alarm
from krm.gitops.flux.kustomization.spec import Spec, read_spec
from krm.gitops.flux.kustomization.validating import CRD, crd_among, is_about_the_version, validate
from krm.gitops.flux.kustomization.variables import variables_for, with_unseen
from krm.gitops.flux.source_folders import revision_of, url_of
from krm.gitops.flux.sources import Sources
from krm.gitops.flux.unrendered_sources import unrendered_sources
from krm.kyaml.nodes import dig
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.options import BuildOptions
from krm.sdk.common.flux_templates import variable_names


class KustomizationUnit(Unit):
    spec: Spec = Spec()


class _PathUnknown(InputError):
    folder = ""
    """The part of the path that is known."""


class KustomizationRenderer(Renderer):
    noun = "Flux Kustomization"
    applier = "krm.gitops.flux.applying.kustomization:KustomizationApplier"
    owner_keys = (f"{GROUP}/name", f"{GROUP}/namespace")

    def check_walk(self, units: Sequence[Unit], objects: ClusterObjects, reported: Set[str]) -> list[Result]:
        from krm.gitops.flux.kustomization.inferred_scopes import missing_namespaces

        return list(missing_namespaces([unit for unit in units if unit.renderer is self], units))

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        unit = KustomizationUnit(renderer=self, declaration=declaration, parent=parent)
        unit.is_suspended = switches.is_set(declaration, "suspend")
        unit.destination = switches.destination_of(declaration, parent)
        if self.context.skips and self._is_skipped(unit, objects):
            return unit
        # Until its parent has substituted them, the variables in its fields may yet become valid. A root that
        # git lacks may well do so.
        unit.results = validate(
            declaration,
            self.context.repository,
            lambda: objects.get(CRD) or (None if parent else self._crd_in_output(declaration, objects)),
            is_rendered=isinstance(parent, KustomizationUnit) and bool(parent.declaration.at.source),
        )
        # An older Flux may serve the version, and its error must not hide all that lies below it.
        is_outdated = self.context.is_only_checked and any(map(is_about_the_version, unit.results))
        unit.results = [
            each._replace(cause=declaration.version) if is_about_the_version(each) else each
            for each in unit.results
        ]
        try:
            if is_outdated or not unit.has_failed:
                unit.spec = read_spec(declaration)
                self._require_known_path(unit)
                self._build(unit, objects)
        except InputError as error:
            self._note_unknown(unit, error)
            unit.results.append(Result.from_error(error, "warning" if unit.unknown else "error"))
            if self.context.is_only_checked and isinstance(error, ServerFault | RemoteDisabled):
                self._build_local_part(unit, objects)
        if unit.has_failed and not unit.folders:
            root = self.context.shared(Sources).folders.root
            unit.folders = [
                os.path.normpath(f"{root}/{path}") for path in declared_paths(declaration) if path
            ]
        unit.results = [without_false_alarm(result, declaration) for result in unit.results]
        return unit

    def _build_local_part(self, unit: KustomizationUnit, objects: ClusterObjects) -> None:
        """Give a unit that has stopped at a remote resource its other objects, if they build without it."""
        known, unit.results = unit.results, []
        try:
            self._build(unit, objects, is_local_part=True)
        except InputError as error:
            known.append(Result.from_error(error))
        if unit.resources is not None:
            known += about_the_local_part(unit.results)
        unit.results = known

    def _is_skipped(self, unit: Unit, objects: ClusterObjects) -> bool:
        """Return whether the unit is left unbuilt, as only one that plainly names a folder can be."""
        spec, sources = unit.declaration.body.get("spec"), self.context.shared(Sources)
        path, components = dig(spec, "path") or "", dig(spec, "components") or []
        is_plain = type(components) is list and all(isinstance(each, str) for each in (path, *components))
        if not (is_plain and unit.parent and (key := source_key_of(unit.declaration))) or dig(
            spec, "resources"
        ):
            return False
        with suppress(InputError):
            artifact = sources.artifact(key, unit.declaration.at, objects)
            found = artifact.find(artifact.root, Text(from_root(path)))
            is_in_place = found.is_directory and not artifact.origins
            return is_in_place and self.context.skip_if_unreached(unit, found.path, components)
        return False

    def _crd_in_output(self, declaration: Resource, objects: ClusterObjects) -> Resource | None:
        """Return Flux's CRD if this is the Kustomization that installs it."""
        trial = KustomizationUnit(renderer=self, declaration=declaration)
        with suppress(InputError):
            trial.spec = read_spec(declaration)
            self._build(trial, objects)
        return crd_among(trial.resources or ())

    def _note_unknown(self, unit: KustomizationUnit, error: InputError) -> None:
        """Say why the unit is out of sight, unless the error is one that Flux would meet too."""
        if isinstance(error, SourceUnmapped):
            unit.unknown = "its source is not available"
        elif isinstance(error, _PathUnknown):
            unit.unknown = "its path has a variable that only the cluster knows"
            unit.inputs.add(f"{self.context.shared(Sources).folders.root}/{error.folder}/".replace("//", "/"))
        elif isinstance(error, ServerFault | RemoteDisabled) and self.context.options.keeps_unknown:
            unit.unknown = why_out_of_reach(error)
            unit.inputs |= unit.outlined_inputs()

    def _require_known_path(self, unit: KustomizationUnit) -> None:
        parent, path = unit.parent, unit.spec.path
        names = [*parent.shared_variables, *parent.unknown_variables] if parent else []
        if unit.spec.at.path[-1:] == ("sync",):  # of a FluxInstance, which its installer fills in
            names = variable_names(path)
        if self.context.options.keeps_unknown and (
            name := next((n for n in names if f"${{{n}}}" in path), None)
        ):
            message = f"spec.path has the variable {name}, whose value only the cluster knows"
            error = _PathUnknown("flux-path-unknown", message, unit.spec.at.child("path"), GIVE_A_COPY)
            error.folder = from_root(path.partition("${")[0].rpartition("/")[0])
            raise error

    def _build(
        self, unit: KustomizationUnit, objects: ClusterObjects, *, is_local_part: bool = False
    ) -> None:
        context, source = self.context, unit.spec.source_ref
        key = source.key(unit.key)
        unit.sources = [UsedSource(str(key), without_credentials(url_of(objects.get(key))))]
        sources = context.shared(Sources)
        artifact = sources.artifact(key, unit.spec.at.child("sourceRef"), objects)
        folder = context.repository.root if artifact.root in sources.folders.pinned else artifact.root
        unit.sources = [unit.sources[0]._replace(folder=folder)]
        if found := objects.get(key):  # one folder stands for it, whatever it asks for
            unit.unseen[f"what {key} fetches"] = canonical_url(url_of(found)), revision_of(found)
        unit.unseen["its source"] = key in sources.folders.guessed and (unit.sources[0].url or key)
        variables = variables_for(unit, unit.spec, context, objects)
        if post_build := unit.spec.post_build:
            unit.shared_variables = [name for name in variables.known if name not in post_build.substitute]
        flags = context.options.build
        as_in_flux = BuildOptions(
            compat=flags.compat,
            given_types=flags.given_types,
            root_only=False,
            confine_to=artifact.root,
            order="fifo",
            remote_bases=flags.remote_bases and not is_local_part,
            local_part=is_local_part,
        )
        loader = context.repository.loader(as_in_flux, artifact)
        build = Build(unit, unit.spec, context)
        try:
            with loader.recording(unit.inputs):
                items = build.kustomize(loader, artifact)
            unknown = []
            if context.options.keeps_unknown:
                variables = with_unseen(variables, unit, unit.spec, items, objects)
                unknown = variables.unknown_uses(items)
                unit.unknown_variables = sorted({use.name for use in unknown if not use.has_default})
                unit.unseen |= variables.used_ciphertexts(items)
                if unknown:
                    unit.unseen["the source of its variables"] = variables.unseen
            elif names := variables.used_stand_ins(items):
                at = unit.spec.at.child("postBuild", "substituteFrom")
                note_stand_in(unit, f"stand-ins for the variables {', '.join(names)}", at, GIVE_A_COPY)
            build.finish(items, variables.with_placeholders({use.name for use in unknown}))
        except InputError as error:
            if is_local_part and not holds_for_the_whole(error, build.is_planned):
                return
            loader.censor(error)
            raise
        unit.resources, unit.schema = list(items), items.schema
        unit.only_lists_folders = bool(unit.parent) and not (artifact.origins or is_local_part)
        if not is_local_part:
            build.start_children(items, loader, artifact)

    def existing_objects(self, units: Sequence[Unit], objects: ClusterObjects) -> Iterable[Key]:
        return unrendered_sources(self.context, units, objects)
