"""Archives, indexes and servers that are broken or past a limit."""

import io
import json
import random
import tarfile
import threading
from contextlib import suppress

import pytest

from krm.base import http
from krm.base.errors import InputError
from krm.base.source import NOWHERE
from krm.gitops.charts import limits
from krm.gitops.charts.charts import Charts
from krm.gitops.charts.files import unpack
from krm.gitops.charts.references import RemoteChart
from tests.support.charts import archive_of, chart_files, publish, push


def refusal(action, *arguments, **options):
    with pytest.raises(InputError) as caught:
        action(*arguments, **options)
    return caught.value.code


def with_link(target):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w:gz") as archive:
        link = tarfile.TarInfo("echo/templates/link.yaml")
        link.type, link.linkname = tarfile.SYMTYPE, target
        archive.addfile(link)
    return output.getvalue()


def nested(depth):
    archive = archive_of(chart_files())
    for _ in range(depth):
        archive = archive_of(chart_files(more={"charts/echo-1.0.0.tgz": archive}))
    return archive


BAD_ARCHIVES = {
    "parent": (lambda: archive_of(chart_files(more={"../out.yaml": ""})), "path-forbidden"),
    "backslashes": (lambda: archive_of(chart_files(more={"a\\..\\..\\out": ""})), "path-forbidden"),
    "absolute": (lambda: archive_of(chart_files(), top="/tmp/"), "path-forbidden"),
    "link": (lambda: with_link("../../../outside"), "path-forbidden"),
    "large file": (lambda: archive_of(chart_files(more={"a": bytes(6 * limits.MIB)})), "limit-exceeded"),
    "large content": (
        lambda: archive_of(chart_files(more={str(n): bytes(4 * limits.MIB) for n in range(26)})),
        "limit-exceeded",
    ),
    "large archive": (lambda: bytes(limits.ARCHIVE_BYTES + 1), "limit-exceeded"),
    "nested": (lambda: nested(limits.SUBCHART_DEPTH + 1), "limit-exceeded"),
    "cut short": (lambda: archive_of(chart_files())[:-30], "chart-invalid"),
    "a web page": (lambda: b"<html></html>", "chart-invalid"),
    "no chart": (lambda: archive_of({"README": ""}), "chart-invalid"),
    "no version": (lambda: archive_of({"Chart.yaml": "name: echo"}), "chart-invalid"),
    "a list": (lambda: archive_of({"Chart.yaml": "[1]"}), "chart-invalid"),
}


@pytest.mark.parametrize("name", BAD_ARCHIVES)
def test_a_bad_archive_is_refused_and_not_stored(name, server, fetch, chart_cache):
    make, code = BAD_ARCHIVES[name]
    publish(server.folder, {"1.0.0": make()})
    assert refusal(fetch, server.url) == code
    assert list(chart_cache.iterdir()) == []


def test_too_many_files(monkeypatch):
    monkeypatch.setattr(limits, "FILES", 5)
    assert refusal(unpack, archive_of(chart_files(more=dict.fromkeys("abcd", ""))), "a") == "limit-exceeded"


def test_a_damaged_archive_is_never_a_crash():
    whole, dice = archive_of(chart_files()), random.Random(1)
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[dice.randrange(10, len(whole))] ^= 0xFF
        assert refusal(unpack, bytes(damaged), "a") == "chart-invalid"


@pytest.mark.parametrize(
    ("index", "code"),
    [
        ("entries: [", "chart-invalid"),
        ("<html></html>", "chart-unavailable"),
        ("", "chart-unavailable"),
        ("entries: {echo: 5}", "chart-unavailable"),
        ("entries: {echo: [{version: 1.0.0}]}", "chart-invalid"),
        ("entries: {echo: [{version: 1.0.0, urls: ['file:///echo.tgz']}]}", "chart-unavailable"),
        ("entries: {echo: [{version: 1.0.0, urls: ['http://[']}]}", "field-value"),
    ],
)
def test_a_bad_index(index, code, server, fetch):
    (server.folder / "index.yaml").write_text(index)
    assert refusal(fetch, server.url) == code


@pytest.mark.parametrize("announces", [True, False])
def test_an_index_past_the_limit(announces, server, fetch, monkeypatch):
    monkeypatch.setattr(limits, "INDEX_BYTES", 1000)

    def answer(handler):
        handler.send_response(200)
        if announces:
            handler.send_header("Content-Length", "5000")
        handler.end_headers()
        handler.wfile.write(b"" if announces else b"#" * 5000)

    server.routes["/index.yaml"] = answer
    assert refusal(fetch, server.url) == "limit-exceeded"


def test_an_archive_that_is_not_the_one_in_the_index_is_taken_with_a_warning(server):
    (server.folder / "echo-1.0.0.tgz").write_bytes(archive_of(chart_files(other="")))
    for _ in ("cold", "warm"):
        with Charts() as charts:
            assert (
                charts.fetch(RemoteChart(server.url, "echo", "1.0.0"), NOWHERE, results := []).name == "echo"
            )
        assert [result.code for result in results] == ["chart-index-stale"]


def test_a_registry_that_answers_with_other_content(server, fetch):
    digest, address = f"sha256:{'1' * 64}", f"{server.url.replace('http', 'oci')}/echo"
    folder = server.folder / "v2/echo"
    for name in ("manifests", "blobs"):
        (folder / name).mkdir(parents=True)
    for name in (digest, "1.0.0"):
        (folder / "manifests" / name).write_text(json.dumps({"layers": [{"digest": digest}]}))
    (folder / "blobs" / digest).write_bytes(archive_of(chart_files()))
    for choice in ({"digest": digest}, {"tag": "1.0.0"}, {"digest": "sha256:short"}):
        assert refusal(fetch, address, "", "", media_type="", plain_http=True, **choice) == "chart-digest"


def test_a_digest_that_the_registry_lacks(server, registry, fetch):
    push(server.folder / "echo-1.0.0.tgz", f"oci://{registry}/bad")
    assert (
        refusal(fetch, f"oci://{registry}/bad/echo", "", "", digest=f"sha256:{'1' * 64}")
        == "chart-unavailable"
    )


@pytest.mark.parametrize("drips", [False, True])
def test_a_stalled_server(drips, server, fetch, monkeypatch):
    monkeypatch.setattr(http, "DOWNLOAD_SECONDS", 0.2)
    is_over = threading.Event()

    def stall(handler):
        handler.send_response(200)
        handler.end_headers()
        with suppress(ConnectionError):
            while not is_over.wait(0.05):
                handler.wfile.write(b"#" * drips)

    server.routes["/index.yaml"] = stall
    try:
        assert refusal(fetch, server.url) == "chart-unavailable"
    finally:
        is_over.set()


def test_redirects_in_a_circle(server, fetch):
    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", "/index.yaml")
        handler.end_headers()

    server.routes["/index.yaml"] = redirect
    assert refusal(fetch, server.url) == "chart-unavailable"
