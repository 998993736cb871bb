"""Give deprecated fields their new spelling."""

import os

from krm.base.errors import InputError
from krm.edit.file.fields import Fields, without_empty
from krm.edit.file.kustomization_file import KustomizationFile
from krm.kyaml.scalars import text_of

_NEW_NAMES = {
    "bases": "resources",
    "imageTags": "images",
    "patchesJson6902": "patches",
    "patchesStrategicMerge": "patches",
    "commonLabels": "labels",
    "helmChartInflationGenerator": "helmCharts",
}
# kustomize drops the other fields of an old chart, which it never read.
_CHART_FIELDS = {
    "chartName": "name",
    "chartVersion": "version",
    "chartRepoUrl": "repo",
    "releaseName": "releaseName",
    "values": "valuesFile",
    "valuesLocal": "valuesInline",
    "valuesMerge": "valuesMerge",
}


def respell_fields(file: KustomizationFile) -> list[str]:
    """Change every deprecated field but `vars`, and return each change as `old -> new`."""
    changes = [f"{old} -> {new}" for old, new in _NEW_NAMES.items() if file.has(old)]
    file.add_type()
    for old in ("bases", "imageTags", "patchesJson6902"):
        file.move(old, _NEW_NAMES[old])
    _move_merge_patches(file)
    _move_common_labels(file)
    _move_charts(file)
    had_env = [_move_env_files(file, field) for field in ("configMapGenerator", "secretGenerator")]
    return [*changes, "env -> envs"] if any(had_env) else changes


def _move_env_files(file: KustomizationFile, field: str) -> bool:
    """Return whether any entry had an `env`."""
    with_env = [entry for entry in file.children(field) if entry.get("env")]
    for entry in with_env:
        entry.extend("envs", [entry.get("env")])
        entry.remove("env")
    if with_env:
        file.respelled_within(field)
    return bool(with_env)


def _move_merge_patches(file: KustomizationFile) -> None:
    old = "patchesStrategicMerge"
    keys = tuple(
        "path" if os.path.isfile(os.path.join(file.folder, text)) else "patch" for text in file.texts(old)
    )
    entries = [{key: each} for key, each in zip(keys, file.elements(old), strict=True)]
    file.move(old, "patches", entries, keys, goes_first=True)  # as they ran


def _move_common_labels(file: KustomizationFile) -> None:
    pairs = file.child("commonLabels").data
    taken = {text_of(key) for entry in file.children("labels") for key in entry.child("pairs").data}
    for key in map(text_of, pairs):
        if key in taken:
            at = file.place("commonLabels").child(key)
            raise InputError("edit-conflict", f'"{key}" is in both commonLabels and labels', at, "keep one")
    entries = [{"includeSelectors": True, "pairs": pairs}] if pairs else []
    file.move("commonLabels", "labels", entries, ("includeSelectors: true", "pairs:"))


def _move_charts(file: KustomizationFile) -> None:
    old = file.children("helmChartInflationGenerator")
    if file.get("helmGlobals") is None:
        homes = {"chartHome": _last_given(old, "chartHome"), "configHome": _last_given(old, "helmHome")}
        file.put("helmGlobals", without_empty(homes))
    charts = [without_empty({new: chart.get(name) for name, new in _CHART_FIELDS.items()}) for chart in old]
    file.move("helmChartInflationGenerator", "helmCharts", charts)


def _last_given(charts: list[Fields], name: str) -> str:
    return next((chart.text(name) for chart in reversed(charts) if chart.text(name)), "")
