"""Our stand-ins for ruamel's events are gone after each call, and the command's lean import harms nobody."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from _ruamel_yaml import CParser
from ruamel.yaml import YAML
from ruamel.yaml.events import Event

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.read.event_types import PLAIN_EVENTS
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


def test_during_a_call_ruamels_parse_sees_the_stand_ins_and_its_load_and_dump_do_not(tmp_path):
    with PLAIN_EVENTS:
        assert not isinstance(CParser("a").get_event(), Event)
        YAML(typ="safe").dump({"a": [1]}, tmp_path / "a.yaml")
        assert YAML(typ="safe").load(tmp_path / "a.yaml") == {"a": [1]}


@pytest.mark.parametrize("first_import", ["import ruamel.yaml", "from _ruamel_yaml import CParser"])
def test_ruamel_works_after_the_lean_import(first_import):
    program = f"""if True:
        import sys
        from krm.kyaml.lean_import import import_extension_alone
        import_extension_alone()
        from krm.base.errors import InputError
        from krm.base.source import Source
        from krm.kyaml.read.reader import read_document

        def errors():
            for text in (b"a: [", b"a: 'b", b"a: \\1"):
                try:
                    read_document(Source("a.yaml", text))
                except InputError as error:
                    yield error.message, error.at.position()

        lean = list(errors())
        assert len(lean) == 3 and "ruamel.yaml" not in sys.modules
        {first_import}
        from ruamel.yaml import YAML, YAMLError, events
        assert YAML(typ="safe").Parser.__name__ == "CParser"
        assert YAML(typ="safe").load("a: [1]") == {{"a": [1]}}
        assert all(isinstance(event, events.Event) for event in YAML(typ="safe").parse("a: [1]"))
        try:
            sys.exit(YAML(typ="safe").load("a: ["))
        except YAMLError:
            assert list(errors()) == lean
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
