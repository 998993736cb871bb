"""Gather the facts of a chart from its files."""

import posixpath
import re
from collections.abc import Iterator

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.charts.facts import Facts, apis_of_crd
from krm.gitops.charts.files import ChartFiles, read_map, subchart_folders
from krm.gitops.charts.templates.actions import actions_in, is_template
from krm.gitops.charts.templates.stand_ins import is_random
from krm.gitops.charts.values import api_groups_in, merged, names_unit_api
from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.kyaml.read.reader import documents_if_yaml, read_document
from krm.kyaml.scalars import text_of

_ASKED_OUTRIGHT = re.compile(r'\.APIVersions\.Has\s+"([^"/]*)[^"]*"')
_BY_NAME = re.compile(r"\b(?:index|get|dig|pluck|pick)\s")
_LOOKUP = re.compile(r'\blookup\s+["($.]')
_CRD_GROUP = re.compile(rb'\n {2,4}"?group"?: ["\']?([a-z0-9.-]+)')


def gather_facts(files: ChartFiles) -> Facts:
    # The definitions in crds/ are large, and no template can read them.
    texts = {path: data.decode(errors="replace") for path, data in files.items() if not _is_crd(path)}
    templates = "\n".join(text for path, text in texts.items() if is_template(path))
    values = "\n".join(text for path, text in texts.items() if path.endswith("values.yaml"))
    schemas = "\n".join(text for path, text in texts.items() if path.endswith("values.schema.json"))
    actions = [
        action for path, text in texts.items() if not path.endswith(".md") for action in actions_in(text)
    ]
    code = re.sub(r'\bhasKey\s+([\w.$]+)\s+"(\w+)"', r"\1.\2", "\n".join(actions))
    asked = _ASKED_OUTRIGHT.findall(code)
    asks_by_values = code.count(".APIVersions") > len(asked)
    documented = re.findall(r"#[#\s-]*([\w-]+):", values) + re.findall(r'"([\w-]+)"', code + schemas)
    asked_groups = {*asked, *api_groups_in(templates + values if asks_by_values else "")}
    by_name = re.findall(r'"([\w-]+)"', "".join(filter(_BY_NAME.search, actions)))
    name, version = _name_and_version(files)
    folders = [path.removesuffix("Chart.yaml") for path in files if posixpath.basename(path) == "Chart.yaml"]
    code += "".join(
        f" .Values.{each}" for each in _conditions(files, *(f"{each}Chart.yaml" for each in folders))
    )
    return Facts(
        name=name,
        version=version,
        has_odd_api_version=_is_odd(read_map(files, "Chart.yaml").get("apiVersion")),
        default_keys=_default_keys(files, ""),
        dependency_keys={
            alias: _default_keys(files, folder)
            for folder, aliases, is_library in _subcharts(files, "")
            for alias in aliases
            if not is_library
        },
        dependency_names=[
            alias for each in folders for _, aliases, _ in _subcharts(files, each) for alias in aliases
        ],
        root_fields=_root_fields(files, texts),
        template_fields=sorted({*re.findall(r"\.(\w+)", code), *re.findall(r"\b(?=(\w+\.\w+))", code)}),
        whole_fields=sorted({*re.findall(r"\.(\w+)(?![\w.])", code), *by_name}),
        documented_keys=sorted(set(documented)),
        asked_groups=sorted(asked_groups),
        asks_by_values=asks_by_values,
        crd_groups=sorted(_crd_groups(files)),
        own_apis=_own_apis(files, asked_groups),
        looking_up=sorted({posixpath.basename(path) for path, text in texts.items() if _LOOKUP.search(text)}),
        is_random=any(map(is_random, actions)),
        may_declare_units=any(
            names_unit_api(text) for path, text in texts.items() if not path.endswith(".md")
        ),
    )


def _is_odd(api_version: object) -> bool:
    return api_version not in (None, "", "v1", "v2") and type(api_version) not in (dict, list)


def _is_crd(path: str) -> bool:
    return bool(re.match(r"(charts/[^/]+/)*crds/", path))


def _crd_groups(files: ChartFiles) -> set[str]:
    definitions = (data for data in files.values() if b"CustomResourceDefinition" in data)
    return {group.decode() for data in definitions for group in _CRD_GROUP.findall(data)}


def _own_apis(files: ChartFiles, asked_groups: set[str]) -> list[str]:
    """Return the APIs of the chart's own `crds/`, which Helm applies before it renders the templates."""
    apis: list[str] = []
    for path, data in files.items():
        if path.startswith("crds/") and asked_groups & _crd_groups({path: data}):
            apis += (api for body, _ in documents_if_yaml(Source(path, data)) for api in apis_of_crd(body))
    return apis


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
    for subchart, aliases, is_library in _subcharts(files, folder):
        defaults = _default_keys(files, subchart)
        if is_library:  # its templates read the values of the chart that includes them
            keys = merged(defaults, keys)
        keys = merged(dict.fromkeys(aliases, defaults), keys)
    return keys


def _subcharts(files: ChartFiles, folder: str) -> Iterator[tuple[str, list[str], bool]]:
    """Yield the folder of each chart directly below, its keys in the values, and whether it is a library."""
    listed = maps_at(read_map(files, f"{folder}Chart.yaml"), "dependencies")
    for subchart in subchart_folders(files, folder):
        metadata = read_map(files, f"{subchart}Chart.yaml")
        name = str(metadata.get("name"))
        aliases = [str(each.get("alias") or name) for each in listed if each.get("name") == name]
        yield subchart, aliases or [name], metadata.get("type") == "library"


def _root_fields(files: ChartFiles, texts: dict[str, str]) -> list[str]:
    """Return the top keys that are read by the chart, and not by a subchart in its own part of the values."""
    apart = tuple(folder for folder, _, is_library in _subcharts(files, "") if not is_library)
    own = "".join(
        each for path, text in texts.items() if not path.startswith(apart) for each in actions_in(text)
    )
    if {*re.findall(r'\b(?:include|template) +"([^"]+)"', own)} - {*re.findall(r'\bdefine +"([^"]+)"', own)}:
        # The chart calls a subchart's helpers, which then read the chart's own values.
        own += "".join(
            each for path, text in texts.items() if "/templates/_" in path for each in actions_in(text)
        )
    own = re.sub(r'\b(?:hasKey|index|get) +\$?\.Values +"([\w-]+)"', r".Values.\1", own)
    is_whole = re.search(r"\.Values(?![\w.])|\.Values\.AsMap", own)
    switches = (path.partition(".")[0] for path in _conditions(files, "Chart.yaml"))
    return sorted({*re.findall(r"\.Values\.([\w-]+)", own), *switches, *(["*"] if is_whole else [])})


def _conditions(files: ChartFiles, *paths: str) -> list[str]:
    """Return the values that switch dependencies on, such as `redis.enabled`."""
    listed = (each for path in paths for each in maps_at(read_map(files, path), "dependencies"))
    return [path for each in listed for path in text_at(each, "condition").replace(",", " ").split()]


def _only_maps(values: Map) -> Map:
    return {key: _only_maps(value) if type(value) is dict else None for key, value in values.items()}
