"""The cache of charts and renderings."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from krm.gitops.charts.cache import Cache, key_of
from krm.gitops.charts.limits import MIB
from krm.gitops.charts.references import ChartUnavailable
from tests.gitops.flux.helm_release.releases import Expanded, cluster_files, from_repository, helm_release
from tests.gitops.flux.repositories import config_map, secret, variables_from
from tests.support.charts import ECHO, chart_files


def test_a_pinned_chart_is_fetched_once_and_a_range_each_time(server, fetch):
    for version in ("1.0.0", "1.x"):
        fetch(server.url, version=version)
    server.requests.clear()
    assert fetch(server.url).files == fetch(server.url, may_fetch=False).files
    assert server.requests == []
    with pytest.raises(ChartUnavailable):
        fetch(server.url, version="1.x", may_fetch=False)


def test_a_warm_run_needs_neither_helm_nor_the_server(server, project, helm_runs):
    root = project(cluster_files(from_repository(server.url, values={"a": 1})))
    cold = Expanded(root)
    server.requests.clear()
    assert helm_runs() == ["web"]
    assert (Expanded(root).objects, helm_runs(), server.requests) == (cold.objects, [], [])


def test_what_changes_the_output_changes_the_key(project):
    root = project(cluster_files(helm_release(values={"a": 1})))
    assert Expanded(root).echoed()[1] == {"a": 1}
    assert Expanded(project(cluster_files(helm_release(values={"a": True})))).echoed()[1]["a"] is True
    project({"charts/echo/values.yaml": "b: 2"})
    assert Expanded(root).echoed()[1] == {"a": True, "b": 2}
    project(
        {
            "charts/echo/templates/echo.yaml": ECHO.replace(
                ".Chart.Version", ".Capabilities.KubeVersion.Version"
            )
        }
    )
    assert [Expanded(root, kube_version=each).echoed()[0] for each in ("1.31", "1.32")] == [
        "v1.31.0",
        "v1.32.0",
    ]


@pytest.mark.parametrize("value", ["x7Kq2mZp", "horse", "admin", "4711"])
@pytest.mark.parametrize("way", ["valuesFrom", "variable", "variable in a ConfigMap"])
def test_no_value_of_a_secret_is_stored(way, value, project, chart_cache):
    release = {
        "valuesFrom": helm_release(
            valuesFrom=[{"kind": "Secret", "name": "own", "valuesKey": "WORD", "targetPath": "word"}]
        ),
        "variable": helm_release(values={"word": "a-${WORD}"}),
        "variable in a ConfigMap": helm_release(valuesFrom=[{"kind": "ConfigMap", "name": "values"}])
        + config_map("values", "apps", **{"values.yaml": "word: a-${WORD}"}),
    }[way]
    chart = chart_files(echo=ECHO + "  encoded: {{ toString .Values.word | b64enc }}\n")
    files = cluster_files(release, chart, postBuild=variables_from("own", "Secret"))
    root = project(files | {"given.yaml": secret("own", WORD=value)})
    assert value in str(Expanded(root, vars_from=[str(root / "given.yaml")]).echoed()[1]["word"])
    stored = b"".join(path.read_bytes() for path in chart_cache.iterdir())
    assert b'encoded":' not in stored and base64.b64encode(value.encode()) not in stored


def test_only_the_user_can_read_it(chart_cache):
    chart_cache.mkdir(parents=True, mode=0o755)
    Cache().put(key_of(1), b"a")
    assert [path.stat().st_mode & 0o077 for path in (chart_cache, *chart_cache.iterdir())] == [0, 0]


def test_a_damaged_entry_is_not_used(server, fetch, chart_cache):
    whole = fetch(server.url).files
    for path in chart_cache.iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    assert fetch(server.url).files == whole


def test_a_cache_that_cannot_be_made_only_costs_time(server, fetch, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert fetch(server.url).name == "echo"


def test_a_reader_never_sees_half_an_entry():
    data = os.urandom(MIB)
    Cache().put(key_of(1), data)

    def rewrite_and_read(_):
        Cache().put(key_of(1), data)
        return Cache().get(key_of(1))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(rewrite_and_read, range(20))) == {data}


def test_past_its_bound_the_entries_used_longest_ago_go(chart_cache, monkeypatch):
    monkeypatch.setenv("KRM_CACHE_MIB", "1")
    cache = Cache()
    for number in range(3):
        cache.put(key_of(number), bytes(400_000))
        os.utime(chart_cache / key_of(number), (number, number))
    (abandoned := chart_cache / "ab.unfinished").touch()
    os.utime(abandoned, (5, 5))
    cache.get(key_of(0))
    cache.trim()
    assert {path.name for path in chart_cache.iterdir()} == {key_of(0), key_of(2)}
