"""Make a step: find the function by name, check its config, and inline the files that it names."""

import os
from functools import partial
from typing import Any

import krm_functions
from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import Map
from krm.model.typed.decoding import Ignored
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory, display
from krm.orchestrator.operations import Author, Role, Step
from krm.sdk import Function, Resource
from krm.sdk.declaration.config import decode_config, files_named


class StepMaker:
    """Makes the steps of the kustomization in `directory`."""

    def __init__(
        self, loader: Loader, directory: Directory, file_name: str, credits_steps: bool = False
    ) -> None:
        self.loader = loader
        self.options = loader.options
        self.directory = directory
        self.origin = directory.origin.joined(file_name)
        self.credits_steps = credits_steps

    def is_remote(self, config: Resource) -> bool:
        """Return whether the config is remote. A local kustomization can name such a config too."""
        written = config.at
        while written.source and written.source.inside:
            written = written.source.inside
        paths = (path for path, source in self.loader.sources.items() if source is written.source)
        # The loader keeps a download under its URL, and shows a file of a clone as one.
        return bool(self.directory.clone) or any(
            not os.path.isabs(path) or self.loader.display(path) != display(path) for path in paths
        )

    def builtin(self, name: str, kind: str, at: Place, fields: Map | None = None, **more: Any) -> Step:
        """Return the step that a field of the kustomization asks for."""
        function = krm_functions.load(name)
        role: Role = "generator" if function.generator else "transformer"
        fields = {"kind": kind, **(fields or {}), **more}
        if hasattr(function.config, "like_kustomize"):
            fields["likeKustomize"] = True
        step = self.configured(function, fields, at, role)
        step.author = Author(self.origin, "builtin", kind)
        return step

    def configured(
        self, function: Function, fields: Map, at: Place, role: Role, ignored: Ignored = None
    ) -> Step:
        """Return the step for a config of these fields, with the files that it names inlined."""
        if role == "generator" and not function.generator:
            message = f"{fields['kind']} is not a generator"
            raise InputError("function-unknown", message, at.child("kind"), "list it under transformers:")
        config = decode_config(function.kinds[fields["kind"]], fields, at, ignored)
        if paths := files_named(config):
            config.inlined = {str(path): self.loader.file(self.directory, path) for path in paths}
        if (located := config.with_locations(partial(self.loader.location, self.directory))) is not config:
            function = function.replace(pure=False)  # no container would see the folder
        return Step(function, located, at, role)
