"""A server may compress a file although nobody asked it to."""

import gzip

import pytest

from krm.base import limits

MANIFEST = b"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n"


def serve_compressed(server, uses, data):
    def answer(handler):
        handler.send_response(200)
        handler.send_header("Content-Encoding", "gzip")
        handler.send_header("Content-Length", str(len(data)))
        handler.end_headers()
        handler.wfile.write(data)

    server.routes["/c.yaml"] = answer
    uses(f"{server.url}/c.yaml")


def test_gzip_is_read_as_kustomize_reads_it(server, uses, same_as_kustomize):
    serve_compressed(server, uses, gzip.compress(MANIFEST))
    assert same_as_kustomize().stdout == MANIFEST.decode()


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (lambda: gzip.compress(MANIFEST)[:-10], "damaged or cut short"),
        (lambda: MANIFEST, "damaged or cut short"),
        (lambda: gzip.compress(b" " * (1 << 20)) * ((limits.FILE_BYTES >> 20) + 1), "limit-exceeded"),
    ],
)
def test_gzip_that_is_cut_short_false_or_too_large(server, uses, krm, data, text):
    serve_compressed(server, uses, data())
    done = krm("build")
    assert (done.returncode, done.stdout) == (1, "")
    assert text in done.stderr
