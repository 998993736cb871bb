"""Feed a package's items through the steps of its Kptfiles, in kpt's order."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from krm.base.errors import InputError
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import copy, map_at
from krm.model.items.comments import LineComments
from krm.model.items.results import Result
from krm.model.resources.annotation_names import KPT_RESOURCE_IDS
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import display
from krm.orchestrator.operations import Plan
from krm.orchestrator.packages.kptfile import FILE_NAME
from krm.orchestrator.packages.locations import Location, Locations
from krm.orchestrator.packages.planning import Package, PackageStep, StepRun, plan_package
from krm.orchestrator.packages.texts import ItemTexts
from krm.orchestrator.run.pipeline import Observer, attributed_to
from krm.sdk import ResourceList
from krm.sdk.declaration.config import files_named
from krm.sdk.runner.configuring import configure
from krm.sdk.runner.finishing import HostedRun

_SELECTED = KPT_RESOURCE_IDS[-1]
_MOST_ROUNDS = 5
_NOT_IN_PLACE = "make every step idempotent, and put those that add or edit before those that read; or use -o"

_Bodies = dict[Location, object]


class Render(NamedTuple):
    """The outcome of a package's pipelines. The items still carry the annotations of `locations`."""

    root: Package
    items: list[Resource]
    locations: Locations
    texts: ItemTexts
    runs: list[StepRun]
    results: list[Result]
    failed: bool
    """A step failed, and `results` say why. The items are then of use only if the Kptfile saves them."""
    try_again: Callable[[], list[Result]]
    """Returns a warning if a second render would change the package or fail. It uses up the items."""

    @property
    def keeps_kptfile(self) -> bool:
        """Whether the Kptfile survives. A pipeline that removes local config is not meant to run in place."""
        kptfile = f"{self.root.directory.path}/{FILE_NAME}"
        return any(self.locations.of[item].file == kptfile for item in self.items)


def run_package(plan: Plan, loader: Loader, observer: Observer | None = None) -> Render:
    """Run the pipelines. If a step edits the config of an earlier one, run them until nothing changes.

    kpt leaves that to the next render. A pipeline that never comes to rest runs once, as under kpt.
    """
    pipeline = _Pipeline(plan, loader, observer)
    passed = pipeline.run_round()
    if passed and (outdated := pipeline.steps_with_edited_config()):
        trial = _Pipeline(plan_package(loader, pipeline.root.directory, pipeline.root.exec_folder), loader)
        if rounds := trial.rounds_to_settle():
            passed = all(pipeline.run_round() for _ in range(rounds - 1))
        else:
            pipeline.is_unsettled = True
            message = "a later step edits this step's config, and the package keeps changing with each render"
            help = "make every step idempotent, or keep the config out of the later step with exclude"
            plan.results.extend(_unsettled_warning(step, message, help) for step in outdated)
    return pipeline.finish(failed=not passed)


class _Pipeline:
    def __init__(self, plan: Plan, loader: Loader, observer: Observer | None = None) -> None:
        assert isinstance(plan.top, Package)
        self.plan = plan
        self.root = root = plan.top
        self.loader = loader
        self.observer = observer
        self.packages = {each.directory.path: each for each in root.with_descendants()}
        self.locations = Locations(root.directory.path)
        files = [file for package in self.packages.values() for file in package.files]
        self.texts = ItemTexts(files, LineComments({file.source: file.layout for file in files}))
        self.runs: list[StepRun] = []
        self.is_unsettled = False
        self.held: dict[Package, list[Resource]] = {}
        self.used_configs: dict[PackageStep, object] = {}
        for package in self.packages.values():
            self._load(package)

    def run_round(self) -> bool:
        """Run every package's steps once, and return whether all passed."""
        is_breadth_first = self.root.kptfile.is_breadth_first
        self.runs = []
        self._return_items(self.root)
        for package in self.packages.values():
            for step in package.steps:  # as in kpt, an edit to a Kptfile counts from the next round on
                step.written = step.written if step.entry.config_path else _config_now(step, package)
        for package in _breadth_first(self.root) if is_breadth_first else _depth_first(self.root):
            self.held[package] = self._take_items(package)
            if not all(self._run_step(step, package) for step in package.steps):
                return False
            if is_breadth_first:
                self._return_items(package)
        return True

    def steps_with_edited_config(self) -> list[PackageStep]:
        """Return the mutators whose config has changed since they ran."""
        steps = ((step, package) for package in self.packages.values() for step in package.steps)
        return [
            step
            for step, package in steps
            if step.role != "validator"
            and not same(self.used_configs[step], _settings(_config_now(step, package)))
        ]

    def rounds_to_settle(self) -> int:
        """Return after how many rounds one more changes nothing, or 0 if that does not happen soon."""
        earlier: _Bodies = {}
        for count in range(_MOST_ROUNDS + 1):
            if not self.run_round():
                break
            if not _changed_files(earlier, bodies := self._bodies()):
                return count
            earlier = bodies
        return 0

    def finish(self, *, failed: bool) -> Render:
        self.held[self.root] = items = self._take_items(self.root)
        outcome = self.runs, self.plan.results, failed
        return Render(self.root, list(items), self.locations, self.texts, *outcome, self.try_again)

    def try_again(self) -> list[Result]:
        steps = [run.step for run in self.runs]
        # A program may have side effects, and so never runs more often than under kpt.
        if self.is_unsettled or any(step.program for step in steps) or not any(map(_may_not_settle, steps)):
            return []
        first = self._bodies()
        self.plan = self.plan._replace(results=[])
        if not self.run_round():
            step = self.runs[-1].step
            return [_unsettled_warning(step, "this step would fail in a second render", _NOT_IN_PLACE)]
        if not (changed := _changed_files(first, self._bodies())):
            return []
        message = f"a second render would change {display(changed[0])} again"
        return [_unsettled_warning(next(filter(_may_not_settle, steps)), message, _NOT_IN_PLACE)]

    def _bodies(self) -> _Bodies:
        items = (item for held in self.held.values() for item in held)
        return {self.locations.of[item]: copy(self.locations.bare_body(item)) for item in items}

    def _load(self, package: Package) -> None:
        self.held[package] = []
        for file in package.files:
            if self.observer:
                self.observer.loaded(file.resources)
            for index, item in enumerate(file.resources):
                self.locations.assign(item, Location(package.directory.path, file.path, index))
            self.held[package] += file.resources

    def _take_items(self, package: Package) -> list[Resource]:
        items = []
        for each in package.with_descendants():
            items += self.held[each]
            self.held[each] = []
        return items

    def _return_items(self, package: Package) -> None:
        """Give each item of the package and its descendants to the package whose folder it is in."""
        for item in self._take_items(package):
            self.held[self.packages.get(self.locations.of[item].package, package)].append(item)

    def _run_step(self, step: PackageStep, package: Package) -> bool:
        """Run a step on the package's items, and return whether it passed."""
        run, items = StepRun(step), self.held[package]
        self.runs.append(run)
        earlier = [copy(item.body) for item in items] if self.root.kptfile.saves_on_failure else None
        try:
            self._run_function(run, package)
        except InputError as error:
            run.results.append(Result.from_error(error))
        self.plan.results.extend(attributed_to(result, step) for result in run.results)
        if run.status or any(result.severity == "error" for result in run.results):
            run.status = run.status or 1
            for item, body in zip(items, earlier or (), strict=False):
                item.body = body
            self.held[package] = items
            return False
        if self.observer and step.role != "validator":
            self._notify(self.observer, step, self.held[package])
        return True

    def _run_function(self, run: StepRun, package: Package) -> None:
        step, items = run.step, self.held[package]
        self._configure(step, package)
        is_selection = bool(step.entry.selectors or step.entry.exclude)
        selected = [item for item in items if step.entry.selects(item)] if is_selection else items
        is_validator = step.role == "validator"
        is_isolated = self.loader.options.runtime != "inprocess" and not step.has_locations
        is_in_process = step.program is None and not is_isolated
        sent = [item.copy() for item in selected] if is_validator and is_in_process else selected
        for number, item in enumerate(sent if is_selection else ()):
            item.body["metadata"]["annotations"][_SELECTED] = str(number)
        if is_in_process:
            output = self._call(run, sent)
        else:
            from krm.orchestrator.packages.programs import run_program

            output = run_program(run, sent, self.loader, self.locations, self.texts)
        for item in (*sent, *output) if is_selection else ():
            map_at(item.body, "metadata", "annotations").pop(_SELECTED, None)
        if is_validator or run.status or any(result.severity == "error" for result in run.results):
            return
        was_sent, was_returned = set(sent), set(output)
        hidden = [item for item in items if item not in was_sent]
        self.locations.follow(output, hidden, package.directory.path, step.at)
        if is_selection:
            kept = [item for item in items if item not in was_sent or item in was_returned]
            output = kept + [item for item in output if item not in was_sent]
        self.held[package] = output

    def _configure(self, step: PackageStep, package: Package) -> None:
        """Give the step its config, with the edits that earlier steps made to that item."""
        if step.config_item:
            step.written = step.config_item.copy()
        self.used_configs[step] = _settings(step.written)
        if step.program is None:
            _, config = configure(lambda kind, at: step.function, step.written or Resource({}, step.at))
            files = {str(path): self.loader.file(package.directory, path) for path in files_named(config)}
            located = config.with_locations(partial(self.loader.location, package.directory))
            step.has_locations = located is not config
            step.config = located.replace(inlined={**config.inlined, **files})

    def _call(self, run: StepRun, items: list[Resource]) -> list[Resource]:
        step = run.step
        configs = [step.written] if step.written else []
        hosted = HostedRun("other", items, configs, run.results, self.texts.comments)
        output = hosted.run(step.function, step.config, self.plan.schema.given)
        for item in output:  # as between processes: the step has hashed the names and repaired the references
            item.forget_build_state()
        return output

    def _notify(self, observer: Observer, step: PackageStep, items: list[Resource]) -> None:
        bodies = [item.body for item in items]
        for item in items:
            item.body = self.locations.bare_body(item)
        observer.ran(step, ResourceList(items, self.plan.schema))
        for item, body in zip(items, bodies, strict=True):
            item.body = body


def _config_now(step: PackageStep, package: Package) -> Resource | None:
    """Return a step's config with the edits that steps have made to its file or to the Kptfile."""
    if step.config_item or not step.written:
        return step.config_item
    kptfile = next((file.resources[0].body for file in package.files if file.path == FILE_NAME), None)
    pairs = map_at(kptfile, *step.entry.at.path, "configMap")
    return step.entry.replace(config_map=pairs).inline_config() if pairs else step.written


def _settings(config: Resource | None) -> object:
    return {key: copy(value) for key, value in config.body.items() if key != "metadata"} if config else None


def _changed_files(old: _Bodies, new: _Bodies) -> list[str]:
    return [each.file for each in old | new if not same(old.get(each), new.get(each))]


def _may_not_settle(step: PackageStep) -> bool:
    """Return whether a mutator's own output, or a later step's, can give it or an earlier one more to do."""
    is_selection = bool(step.entry.selectors or step.entry.exclude)
    return step.role != "validator" and (
        is_selection or step.function.generator or not step.function.idempotent
    )


def _unsettled_warning(step: PackageStep, message: str, help: str) -> Result:
    return attributed_to(Result("warning", "render-unsettled", message, step.at, help), step)


def _depth_first(package: Package) -> Iterator[Package]:
    for subpackage in package.subpackages:
        yield from _depth_first(subpackage)
    yield package


def _breadth_first(root: Package) -> list[Package]:
    packages = [root]
    for package in packages:
        packages += package.subpackages
    return packages
