"""The inventory of `krm list` as text."""

from collections.abc import Iterator

from krm.kyaml.nodes import Map
from krm.model.items.results import printable
from krm.review.styles import Paint, counted, plain


def as_text(data: Map, paint: Paint = plain) -> str:
    sections = [_entry_point_lines(each, "Cluster ") for each in data["clusters"]]
    sections += (_entry_point_lines(each, "") for each in data["others"])
    if left_out := [f"  {each['path']}: {each['reason']}" for each in data["leftOut"]]:
        sections.append(iter(["Left out", *left_out]))
    paragraphs = [
        "".join(f"{paint(printable(line), '' if line.startswith(' ') else 'bold')}\n" for line in lines)
        for lines in sections
    ]
    return "\n".join(paragraphs) or "There are no clusters, units or kustomizations.\n"


def _entry_point_lines(entry: Map, prefix: str) -> Iterator[str]:
    yield f"{prefix}{entry['path']}" + (f" ({entry['reason']})" if entry["reason"] else "")
    if "error" in entry:
        yield f"  failed: {entry['error']}"
    groups = {
        "Sources": [_source_line(each) for each in entry["sources"]],
        "Units": list(_unit_lines(entry["units"])),
        "Images": entry["images"],
    }
    for title, lines in groups.items():
        if lines:
            yield f"  {title}"
            yield from (f"    {line}" for line in lines)


def _source_line(source: Map) -> str:
    url = f" ({source['url']})" if source["url"] and source["url"] != source["name"] else ""
    return f"{source['name']}{url}: {source['folder'] or 'not available'}"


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
