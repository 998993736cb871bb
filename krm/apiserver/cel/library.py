"""The functions that Kubernetes adds to CEL: lists, sets, patterns, URLs, quantities and IP addresses.

The CEL library has no custom types, so a URL, a quantity or an address is a map with one key.
"""

import ipaddress
from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_lists, ext_optional, ext_strings

from krm.apiserver import formats
from krm.model.resources.patterns import compiled

# In the error of a function that the server's own would fail in too.
REFUSED = "refused by Kubernetes"
# The errors of an evaluation that the server's would end in too. Any other may be this library's alone.
REFUSING_ERRORS = (
    "Key not found|No such key|out of bounds|Index error|is greater than <string>.size|by zero|"
    f"conversion failed|conversion error|cannot convert|{REFUSED}"
)
_TYPES = {
    "string": cel.Type.STRING,
    "int": cel.Type.INT,
    "list": cel.Type.List(cel.Type.DYN),
    "map": cel.Type.Map(cel.Type.STRING, cel.Type.DYN),
}


def _valid(parsed: Any) -> Any:
    if parsed is None or parsed is False:
        raise ValueError(REFUSED)
    return parsed


def _strict_ip(text: str) -> formats.Address | None:
    address = formats.parse_ip(text, strict=True)
    return None if getattr(address, "ipv4_mapped", None) else address


def _strict_cidr(text: str) -> formats.Network | None:
    return formats.parse_cidr(text, strict=True) if _strict_ip(text.partition("/")[0]) else None


def _ip(value: Any) -> Any:
    return _valid(_strict_ip(value if type(value) is str else value["ip"]))


def _cidr(value: Any) -> Any:
    return _valid(_strict_cidr(value if type(value) is str else value["cidr"]))


def _contains_cidr(outer: Any, inner: Any) -> bool:
    return bool(_cidr(outer).version == _cidr(inner).version and _cidr(inner).subnet_of(_cidr(outer)))


def _is_global_unicast(value: Any) -> bool:
    address = _ip(value)
    is_special = (
        address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    )
    return not is_special and address != ipaddress.IPv4Address("255.255.255.255")


def _quantity(text: str) -> Decimal | None:
    """Parse a quantity, or return None.

    Only the server's JSON decoder takes white space around a quantity.
    """
    return formats.parse_quantity(text) if text == text.strip() else None


def _amount(value: Any) -> Any:
    return value if type(value) is int else value["quantity"]


def _compare(first: Any, second: Any) -> int:
    return int(_amount(first) > _amount(second)) - int(_amount(first) < _amount(second))


def _is_integer(quantity: Any) -> bool:
    return float(_amount(quantity)).is_integer() and abs(_amount(quantity)) < 2**63


def _host(url: Any) -> str:
    return str(urlsplit(url["url"]).netloc.rpartition("@")[2])


def _find_all(text: str, pattern: str, most: int = -1) -> list[str]:
    found = [match.group(0) for match in compiled(pattern).finditer(text)]
    return found if most < 0 else found[:most]


def _includes(first: list[Any], second: list[Any]) -> bool:
    return all(each in first for each in second)


# By signature. A receiver stands before the dot.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "list.isSorted()": lambda items: items == sorted(items),
    "list.sum()": sum,
    "list.min()": lambda items: min(_valid(items or None)),
    "list.max()": lambda items: max(_valid(items or None)),
    "sets.contains(list,list)": _includes,
    "sets.equivalent(list,list)": lambda first, second: _includes(first, second) and _includes(second, first),
    "sets.intersects(list,list)": lambda first, second: any(each in first for each in second),
    "string.find(string)": lambda text, pattern: "".join(_find_all(text, pattern, 1)),
    "string.findAll(string)": _find_all,
    "string.findAll(string,int)": _find_all,
    "isURL(string)": formats.is_request_uri,
    "url(string)": lambda text: _valid(formats.is_request_uri(text)) and {"url": text},
    "map.getScheme()": lambda url: urlsplit(url["url"]).scheme,
    "map.getHost()": _host,
    "map.getHostname()": lambda url: urlsplit(url["url"]).hostname or "",
    "map.getPort()": lambda url: _host(url).rpartition("]")[2].partition(":")[2],
    "map.getEscapedPath()": lambda url: quote(urlsplit(url["url"]).path, safe="/%$&+,:;=@!'()*[]"),
    "map.getQuery()": lambda url: parse_qs(urlsplit(url["url"]).query, keep_blank_values=True),
    "isQuantity(string)": lambda text: _quantity(text) is not None,
    "quantity(string)": lambda text: {"quantity": float(_valid(_quantity(text)))},
    "map.isInteger()": _is_integer,
    "map.asInteger()": lambda quantity: _valid(_is_integer(quantity)) and int(_amount(quantity)),
    "map.asApproximateFloat()": _amount,
    "map.sign()": lambda quantity: _compare(quantity, 0),
    "map.compareTo(map)": _compare,
    "map.isGreaterThan(map)": lambda first, second: _compare(first, second) > 0,
    "map.isLessThan(map)": lambda first, second: _compare(first, second) < 0,
    "map.add(map|int)": lambda first, second: {"quantity": _amount(first) + _amount(second)},
    "map.sub(map|int)": lambda first, second: {"quantity": _amount(first) - _amount(second)},
    "isIP(string)": lambda text: _strict_ip(text) is not None,
    "ip(string)": lambda text: {"ip": str(_ip(text))},
    "ip.isCanonical(string)": lambda text: str(_ip(text)) == text,
    "map.family()": lambda address: _ip(address).version,
    "map.isUnspecified()": lambda address: _ip(address).is_unspecified,
    "map.isLoopback()": lambda address: _ip(address).is_loopback,
    "map.isLinkLocalUnicast()": lambda address: _ip(address).is_link_local,
    "map.isGlobalUnicast()": _is_global_unicast,
    "isCIDR(string)": lambda text: _strict_cidr(text) is not None,
    "cidr(string)": lambda text: {"cidr": f"{_ip(text.partition('/')[0])}/{_cidr(text).prefixlen}"},
    "map.containsIP(map|string)": lambda network, address: _ip(address) in _cidr(network),
    "map.containsCIDR(map|string)": _contains_cidr,
    "map.ip()": lambda network: {"ip": network["cidr"].partition("/")[0]},
    "map.masked()": lambda network: {"cidr": str(_cidr(network))},
    "map.prefixLength()": lambda network: _cidr(network).prefixlen,
}


def _declarations() -> list[Any]:
    overloads: dict[str, list[Any]] = {}
    for signature, function in _FUNCTIONS.items():
        name, _, arguments = signature.removesuffix(")").partition("(")
        receiver, _, method = name.partition(".")
        is_member = receiver in _TYPES
        *leading, last = ([receiver] if is_member else []) + list(filter(None, arguments.split(",")))
        for choice in last.split("|"):
            parameters = [_TYPES[each] for each in (*leading, choice)]
            overload = cel.Overload(f"{signature}{choice}", cel.Type.DYN, parameters, is_member, function)
            overloads.setdefault(method if is_member else name, []).append(overload)
    return [cel.FunctionDecl(name, each) for name, each in overloads.items()]


@cache
def environment(names: tuple[str, ...] = ("self", "oldSelf")) -> Any:
    extensions = [
        ext_bindings.ExtBindings(),
        ext_lists.ExtLists(),
        ext_optional.ExtOptional(),
        ext_strings.ExtStrings(),
    ]
    variables = dict.fromkeys(names, cel.Type.DYN)
    return cel.NewEnv(variables=variables, extensions=extensions, functions=_declarations())
