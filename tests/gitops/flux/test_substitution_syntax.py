"""Flux's `${...}` syntax: by example, and against the flux CLI on seeded random references."""

import random
import subprocess

import pytest

from krm_functions.flux_substitute.expansion import Expansion
from krm_functions.flux_substitute.syntax import SubstitutionError
from tests.support.peers import require

VALUES = {"A": "hello", "P": "a/b.c/d.e", "E": "", "N": "2", "W": "éß-Ü*"}
OPERATORS = [*":=-^,#%/", "::", ":=", ":-", ":+", ":?", "^^", ",,", "^,", "##", "%%", "//", "/#", "/%"]
PIECES = [
    *"lhoeLé.//:12**?[]\\${}",
    "-1",
    "+1",
    "[a-h]",
    "[^h]",
    r"\/",
    r"\\",
    "$$",
    "${N}",
    "${U}",
    "${A:1}",
]


def expanded(text):
    try:
        return Expansion(text, VALUES).text
    except SubstitutionError:
        return None


def random_text(generator):
    def pieces(most):
        return "".join(generator.choices(PIECES, k=generator.randint(0, most)))

    operator = generator.choice(OPERATORS)
    operands = f"{pieces(2)}/{pieces(2)}" if operator.startswith("/") else pieces(3)
    # The shortest match of a glob can cut a character in two, which fails a build anyway.
    name = generator.choice(["A", "A", "P", "P", "E", "U", "#W", "N" if operator in ("#", "%") else "W"])
    reference = f"${{{name}{operator}{operands}}}"
    return pieces(1) + reference + pieces(1)


def flux_envsubst(lines):
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(
        [require("flux"), "envsubst"],
        input=text,
        env=VALUES,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )
    return done.stdout.splitlines() if done.returncode == 0 else None


def test_random_references_agree_with_flux():
    generator = random.Random(5)
    outcomes = {text: expanded(text) for text in (random_text(generator) for _ in range(5000))}
    accepted = [text for text, result in outcomes.items() if result is not None]
    refused = [text for text, result in outcomes.items() if result is None]
    assert len(accepted) > 1000
    assert dict(zip(accepted, flux_envsubst(accepted), strict=True)) == {
        text: outcomes[text] for text in accepted
    }
    # flux stops at the first error, so each of these costs a process.
    assert [text for text in refused[:25] if flux_envsubst([text]) is not None] == []


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("x${U} $A $${A} $$${A}", "x $A ${A} $hello"),
        ("${U:=d} ${E:-${A}} ${A:+x} ${U:?m}", "d hello hello m"),
        ("${#W} ${A^} ${W^^}", "8 Hello Éß-Ü*"),
        ("${A:1:2} ${A: -2} ${A:9}", "el hello "),
        ("${A#h*l} ${A##h*l} ${A%l*} ${A%%l*}", "lo o hel he"),
        (r"${A/l/L} ${A//l/} ${A/#h/H} ${A/%o/O} ${P//\//-}", "heLlo heo Hello hellO a-b.c-d.e"),
        *((text, None) for text in ("${U-d}", "${a.b}", "${}", "${A/l}", "${A", "${A:3:-1}")),
    ],
)
def test_examples(text, result):
    assert expanded(text) == result


def test_a_glob_with_many_stars_does_not_backtrack():
    value = "a" * 20_000
    assert Expansion("${V##" + "*a" * 40 + "b}", {"V": value}).text == value


@pytest.mark.parametrize("opening", ["${V//a/", "${U:-"])
def test_nesting_is_bounded(opening):
    depth = 30 if "V" in opening else 5000
    with pytest.raises(SubstitutionError):
        Expansion(opening * depth + "a" + "}" * depth, {"V": "a" * 100})
