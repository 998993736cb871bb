"""The values of a Helm source: files, also of other sources, inline values and parameters."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from krm.base.errors import InputError, PathMissing
from krm.base.globs import value_files_glob
from krm.base.source import Source
from krm.base.suggestion import did_you_mean
from krm.gitops.argocd.sources.checkouts import Checkout, checkouts_of
from krm.gitops.argocd.sources.job import SourceJob
from krm.gitops.argocd.spec import ApplicationSource, HelmOptions, normalize_url
from krm.gitops.argocd.unknowns import NotExpanded
from krm.kyaml.nodes import copy, require_map
from krm.model.items.results import Result
from krm.model.typed.model import Text

if TYPE_CHECKING:
    from krm.gitops.charts.values import Values

_WILDCARD = re.compile(r"[*?\[]")


class ValueFiles:
    """Finds the files that a Helm source names. `packed` has those of a chart that was pulled."""

    def __init__(self, job: SourceJob, options: HelmOptions, packed: Mapping[str, bytes] | None) -> None:
        self._job = job
        self._options = options
        self._packed = packed

    def in_order(self) -> list[Source]:
        """Return `valueFiles`, weakest first. A glob leaves out the files that are listed by name."""
        may_miss = self._options.ignore_missing_value_files
        found = [(entry, list(self._read(entry, may_miss))) for entry in self._options.value_files]
        listed = {
            source.name for entry, sources in found if not _WILDCARD.search(entry) for source in sources
        }
        ordered: dict[str, Source] = {}
        for entry, sources in found:
            for source in sources:
                if not (_WILDCARD.search(entry) and source.name in listed):
                    ordered.setdefault(source.name, source)
        return list(ordered.values())

    def one(self, entry: Text) -> list[Source]:
        return list(self._read(entry, may_miss=False))

    def _read(self, entry: Text, may_miss: bool) -> Iterator[Source]:
        if re.match(r"[a-z][a-z0-9+.-]*://", entry):
            root, parts = self._job.context.repository.root, entry.partition("?")[0].split("/")
            tails = (f"{root}/{'/'.join(parts[start:])}" for start in range(4, len(parts)))
            self._job.unit.inputs.update(tails)  # it may be the raw view of a file in this repository
            raise NotExpanded("a values file is given by a URL", entry.at)
        checkout, folder, path = self._located(entry)
        try:
            sources = self._from_checkout(checkout, folder, path) if checkout else self._from_chart(path)
        except PathMissing:
            if may_miss:
                return
            raise
        yield from sources

    def _located(self, entry: Text) -> tuple[Checkout | None, str, Text]:
        """Return the checkout that holds a file, the folder at which its path starts, and that path."""
        job = self._job
        name, _, rest = entry.partition("/")
        if name.startswith("$") and job.spec.sources:
            refs = {f"${each.ref}": each for each in job.spec.sources if each.ref}
            if name not in refs:
                help = did_you_mean(name, refs, f'give a source "ref: {name[1:]}"')
                raise InputError("argocd-ref-unknown", f'no source has the ref "{name[1:]}"', entry.at, help)
            if refs[name].chart:
                raise InputError("field-value", "a chart cannot be a ref", refs[name].ref.at)
            wanted = [
                each.partition("/")[2] for each in self._options.value_files if each.startswith(f"{name}/")
            ]
            checkouts = checkouts_of(job.context.repository)
            other = checkouts.open(refs[name].repo_url, refs[name].target_revision, wanted, job.unit)
            self._require_one_commit(refs[name], other)
            return other, other.root, job.expand(Text.written(rest.lstrip("/"), entry.at))
        path = job.expand(entry)
        folder = job.checkout.root if job.checkout and path.startswith("/") else job.folder
        return job.checkout, folder, Text.written(path.lstrip("/"), entry.at)

    def _require_one_commit(self, ref: ApplicationSource, other: Checkout) -> None:
        """Raise for another commit of the chart's repository, and warn if the next commit makes it one."""
        own, source = self._job.checkout, self._job.source
        if (
            own
            and own.pinned != other.pinned
            and normalize_url(source.repo_url) == normalize_url(ref.repo_url)
        ):
            revisions = f'"{source.target_revision or "HEAD"}" and "{ref.target_revision or "HEAD"}"'
            message = f"Argo CD refuses a chart and values from two revisions of one repository: {revisions}"
            help = "give both sources the same targetRevision"
            error = InputError("argocd-ref-revision", message, ref.at.child("targetRevision"), help)
            if own.commit != other.commit:
                raise error
            self._job.unit.results.append(Result.from_error(error, "warning"))

    def _from_checkout(self, checkout: Checkout, folder: str, path: Text) -> list[Source]:
        inputs = self._job.unit.inputs
        if not _WILDCARD.search(path):
            inputs.add(os.path.normpath(f"{folder}/{path}"))
            paths = [checkout.find(folder, path).path]
        else:
            fixed = re.sub(r"[^/]*[*?\[{].*", "", path)
            inputs.add(f"{os.path.normpath(f'{folder}/{fixed}')}/")
            top = checkout.find(folder, Text.written(fixed or ".", path.at)).path
            matches = value_files_glob(path[len(fixed) :])
            paths = _matched(
                [each for each in checkout.files.files_below(top) if matches(each[len(top) + 1 :])], path
            )
        inputs.update(paths)
        return [checkout.read(each, path.at) for each in paths]

    def _from_chart(self, path: Text) -> list[Source]:
        if self._packed is None:  # the chart was not pulled
            return []
        names = _matched(sorted(filter(value_files_glob(posixpath.normpath(path)), self._packed)), path)
        return [Source(f"{self._job.source.chart}/{name}", self._packed[name]) for name in names]


def _matched(paths: list[str], pattern: Text) -> list[str]:
    if not paths:
        raise InputError("path-missing", f'"{pattern}" matches no file', pattern.at)
    return paths


def helm_values(job: SourceJob, options: HelmOptions, files: ValueFiles) -> "Values":
    from krm.gitops.charts.values import Values

    values = Values()
    for source in files.in_order():
        values.merge_file(source)
    if options.values_object is not None:
        at = options.at.child("valuesObject")
        values.merge(copy(require_map(options.values_object, '"valuesObject"', at)), at)
    elif options.values:
        values.merge_file(Source.embedded(options.values, options.values.at))
    for parameter in sorted(options.parameters, key=lambda each: each.force_string):  # helm's own order
        text: str = job.expand(parameter.value)
        if not (text.startswith("{") and text.endswith("}")):
            text = re.sub(r"(?<!\\),", r"\\,", text)
        values.set(
            f"{parameter.name}={text}",
            parameter.value.at if parameter.value else parameter.at,
            as_string=parameter.force_string,
        )
    for file in options.file_parameters:
        for source in files.one(file.path):
            values.set_text(file.name, source.text, file.at)
    job.unit.results += (each for each in values.warnings if each not in job.unit.results)
    return values
