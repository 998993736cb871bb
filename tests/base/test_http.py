"""The HTTP client, against servers on loopback."""

import ssl
import subprocess
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from krm.base import http
from krm.base.errors import ServerFault, is_server_fault
from tests.support.loopback import serving
from tests.support.peers import require


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as running:
        yield running


@pytest.fixture
def client():
    with closing(http.Client()) as opened:
        yield opened


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(http.time, "sleep", taken.append)
    return taken


def answers(*each):
    """Return a handler that gives each (status, headers) in turn, and the last from then on."""
    pending = list(each)

    def handle(request):
        status, headers = pending.pop(0) if len(pending) > 1 else pending[0]
        request.send_response(status)
        for header in headers.items():
            request.send_header(*header)
        request.end_headers()
        request.wfile.write(b"text")

    return handle


def test_retries_honour_retry_after(server, client, pauses):
    server.routes["/a"] = answers(
        (429, {"Retry-After": "7"}), (503, {"Retry-After": "soon"}), (200, {"Content-Length": "9"}), (200, {})
    )
    assert client.request(f"{server.url}/a", 100).body == b"text"
    assert pauses == [7, 0.5, 1]


@pytest.mark.parametrize(
    ("answer", "tries", "said"),
    [
        ((502, {}), 5, "status 502"),
        ((429, {"Retry-After": "3600"}), 1, "status 429"),
        ((200, {"Content-Length": "9"}), 5, "incomplete"),
    ],
)
def test_a_lasting_failure_is_the_servers_fault(answer, tries, said, server, client, pauses):
    server.routes["/a"] = answers(answer)
    with pytest.raises(ServerFault, match=said):
        client.request(f"{server.url}/a", 100)
    assert len(server.requests) == tries


def test_a_refusal_is_an_answer(server, client):
    assert (client.request(f"{server.url}/absent", 1000).status, server.requests) == (404, ["/absent"])


def test_a_proxy_gets_its_login(server, client, monkeypatch):
    def relay(request):
        assert request.headers["Proxy-Authorization"] == http.basic_authorization("me", "pw")
        answers((200, {}))(request)

    server.routes["http://charts.invalid/a"] = relay
    monkeypatch.setenv("http_proxy", server.url.replace("//", "//me:pw@"))
    monkeypatch.setenv("no_proxy", "other.invalid")
    assert client.request("http://charts.invalid/a", 100).body == b"text"


def test_a_private_ca_without_key_usage(tmp_path, monkeypatch):
    require("openssl")
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for command in (
        f"{new} -subj /CN=ca -keyout ca.key -out ca.pem",
        f"{new} -subj /CN=site -CA ca.pem -CAkey ca.key -keyout key -out pem "
        "-addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    default_context = ssl.create_default_context

    def as_in_python_3_13(**options):
        context = default_context(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "pem", tmp_path / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        site.socket = context.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        url = f"https://127.0.0.1:{site.server_port}/ca.pem"
        try:
            for tls in (http.Tls(ca_file=str(tmp_path / "ca.pem")), http.Tls(skip_verify=True)):
                assert http.Client().request(url, 10_000, tls=tls).status == 200
            with pytest.raises(http.UntrustedServer):
                http.Client().request(url, 10_000)
        finally:
            site.shutdown()


@pytest.mark.parametrize(
    ("stderr", "is_fault"),
    [
        ("fatal: unable to access 'https://h/r/': The requested URL returned error: 503", True),
        ("Error: failed to fetch https://h/index.yaml : 502 Bad Gateway", True),
        ("ssh: Could not resolve hostname h", True),
        ("fatal: unable to access 'https://h/r/': The requested URL returned error: 403", False),
        ("fatal: couldn't find remote ref v1.500", False),
    ],
)
def test_what_git_and_helm_say_of_a_server(stderr, is_fault):
    assert is_server_fault(stderr) is is_fault
