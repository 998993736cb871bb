"""An HTTP server on loopback for files, chart repositories and git repositories."""

import os
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path, _, query = self.path.partition("?")
        if self.server.authorization not in (None, self.headers["Authorization"]):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="tests"')
            self.end_headers()
        elif path in self.server.routes:
            self.server.routes[path](self)
        elif path.endswith(("/info/refs", "/git-upload-pack")):
            self._serve_git(path, query)
        else:
            super().do_HEAD() if self.command == "HEAD" else super().do_GET()

    do_HEAD = do_PATCH = do_POST = do_PUT = do_GET

    def _serve_git(self, path, query):
        variables = {
            "GIT_PROJECT_ROOT": self.directory,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True
        )
        self.send_response(404 if done.stdout.startswith(b"Status: 404") else 200)
        self.flush_headers()
        self.wfile.write(done.stdout)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    """It has `url` and `requests`. Set `routes[path]` to a handler, or the `authorization` to ask for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=str(folder))) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.routes, server.authorization = [], {}, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
