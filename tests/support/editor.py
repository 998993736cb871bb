"""A small editor for `krm lsp`: it speaks the protocol over the real server's stdin and stdout."""

import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlparse


class Editor:
    def __init__(self, root, *flags, capabilities=None, command=(sys.executable, "-m", "krm")):
        self.root = Path(root)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.log}
        self.process = subprocess.Popen([*command, "lsp", *flags], **pipes)
        self.published = []
        self.messages = []
        self.texts = {}
        self._diagnostics = {}
        self._numbers = itertools.count(1)
        start = {"processId": None, "rootUri": self.root.as_uri(), "capabilities": capabilities or {}}
        self.request("initialize", start)
        self.notify("initialized", {})

    def notify(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, params):
        self.notify(method, params, id=(number := next(self._numbers)))
        while "method" in (message := self.receive()) or message["id"] != number:
            pass
        return message.get("result", message.get("error"))

    def receive(self):
        headers = dict(line.split(b":", 1) for line in iter(self._header, b""))
        message = json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published.append(name := self.name_of(message["params"]["uri"]))
            self._diagnostics[name] = message["params"]["diagnostics"]
        elif "method" in message:
            self.messages.append(message)
        return message

    def type(self, name, text):
        """Open a file with this text, or change it, without saving."""
        document = {"uri": self.uri_of(name), "version": next(self._numbers)}
        if name in self.texts:
            self.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            self.notify(
                "textDocument/didOpen", {"textDocument": document | {"languageId": "yaml", "text": text}}
            )
        self.texts[name] = text

    def replace(self, name, old, new):
        assert old in self.text_of(name)
        self.type(name, self.text_of(name).replace(old, new, 1))

    def close(self, name):
        del self.texts[name]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri_of(name)}})

    def files_changed(self):
        self.notify("workspace/didChangeWatchedFiles", {"changes": []})

    def diagnostics(self):
        """Return them by file, once the server has caught up. It answers a request only then."""
        self.ask("definition", "no-such-file.yaml", "")
        return {name: found for name, found in self._diagnostics.items() if found}

    def codes(self):
        return {name: [each["code"] for each in found] for name, found in self.diagnostics().items()}

    def ask(self, method, name, at, **more):
        """Send a request with the cursor at the first place where the file has the text `at`."""
        lines = self.text_of(name).partition(at)[0].split("\n") if at else [""]
        assert not at or at in self.text_of(name)
        cursor = {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}
        params = {"position": cursor, "range": {"start": cursor, "end": cursor}, **more}
        return self.request(f"textDocument/{method}", {"textDocument": {"uri": self.uri_of(name)}, **params})

    def apply(self, action):
        for uri, (edit,) in action["edit"]["changes"].items():
            text = self.text_of(name := self.name_of(uri))
            start, end = (offset_in(text, edit["range"][side]) for side in ("start", "end"))
            self.type(name, text[:start] + edit["newText"] + text[end:])

    def text_of(self, name):
        return self.texts[name] if name in self.texts else (self.root / name).read_bytes().decode()

    def uri_of(self, name):
        return (self.root / name).as_uri()

    def name_of(self, uri):
        return str(Path(unquote(urlparse(uri).path)).relative_to(self.root))

    def leave(self):
        """Shut the server down, and return what it logged."""
        self.request("shutdown", None)
        self.notify("exit", None)
        self.process.communicate(timeout=60)
        with self.log:
            self.log.seek(0)
            return self.log.read().decode()

    def _header(self):
        line = self.process.stdout.readline()
        assert line, (self.log.seek(0), self.log.read().decode())
        return line.strip()


def offset_in(text, position):
    lines = text.split("\n")
    before = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: position["line"]]) + len(before)
