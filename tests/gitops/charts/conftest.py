import pytest

from krm.base.source import NOWHERE
from krm.gitops.charts.charts import Charts
from krm.gitops.charts.references import RemoteChart
from krm.gitops.charts.release import Release
from krm.gitops.charts.values import Values
from tests.support.charts import archive_of, chart_files, publish
from tests.support.loopback import serving
from tests.support.peers import require


@pytest.fixture
def server(tmp_path):
    """An HTTP repository with version 1.0.0 of the chart `echo`. Its files are in `folder`."""
    publish(tmp_path / "site", {"1.0.0": archive_of(chart_files())})
    with serving(tmp_path / "site") as running:
        running.folder = tmp_path / "site"
        yield running


@pytest.fixture
def fetch():
    """Fetch a chart as a new run would."""

    def run(url, name="echo", version="1.0.0", may_fetch=True, **fields):
        with Charts(may_fetch=may_fetch) as charts:
            return charts.fetch(RemoteChart(url, name, version, **fields), NOWHERE, [])

    return run


@pytest.fixture
def render(server, fetch, monkeypatch):
    """Render the files of a chart with no cache, and return the objects."""
    require("helm")
    monkeypatch.setenv("KRM_CACHE_MIB", "0")

    def run(files, data=None):
        publish(server.folder, {"1.0.0": archive_of(files)})
        values = Values()
        values.merge(data or {}, NOWHERE)
        with Charts() as charts:
            release = Release(fetch(server.url), "web", "apps", values, NOWHERE)
            return [each.body for each in charts.render(release, [])]

    return run
