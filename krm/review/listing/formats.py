"""The inventory of `krm list` as text."""

from collections.abc import Iterator

from krm.kyaml.nodes import Map
from krm.model.items.results import printable
from krm.review.styles import Paint, counted, plain


def as_text(data: Map, paint: Paint = plain) -> str:
    sections = [_start_lines(each, "Cluster ") for each in data["clusters"]]
    sections += (_start_lines(each, "") for each in data["others"])
    if left_out := [f"  {each['path']}: {each['reason']}" for each in data["leftOut"]]:
        sections.append(iter(["Left out", *left_out]))
    paragraphs = [
        "".join(f"{paint(printable(line), '' if line.startswith(' ') else 'bold')}\n" for line in lines)
        for lines in sections
    ]
    return "\n".join(paragraphs) or "There are no clusters, units or kustomizations.\n"


def _start_lines(start: Map, prefix: str) -> Iterator[str]:
    yield f"{prefix}{start['path']}" + (f" ({start['reason']})" if start["reason"] else "")
    if "error" in start:
        yield f"  failed: {start['error']}"
    groups = {
        "Sources": [_source_line(each) for each in start["sources"]],
        "Units": list(_unit_lines(start["units"])),
        "Images": start["images"],
    }
    for title, lines in groups.items():
        if lines:
            yield f"  {title}"
            yield from (f"    {line}" for line in lines)


def _source_line(source: Map) -> str:
    url = f" ({source['url']})" if source["url"] and source["url"] != source["name"] else ""
    return f"{source['name']}{url}: {source['folder'] or 'not at hand'}"


def _unit_lines(units: list[Map]) -> Iterator[str]:
    depths: dict[str | None, int] = {None: -1}
    for unit in units:
        title = f"{unit['kind']} {unit['name']}"
        depths[title] = depths.get(unit["parent"], -1) + 1
        facts = [counted(unit["objects"], "object")] if unit["objects"] is not None else []
        if unit["status"] != "rendered":
            status = "failed" if unit["status"] == "failed" else "in part" if facts else "not expanded"
            facts.append(f"{status}: {unit['reason']}")
        facts += ["suspended"] * unit["suspended"]
        facts += [f"applied to {unit['destination']}"] * bool(unit["destination"])
        yield f"{'  ' * depths[title]}{title}: {', '.join(facts)}"
