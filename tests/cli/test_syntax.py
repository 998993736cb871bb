"""A well-formed command line is read without click, and must mean the same as with it."""

import os
import random

import click
import pytest

from krm.cli.click_commands import _command
from krm.cli.root import _COMMANDS, _load
from krm.cli.syntax import Command, Group, UsageError


def commands(name, declared):
    if isinstance(declared, Command):
        yield pytest.param(declared, id=name)
    elif isinstance(declared, Group):
        for child, each in declared.commands.items():
            yield from commands(f"{name} {child}", each)


@pytest.mark.parametrize("declared", [each for name in _COMMANDS for each in commands(name, _load(name))])
def test_both_parsers_give_the_same_arguments(declared):
    chance = random.Random(1)
    values = ["a", "Pod/b", "", "x=y", "-", "--", "true"]
    pieces = [[value] for value in values[:3]] * 8
    for each in declared.parameters:
        for spelling in each.spellings:
            value = chance.choice([*each.choices, *each.choices] or values)
            pieces += [[spelling], [spelling, value], [f"{spelling}={value}"]]
    in_click, compared = _command("krm", declared), 0
    for _ in range(150):
        words = [word for piece in chance.choices(pieces, k=chance.randrange(4)) for word in piece]
        try:
            arguments = declared.parse(words)
        except UsageError:
            continue
        compared += 1
        assert arguments == click.Command.make_context(in_click, "krm", list(words)).params, words
    assert compared


@pytest.mark.parametrize("line", ["version", "--help", "build --enable-helm .", "edit set image web:2"])
def test_a_well_formed_command_does_not_import_click(line, project, krm):
    root = project({"kustomization.yaml": "configMapGenerator: [{name: a}]"})
    done = krm(*line.split(), cwd=root, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert "krm.cli.root" in done.stderr
    assert "click" not in done.stderr
