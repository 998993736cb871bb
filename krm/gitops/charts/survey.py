"""Gather the facts of a chart from its files."""

import re

from krm.gitops.charts.chart import Facts
from krm.gitops.charts.files import ChartFiles, read_map, subchart_folders
from krm.gitops.charts.render.actions import actions_in, is_template
from krm.gitops.charts.render.stand_ins import is_random
from krm.gitops.charts.values import api_groups_in, merged
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import Map, dig, maps_at
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Source
from krm.kyaml.read.reader import read_document

_ASKED_OUTRIGHT = re.compile(r'\.APIVersions\.Has\s+"([^"/]*)[^"]*"')
_UNIT_API = re.compile(r"fluxcd\.(?:io|controlplane\.io)/v\d|argoproj\.io/v\d")


def gather_facts(files: ChartFiles) -> Facts:
    # The definitions in crds/ are large, and no template can read them.
    texts = {path: data.decode(errors="replace") for path, data in files.items() if not _is_crd(path)}
    templates = "\n".join(text for path, text in texts.items() if is_template(path))
    values = "\n".join(text for path, text in texts.items() if path.endswith("values.yaml"))
    schemas = "\n".join(text for path, text in texts.items() if path.endswith("values.schema.json"))
    actions = [
        action for path, text in texts.items() if not path.endswith(".md") for action in actions_in(text)
    ]
    code = "\n".join(actions)
    asked = _ASKED_OUTRIGHT.findall(code)
    asks_by_values = code.count(".APIVersions") > len(asked)
    documented = re.findall(r"#[#\s-]*([\w-]+):", values) + re.findall(r'"([\w-]+)"', code + schemas)
    name, version = _name_and_version(files)
    return Facts(
        name=name,
        version=version,
        default_keys=_default_keys(files, ""),
        template_fields=sorted({*re.findall(r"\.(\w+)", code), *re.findall(r"\b(?=(\w+\.\w+))", code)}),
        documented_keys=sorted(set(documented)),
        asked_groups=sorted({*asked, *api_groups_in(templates + values if asks_by_values else "")}),
        asks_by_values=asks_by_values,
        is_random=any(map(is_random, actions)),
        may_declare_units=any(map(_UNIT_API.search, texts.values())),
    )


def _is_crd(path: str) -> bool:
    return bool(re.match(r"(charts/[^/]+/)*crds/", path))


def _name_and_version(files: ChartFiles) -> tuple[str, str]:
    try:
        metadata, _ = read_document(Source("Chart.yaml", files["Chart.yaml"]))
    except InputError as error:
        raise InputError("chart-invalid", f"the Chart.yaml cannot be read: {error.message}") from None
    name, version = dig(metadata, "name"), dig(metadata, "version")
    if not (name and version):
        raise InputError("chart-invalid", "the Chart.yaml needs a name and a version")
    return str(text_of(name)), str(text_of(version))


def _default_keys(files: ChartFiles, folder: str) -> Map:
    keys = _only_maps(read_map(files, f"{folder}values.yaml"))
    listed = maps_at(read_map(files, f"{folder}Chart.yaml"), "dependencies")
    for subchart in subchart_folders(files, folder):
        name = str(read_map(files, f"{subchart}Chart.yaml").get("name"))
        aliases = [str(each.get("alias") or name) for each in listed if each.get("name") == name]
        keys = merged(dict.fromkeys(aliases or [name], _default_keys(files, subchart)), keys)
    return keys


def _only_maps(values: Map) -> Map:
    return {key: _only_maps(value) if type(value) is dict else None for key, value in values.items()}
