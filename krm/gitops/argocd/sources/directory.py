"""A plain directory of manifests."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError, LimitExceeded, NotAManifest
from krm.base.globs import directory_glob
from krm.base.source import NOWHERE, Place, Source
from krm.gitops.argocd.sources.checkouts import Checkout
from krm.gitops.argocd.sources.job import SourceJob
from krm.gitops.argocd.spec import DirectoryOptions
from krm.gitops.argocd.tracking import NOT_BUILT
from krm.gitops.argocd.unknowns import NotExpanded, note_unknown
from krm.gitops.core.lost_values import lost_values
from krm.gitops.core.out_of_reach import possible_inputs_of
from krm.kyaml.nodes import dig, to_yaml11_data
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import describe_type
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.kustomization import FILE_NAMES

EXTENSIONS = (".yaml", ".yml", ".json", ".jsonnet")
SKIP_MARK = "+argocd:skip-file-rendering"
_OBJECT_FIELD = re.compile(rb"(?im)^(?:[\W_]{0,3}api_?version|[^\w\s]{0,3}(?:kind|metadata))\W?\s*:")
_KUSTOMIZATION = re.compile(rb"(?m)^apiVersion: *\W?kustomize\.config\.k8s\.io/v1beta1")
_TEXT_AFTER_SEPARATOR = re.compile(rb"^---[ \t]*[^\s#]", re.MULTILINE)


def render_directory(job: SourceJob, checkout: Checkout) -> list[Resource]:
    options = job.source.directory or DirectoryOptions()
    job.unit.inputs.add(f"{job.folder}/")
    resources: list[Resource] = []
    has_jsonnet = False
    # A chart gets one warning for all its files.
    is_chart = not options.include and checkout.files.has_file(f"{job.folder}/Chart.yaml")
    for path in _chosen_files(job, checkout, options):
        source = checkout.read(path, job.source.path.at)
        job.unit.inputs.add(os.path.realpath(path))
        if SKIP_MARK.encode() in source.data:
            continue
        if path.endswith(".jsonnet"):
            note_unknown(job.unit, NotExpanded("krm does not evaluate Jsonnet", Place(source, mark=(1, 1))))
            has_jsonnet = True
        elif path.endswith(".json"):
            try:
                resources.append(_json_object(source))
            except NotAManifest as error:
                error.help = _help_for_a_misnamed_kustomization(job, checkout) or error.help
                raise
        else:
            is_hidden = "/." in path[len(job.folder) :]  # the settings of some other tool
            resources += _yaml_objects(source, [] if is_hidden or is_chart else job.unit.results)
    if has_jsonnet:
        libraries = (f"{checkout.root}/{each}" for each in options.jsonnet.libs)
        job.unit.inputs |= possible_inputs_of(job.folder, checkout.root, libraries)
    if not (options.recurse or options.include or job.folder == checkout.root):
        job.unit.in_subfolders |= dict.fromkeys(_manifests_below(job.folder, checkout), job.source.path.at)
    resources = [item for resource in resources for item in unpacked(resource)]
    if job.context.observer:
        job.context.observer.loaded(resources)
    return resources


def _help_for_a_misnamed_kustomization(job: SourceJob, checkout: Checkout) -> str:
    """Return help if the folder is read as plain manifests only because of its kustomization's name."""
    for child in () if job.source.directory else checkout.files.children(job.folder):
        with suppress(InputError):
            is_yaml = not child.is_directory and child.path.endswith((".yaml", ".yml"))
            if is_yaml and _KUSTOMIZATION.search(checkout.read(child.path, NOWHERE).data):
                name = os.path.basename(child.path)
                return f'Argo CD builds "{name}" only under the name kustomization.yaml; rename it'
    return ""


def unpacked(resource: Resource) -> list[Resource]:
    """Return the items of a list, which to Argo CD is any object with `items`, or else the object itself."""
    body = resource.body
    if "items" in body and body["items"] is None and "spec" not in body and "status" not in body:
        return []
    if type(body.get("items")) is not list:
        return [resource]
    return [_object(item, resource.at.child("items", index)) for index, item in enumerate(body["items"])]


def _chosen_files(job: SourceJob, checkout: Checkout, options: DirectoryOptions) -> Iterator[str]:
    if options.recurse:
        paths = list(checkout.files.files_below(job.folder))
    else:
        paths = [child.path for child in checkout.files.children(job.folder) if not child.is_directory]
    names = [path[len(job.folder) + 1 :] for path in paths if not os.path.isdir(path)]
    if options.include:
        names = list(filter(directory_glob(options.include), names))
        if not any(name.endswith(EXTENSIONS) for name in names):
            message = f'"{options.include}" matches no manifest, so the source gives nothing'
            help = (
                "it is one glob; write {a,b} for alternatives"
                if options.recurse
                else "subfolders need recurse: true"
            )
            job.unit.results.append(
                Result("warning", "argocd-file-skipped", message, options.include.at, help)
            )
    if options.exclude and (excluded := set(filter(directory_glob(options.exclude), names))):
        names = [name for name in names if name not in excluded]
        # A folder that is excluded whole is often another Application's.
        own = {os.path.dirname(name) for name in names if name.endswith(EXTENSIONS)}
        job.unit.left_out |= {f"{job.folder}/{name}" for name in excluded if os.path.dirname(name) in own}
    for name in names:
        if name.endswith(EXTENSIONS):
            yield f"{job.folder}/{name}"
        elif name.lower().endswith(EXTENSIONS):
            message = f'Argo CD skips "{name}", since its extension is not in lower case'
            job.unit.results.append(Result("warning", "argocd-file-skipped", message, job.source.path.at))


def _manifests_below(folder: str, checkout: Checkout) -> Iterator[str]:
    """Yield the first manifest of each subfolder that is plain: no kustomization, chart or hidden folder."""
    for child in checkout.files.children(folder):
        if not child.is_directory or os.path.basename(child.path).startswith("."):
            continue
        files = [each.path for each in checkout.files.children(child.path) if not each.is_directory]
        if any(os.path.basename(path) in ("Chart.yaml", *FILE_NAMES) for path in files):
            continue
        for path in files:
            with suppress(InputError):
                if path.endswith((".yaml", ".yml")) and _looks_like_manifest(checkout.read(path, NOWHERE)):
                    yield path
                    break


def _looks_like_manifest(source: Source) -> bool:
    has_words = all(word in source.data for word in (b"apiVersion:", b"kind:", b"metadata:"))
    return has_words and SKIP_MARK.encode() not in source.data


def _yaml_objects(source: Source, results: list[Result]) -> list[Resource]:
    resources: list[Resource] = []
    try:
        documents = read_documents(source)
        if found := _TEXT_AFTER_SEPARATOR.search(source.data):
            at = Place(source, mark=(source.data.count(b"\n", 0, found.start()) + 1, 1))
            raise InputError("yaml-syntax", 'only a comment may follow "---"', at)
        for document, at in documents:
            resources.append(_object(to_yaml11_data(document), at))
            results += lost_values(document)
    except InputError as error:
        if resources or _looks_like_manifest(source) or isinstance(error, LimitExceeded):
            raise
        message = f"Argo CD skips this file without a word: {error.message}"
        help = f'if it is no manifest, exclude it, or put "# {SKIP_MARK}" into it'
        result = Result("warning", "argocd-file-skipped", message, error.at, help, is_suspicion=True)
        # Without even one of an object's fields, it is another tool's file, such as a chart's values.
        is_foreign = isinstance(error, NotAManifest) and not _OBJECT_FIELD.search(source.data)
        if os.path.basename(source.name) in FILE_NAMES:
            is_foreign, result = False, result._replace(help=NOT_BUILT, is_suspicion=False)
        results.append(adjust_severity(result, "expected") if is_foreign else result)
    return resources


def _json_object(source: Source) -> Resource:
    try:
        return _object(json.loads(source.text), Place(source))
    except json.JSONDecodeError as error:
        at = Place(source, mark=(error.lineno, error.colno))
        raise InputError("yaml-syntax", f"the file is not one JSON object: {error.msg}", at) from None
    except (RecursionError, ValueError):
        raise InputError(
            "limit-exceeded", "the file nests too deeply, or a number is too long", Place(source)
        ) from None


def _object(body: Any, at: Place) -> Resource:
    if type(body) is not dict:
        raise InputError("resource-invalid", f"expected a Kubernetes object, found {describe_type(body)}", at)
    if not (isinstance(dig(body, "kind"), str) and body["kind"]):
        help = "leave the file out with directory.exclude, if it is no manifest"
        raise InputError("resource-invalid", "the document has no kind", at, help)
    return Resource(body, at)
