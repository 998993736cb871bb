"""Our stand-ins for ruamel's events are never seen by another user of ruamel, or by another thread."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from _ruamel_yaml import CParser
from ruamel.yaml.events import Event

from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Source
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_canonical


def read(text):
    return read_document(Source("test", text.encode()))


@pytest.mark.parametrize("broken", ["a: [", "a: *missing"])
def test_ruamel_is_left_as_it_was(broken):
    assert format_canonical([read("a: [b]")[0]]) == "a:\n- b\n"
    with pytest.raises(InputError):
        read(broken)
    events = list(iter(CParser("a: [b]").get_event, None))
    assert len(events) == 10
    assert all(isinstance(event, Event) for event in events)


def test_reading_in_the_middle_of_writing():
    def documents():
        for text in ("a: 1", "\nb: {image: c:2}"):
            document, at = read(text)
            yield document | {"line": at.position().line}

    assert format_canonical(documents()) == "a: 1\nline: 1\n---\nb:\n  image: c:2\nline: 2\n"


def test_threads_that_read_and_write_at_once():
    texts = [f"id: {n}\nthings:\n" + "- a: b\n" * 200 for n in range(40)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda text: format_canonical([read(text)[0]]), texts)) == texts
    finally:
        sys.setswitchinterval(interval)
