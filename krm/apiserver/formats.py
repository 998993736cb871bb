"""Read the texts that have a form of their own, as Go reads them: quantities, times, addresses."""

import ipaddress
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from urllib.parse import SplitResult, urlsplit

from krm.base.durations import parse_duration
from krm.kyaml.nodes import Map

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_Format = tuple[Callable[[str], object], str]

_QUANTITY = re.compile(r"([-+]?)([0-9]*(?:\.[0-9]*)?)(?:[eE]([-+]?[0-9]{1,4})|([KMGTPE]i|[numkMGTPE])?)")
_QUANTITY_UNITS = {
    **{f"{letter}i": Decimal(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
    **{letter: Decimal(1000) ** power for power, letter in enumerate("num kMGTPE", -3)},
}
_LONGEST_NUMBER = 200
# The `duration` format also finds spans such as "3 days" anywhere in a text.
_SPELLED_DURATION = (
    r"(?i)[0-9]\s*((ns|us|\u00b5s|ms|s|m|h|hr|d|w|wk)(?![a-z])|nano|micro|milli|sec|min|hour|day|week)"
)
_TIME = r"(?a)\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)"
_BASE64 = r"[A-Za-z0-9+/]*={0,2}"
_ATOMS = r'[^][@\s.,:;<>()"\\]+(\.[^][@\s.,:;<>()"\\]+)*'
_MAILBOX = rf'({_ATOMS}|"[^"]+")@({_ATOMS}|\[[^]]+\])'
_HEX = "[0-9a-fA-F]"


@lru_cache(maxsize=4096)
def parse_quantity(value: str | float) -> Decimal | None:
    """Return the amount that `500m` or `1Gi` stands for, or None if it is no quantity."""
    text = str(value).strip(" ")
    match = _QUANTITY.fullmatch(text) if 0 < len(text) < _LONGEST_NUMBER else None
    if not match:
        return None
    sign, digits, exponent, unit = match.groups("")
    amount = Decimal(f"{sign}0{digits}e{exponent or 0}")
    return amount * _QUANTITY_UNITS[unit] if unit else amount


def parse_time(text: str) -> datetime | None:
    """Return the moment that an RFC 3339 text names."""
    try:
        return datetime.fromisoformat(text) if re.fullmatch(_TIME, text) else None
    except ValueError:
        return None


def parse_ip(text: str, *, strict: bool = False) -> Address | None:
    """Return an IP address. Unless `strict`, its numbers may have leading zeros, as in old API fields."""
    try:
        return None if "%" in text else ipaddress.ip_address(text if strict else _without_zeros(text))
    except ValueError:
        return None


def parse_cidr(text: str, *, strict: bool = False) -> Network | None:
    address, _, length = text.partition("/")
    parsed = parse_ip(address, strict=strict)
    if parsed is None or not re.fullmatch("[0-9]{1,3}", length) or int(length) > parsed.max_prefixlen:
        return None
    return ipaddress.ip_network((parsed, int(length)), strict=False)


def _without_zeros(address: str) -> str:
    return re.sub(r"(?<![0-9a-fA-F])0+(?=[0-9])", "", address)


def parse_url(text: str) -> SplitResult | None:
    """Return the parts of a URL, or None where Go's parser gives up."""
    try:
        url = urlsplit(text)
    except ValueError:
        return None
    host = url.netloc.rpartition("@")[2]
    is_host = re.fullmatch(r"(\[[^]]*\]|[^ ^`{|}\\]*?)(:[0-9]*)?", host) and not re.search(
        r":[^]:]*[^]:0-9][^]:]*$", host[-300:]
    )
    is_clean = not re.search(rf"[\x00-\x1f\x7f]|^[ :]|^[^?]*%(?!{_HEX}{{2}})", text)
    return url if is_host and is_clean else None


def is_request_uri(text: str) -> bool:
    """Return whether the text is an absolute URL or an absolute path."""
    url = parse_url(text)
    return url is not None and (bool(url.scheme) or text.startswith("/") or text == "*")


def is_base64(text: str) -> bool:
    text = text.replace("\n", "").replace("\r", "")
    return len(text) % 4 == 0 and re.fullmatch(_BASE64, text) is not None


def _is_hostname(text: str) -> bool:
    labels = text.split(".")
    is_label = (
        len(label) < 64 and re.fullmatch(r"(?!-)[^\x00-#%-*,./:;?@\[-\]_{}]+", label) for label in labels
    )
    has_top_level = len(labels) == 1 or (len(labels[-1]) > 1 and labels[-1].isalpha())
    return len(text) < 256 and all(is_label) and has_top_level


def _matches(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text)


def _uuid(version: str = _HEX, variant: str = _HEX) -> Callable[[str], object]:
    return _matches(f"{_HEX}{{8}}-?{_HEX}{{4}}-?{version}{_HEX}{{3}}-?{variant}{_HEX}{{3}}-?{_HEX}{{12}}")


# The formats that a CRD can ask for: a test that is true of a good text, and its name in a message.
_STRING_FORMATS: dict[str, _Format] = {
    "byte": (lambda text: text and "\n" not in text and is_base64(text), "base64"),
    "cidr": (parse_cidr, "an address range such as 10.0.0.0/16"),
    "date": (lambda text: parse_time(f"{text}T00:00:00Z"), "a date such as 2025-01-31"),
    "datetime": (lambda text: parse_time(text.upper()), "a time such as 2025-01-31T12:00:00Z"),
    "duration": (
        lambda text: parse_duration(text) is not None or re.search(_SPELLED_DURATION, text),
        "a duration such as 1h30m",
    ),
    "email": (_matches(rf"([ \t]*{_MAILBOX}|[^<]*<{_MAILBOX}>)[ \t]*(\(.*\)[ \t]*)?"), "an email address"),
    "hexcolor": (_matches(f"#?({_HEX}{{3}}){{1,2}}"), "a colour such as #ff8800"),
    "hostname": (_is_hostname, "a host name"),
    "ipv4": (lambda text: "." in text and parse_ip(text), "an IPv4 address"),
    "ipv6": (lambda text: ":" in text and parse_ip(text), "an IPv6 address"),
    "mac": (
        _matches(rf"{_HEX}{{2}}([-:]{_HEX}{{2}}){{5,19}}|{_HEX}{{4}}(\.{_HEX}{{4}}){{2,9}}"),
        "a MAC address",
    ),
    "uri": (is_request_uri, "an absolute URL or path"),
    "uuid": (_uuid(), "a UUID"),
    "uuid3": (_uuid("3"), "a UUID of version 3"),
    "uuid4": (_uuid("4", "[89abAB]"), "a UUID of version 4"),
    "uuid5": (_uuid("5", "[89abAB]"), "a UUID of version 5"),
}


def string_format(schema: Map) -> _Format | None:
    """Return the format that a schema asks of a text, if the server knows it."""
    return _STRING_FORMATS.get(str(schema.get("format")).replace("-", ""))
