"""Turn a tree of Kptfiles into a plan: a layer for each package, and a step for each function."""

import posixpath
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from krm.base import limits
from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.orchestrator.load.given_schemas import given_types
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.operations import Include, Layer, Load, Plan, Role, Step
from krm.orchestrator.packages import images
from krm.orchestrator.packages.kptfile import FILE_NAME, Kptfile, PipelineEntry, read_kptfile
from krm.orchestrator.packages.reading import (
    IGNORE_FILE,
    PackageFile,
    is_package,
    read_contents,
    read_in_package,
)
from krm.sdk import Config, Function

if TYPE_CHECKING:
    from krm.orchestrator.run.runtimes.declared import Program


class PackageStep(Step):
    """A step whose config is decoded only when it runs, since an earlier step may edit that item."""

    __slots__ = ("config_item", "entry", "has_locations", "program")

    def __init__(
        self,
        function: Function,
        entry: PipelineEntry,
        role: Role,
        written: Resource | None,
        program: "Program | None" = None,
    ) -> None:
        super().__init__(function, Config(at=written.at if written else entry.at), entry.at, role)
        self.entry = entry
        self.written = written
        self.config_item = written if entry.config_path else None
        self.program = program  # of a function that is not ours
        self.has_locations = False  # then it runs in process, where its folders and URLs are restricted


class StepRun:
    """What one step reported when it ran."""

    def __init__(self, step: PackageStep) -> None:
        self.step = step
        self.results: list[Result] = []
        self.stderr = ""
        self.status = 0


class Package(Layer):
    def __init__(
        self, directory: Directory, kptfile: Kptfile, files: list[PackageFile], exec_folder: str
    ) -> None:
        super().__init__(directory)
        self.exec_folder = exec_folder
        self.kptfile = kptfile
        self.files = files
        self.subpackages: list[Package] = []
        self.steps: list[PackageStep] = []

    def with_descendants(self) -> Iterator["Package"]:
        yield self
        for subpackage in self.subpackages:
            yield from subpackage.with_descendants()


def plan_package(loader: Loader, directory: Directory, exec_folder: str) -> Plan:
    """Return the plan of a package, whose `top` is a `Package`. `exec` steps run in `exec_folder`."""
    if not is_package(loader, directory):
        message = f"{loader.display(directory.path)} has no {FILE_NAME}"
        raise InputError(
            "kptfile-missing", message, help="name a kpt package, or create one with kpt pkg init"
        )
    loader.inputs.add(f"{directory.path}/")  # a new file anywhere below is a new item
    planner = _Planner(loader, exec_folder)
    schema = Schema(given=given_types(loader.options, directory.path))
    return Plan(planner.package(directory, None, 1), [], [], schema, frozenset(), planner.results)


class _Planner:
    def __init__(self, loader: Loader, exec_folder: str) -> None:
        self.loader = loader
        self.exec_folder = exec_folder
        self.results: list[Result] = []

    def package(self, directory: Directory, root: Kptfile | None, depth: int) -> Package:
        kptfile = read_kptfile(read_in_package(self.loader, directory, FILE_NAME))
        if depth > limits.BASE_DEPTH:
            message = f"packages are nested more than {limits.BASE_DEPTH} deep"
            raise InputError("limit-exceeded", message, kptfile.at)
        root = root or kptfile
        files, subpackages = read_contents(self.loader, directory)
        package = Package(directory, kptfile, files, self.exec_folder)
        earlier = len(self.results)
        package.steps += (self.step(package, entry, "transformer") for entry in kptfile.pipeline.mutators)
        if self.loader.options.runs_validators:
            package.steps += (self.step(package, each, "validator") for each in kptfile.pipeline.validators)
        self.results[earlier:] = [
            each._replace(silenced=kptfile.silenced_codes) for each in self.results[earlier:]
        ]
        package.subpackages += (self.package(each, root, depth + 1) for each in subpackages)
        includes = [Include(each, each.kptfile.at) for each in package.subpackages]
        package.operations += (Load(f, f.resources[0].at, directory.origin.joined(f.path)) for f in files)
        package.operations += (
            [*package.steps, *includes] if root.is_breadth_first else [*includes, *package.steps]
        )
        return package

    def step(self, package: Package, entry: PipelineEntry, role: Role) -> PackageStep:
        written = _config_item(package, entry) if entry.config_path else entry.inline_config()
        if function := entry.image and images.own_function(entry, written, self.results):
            step = PackageStep(function, entry, role, written)
        else:
            program = self.program(package, entry)
            # The pipeline talks to the program itself, so this only names it and says what it may do.
            function = Function(program.name, (Config,), lambda *_: None, pure=False)
            step = PackageStep(function, entry, role, written, program)
        step.silenced = package.kptfile.silenced_codes
        return step

    def program(self, package: Package, entry: PipelineEntry) -> "Program":
        options = self.loader.options
        if not options.enable_alpha_plugins:
            flags = "--enable-alpha-plugins" + (" --enable-exec" if entry.exec else "")
            message = f"the function {entry.image or entry.exec} is not one of krm's, and is not enabled"
            raise InputError("function-disabled", message, entry.at, f"if you trust it, add {flags}")
        from krm.orchestrator.run.runtimes import declared

        if entry.image:
            images.require_exact_tag(entry)
            container = declared.ContainerSpec(
                image=images.full_name(entry), network=options.network, at=entry.at
            )
            spec, folder = declared.FunctionSpec(container=container), package.directory.path
        else:
            path, *arguments = _split_command(entry)
            program = declared.ExecSpec(path=path, args=arguments, at=entry.exec.at)
            spec, folder = declared.FunctionSpec(exec=program), self.exec_folder
        return declared.declared_program(
            spec, declared.CallSite(folder, bool(package.directory.clone), options)
        )


def _split_command(entry: PipelineEntry) -> list[str]:
    try:
        return shlex.split(entry.exec) or [entry.exec]
    except ValueError as error:
        raise InputError("kptfile-invalid", f"exec is no command line: {error}", entry.exec.at) from None


def _config_item(package: Package, entry: PipelineEntry) -> Resource:
    path = posixpath.normpath(entry.config_path)
    file = next((each for each in package.files if each.path == path), None)
    if file is None:
        message = f'configPath "{entry.config_path}" holds no item of this package'
        otherwise = f"it must be a YAML or JSON file that is in no subpackage, and not in {IGNORE_FILE}"
        help = did_you_mean(path, (each.path for each in package.files), otherwise)
        raise InputError("path-missing", message, entry.config_path.at, help)
    if len(file.resources) > 1:
        message = f'configPath "{entry.config_path}" must hold exactly one object'
        raise InputError("config-invalid", message, file.resources[1].at, "move the others to another file")
    return file.resources[0]
