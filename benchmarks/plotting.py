"""Draw build time against the size of the fleet."""

from pathlib import Path

from matplotlib.figure import Figure
from measuring import Measure


def plot(path: Path, tools: dict[str, dict[int, Measure]]) -> None:
    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.add_subplot(xlabel="Resources", ylabel="Seconds", title="Building a fleet")
    for name, measures in tools.items():
        axes.loglog(
            [7 * apps for apps in measures], [each.seconds for each in measures.values()], "o-", label=name
        )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,g}")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Software": None})
