"""The forms of names, keys, paths and addresses that many kinds share."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

from krm.apiserver import formats
from krm.apiserver.problems import Check, Problem, bad_value

_LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(?:\.{_LABEL})*"
_NAME = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_ENDS = "with a letter or digit at each end"


def text(form: str | Callable[[str], object], description: str, longest: int = 2**31) -> Check:
    """Check that a string matches a pattern, or passes a test, and has at most `longest` bytes."""
    # Most patterns are never compiled, and the others meet the same labels again and again.
    is_good = lru_cache(256)(partial(re.fullmatch, form)) if isinstance(form, str) else form

    def check(value: str) -> Iterable[Problem]:
        if len(value) > longest:
            return [bad_value(f"must have at most {longest} characters, not {len(value)}")]
        if is_good(value):
            return ()
        if not value:
            return [bad_value("must not be empty")]
        return [bad_value(f"must be {description}", help=_hint(value, is_good))]

    return check


def _hint(value: str, is_good: Callable[[str], object]) -> str:
    if value.strip() and is_good(value.strip()):
        return "remove the white space around it"
    if is_good(value.lower()):
        return "write it in lower case"
    return next((f'write "-" for "{each}"' for each in "_ .+:/" if is_good(value.replace(each, "-"))), "")


DNS_LABEL = text(_LABEL, f'lower-case letters, digits and "-", {_ENDS}', 63)
DNS_1035_LABEL = text(
    f"(?=[a-z]){_LABEL}", 'lower-case letters, digits and "-", from a letter to a letter or digit', 63
)
DNS_SUBDOMAIN = text(_SUBDOMAIN, f'lower-case letters, digits, "-" and ".", {_ENDS} of each part', 253)
HOST_OR_WILDCARD = text(rf"(?:\*\.)?{_SUBDOMAIN}", 'a host name in lower case, perhaps after "*."', 253)
FULL_DOMAIN = text(
    rf"{_LABEL}(?:\.{_LABEL}){{2,}}", "a domain name in lower case, with three parts or more", 253
)
PATH_SEGMENT = text(r"(?!\.\.?\Z)[^/%]+", 'free of "/" and "%", and neither "." nor ".."')
_QUALIFIED = rf"(?:(?=[^/]{{1,253}}/){_SUBDOMAIN}/)?{_NAME}"
_QUALIFIED_WORDS = f'at most 63 letters, digits, "-", "_" and ".", {_ENDS}, perhaps after a domain and "/"'
QUALIFIED_NAME = text(_QUALIFIED, _QUALIFIED_WORDS, 317)
ANY_CASE_QUALIFIED_NAME = text(f"(?ai){_QUALIFIED}", _QUALIFIED_WORDS, 317)
DOMAIN_PREFIXED_PATH = text(rf"{_SUBDOMAIN}/[-A-Za-z0-9/._~%!$&'()*+,;=:]+", "like example.com/name")
LABEL_VALUE = text(f"(?:{_NAME})?", f'letters, digits, "-", "_" and ".", {_ENDS}', 63)
CONFIG_KEY = text(
    r"(?!\.\Z|\.\.)[-._a-zA-Z0-9]+", 'letters, digits, "-", "_" and ".", not starting with ".."', 253
)
CSI_DRIVER = text(f"(?ai){_SUBDOMAIN}", f'letters, digits, "-" and ".", {_ENDS} of each part', 63)
PORT_NAME = text(
    r"(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*",
    'lower-case letters, digits and single "-", with at least one letter',
    15,
)
API_VERSION = text("([^/]*/)?[^/]+", "a version, or a group and a version")
KIND_NAME = text("[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?", 'letters, digits and "-", starting with a letter', 63)
IP = text(formats.parse_ip, "an IP address")
CIDR = text(formats.parse_cidr, "an address range such as 10.0.0.0/16")
NOT_EMPTY = text(bool, "")
NO_BACKSTEPS = text(lambda path: ".." not in path.split("/"), 'a path without ".."')
RELATIVE_PATH = text(
    lambda path: path[:1] != "/" and ".." not in path.split("/"), 'a relative path without ".."'
)
FILE_PATH = text(
    lambda path: path and not path.startswith(("/", "..")) and ".." not in path.split("/"),
    'a relative path without ".."',
)


def check_port_number(number: int) -> Iterable[Problem]:
    return () if 1 <= number <= 65535 else [bad_value("must be between 1 and 65535")]


def check_port(port: Any) -> Iterable[Problem]:
    """Check a port that is given by number or by name."""
    if type(port) is int:
        return check_port_number(port)
    if port.isdecimal():
        return [bad_value("must be a number or a name, not a number in quotes", help="remove the quotes")]
    return PORT_NAME(port)


def check_count_or_percent(value: Any) -> Iterable[Problem]:
    if type(value) is int:
        return () if value >= 0 else [bad_value("must not be negative")]
    help = "remove the quotes" if value.isdecimal() else ""
    return () if re.fullmatch("[0-9]+%", value) else [bad_value("must be a number, or like 25%", help=help)]


def check_share(value: Any) -> Iterable[Problem]:
    """Check a count, or a percentage of at most 100."""
    problems = check_count_or_percent(value)
    if not problems and type(value) is str and float(value[:-1]) > 100:
        return [bad_value("must be at most 100%")]
    return problems


def is_zero(count_or_percent: Any) -> bool:
    return re.fullmatch("0+%?", str(count_or_percent)) is not None
