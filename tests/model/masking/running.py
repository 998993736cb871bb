"""Run commands in this process, and search what they print for a planted value."""

import contextlib
import io
import json
import re
import sys
from base64 import b64decode, b64encode
from typing import NamedTuple
from unittest import mock

from krm.model.masking.notes import separate_notes
from tests.support.commands import run_command


class Printed(NamedTuple):
    status: int
    stdout: str
    stderr: str


def run_in_process(arguments, folder, stdin=""):
    streams = {name: io.TextIOWrapper(io.BytesIO(), "utf-8") for name in ("stdout", "stderr")}
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
    with separate_notes(), contextlib.chdir(folder), mock.patch.multiple(sys, stdin=given, **streams):
        status = run_command(list(arguments))
    return Printed(status, *(stream.detach().getvalue().decode() for stream in streams.values()))


def shows(text, marker):
    """Say whether a text has the marker: in any case, across lines, or in base64 up to twice."""
    if len(marker) <= 4:  # hashes hold any short text
        return bool(re.search(rf"(?i)(?<![a-z0-9])({marker}|{b64encode(marker.encode()).decode()})", text))
    bare = re.sub(r"\s|\\n", "", text).lower()
    if marker.lower() in bare or json.dumps(marker)[1:-1] in bare:
        return True
    return any(
        marker.encode() in once or marker.encode() in b" ".join(_decodings(once))
        for once in _decodings(text.encode())
    )


def _decodings(data):
    for run in re.findall(rb"[A-Za-z0-9+/]{8,}", data):
        for shift in range(4):
            part = run[shift:]
            yield b64decode(part[: len(part) - (len(part) % 4 == 1)] + b"==")
