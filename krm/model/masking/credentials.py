"""Tell from a name whether its value is a credential, or only refers to one."""

import re
from functools import lru_cache
from typing import Any

from krm.base.lazy_patterns import lazy_pattern
from krm.model.masking.shapes import PLACEHOLDER, SYLLABLES

# The first three match a name in snake case. A section such as `auth:` holds mostly harmless settings.
_SECTION = lazy_pattern(r"_(pass_?word|secret|token|cred(ential)?|(api|access|private|encryption)_?key)s?_")
_CREDENTIAL = lazy_pattern(
    r"(?<!one)pass_?(word|phrase|code)|passwd|secret(?!ar)|token(?!iz)|credential|(api|access|private)_?key"
    r"|(?<!by)(?<!com)(?<!^_proxy_)(?<!cgi_)pass_(?!through)|(?<!^_)(?<!_val|_mon|_pub|_hot|sing)keys?_"
    r"|_(creds?|dsn|salt|pepper|psk)_|pwd?_|(auth|snmp.*community|_authorization|_cookie|_sig|_pin|_pat|_license)_$"
)
_REFERENCE = lazy_pattern(
    r"(^_(min|num|use|enable|disable|create|allow|skip)|_max)_(?!.*password_$)|(in|out)put_tokens|^_existing_"
    r"|((pull|external|sealed)_?secret(?!.*_(key|token|password)_$))|existing_?secret|secret_keys_$|(name|file|path|url)s?_$|_(topology|label|public"
    r"|cache|routing|config|map|group|user|username|password|token|id|url|host|uri|remote|values|time|sort"
    r"|partition|credentials|key_secret)_keys?_$|^_git_config_key|(?<!_for)_(namespaces?|refs?|from(_env)?|dir"
    r"|kind|type|mode|group|version|provider|class|enabled|strategy|method|algorithm|encoding|format|length"
    r"|size|ttl|timeout|interval|seconds|days|hours|duration|lifetime|validity|expiry|expiration|uri|endpoint"
    r"|host|port|issuer|audiences?|scopes?|header|store|ids?|labels|annotations|image|resources|context|probe"
    r"|spec|property|field|prefix|suffix|revision|mounts?|title|description|message|threshold|count|alg"
    r"|policy|alias|selector)_$|key_attributes_$"
)
_OWN_SECRET = re.compile(r"(client|consumer|jwt|app|api|hook|cookie|session|shared|sign|hmac|auth)\w*secret")
_NAMED_BY_SIBLING = frozenset(("value", "values", "default", "defaultValue", "string"))
_BESIDE_REFERENCE = {"key": {"name", "path", "secretName", "operator"}, "secretKey": {"remoteRef"}}
# A switch, a path, a variable of another tool, or an address in a store of secrets.
_POINTER = lazy_pattern(
    r"(?i:true|false|yes|no|on|off|null|none|enabled|disabled|bearer|basic|oidc|accept)?\W*|\d{1,2}|<[^<>]*>|%\w*\(.*\)s?"
    r"|(?:~|\.{0,2})(?:/[a-z_.][\w.-]*)+/?|\$[a-z]+[-_.:][\w.:-]+|\$__\w+\{.*\}|[{@_]+[A-Z][A-Z_]*[}@_]"
    r"|(?:(?:op|file|env|ref\+\w+)://|vault:|arn:aws|os\.environ|![A-Za-z]+ |\?[A-Z_]{3}).*"
)


@lru_cache(maxsize=4096)
def snake_case(name: str) -> str:
    return f"_{'_'.join(SYLLABLES.findall(name)).lower()}_"


@lru_cache(maxsize=4096)
def names_credential(name: str, is_section: bool = False) -> bool | None:
    """Say whether a name speaks of a credential: False if it only refers to one, and None if it is silent."""
    words = snake_case(name.rpartition("/")[2][-200:])
    if _REFERENCE.search(words):
        return False
    return bool((_SECTION if is_section else _CREDENTIAL).search(words)) or None


def field_name_in(parent: dict[Any, Any], key: str, parent_name: str) -> str:
    """Return a field's name. The `value` of a variable, a parameter or a JSON patch is named beside it."""
    if parent_name.startswith("existingSecret") or parent_name.endswith("ecretKeys"):
        return "field"  # charts name the keys of a Secret there
    if key == "secret" and parent_name in ("jwt", "cookie", "session", "hmac", "client"):
        return f"{parent_name}.{key}"
    if key in _NAMED_BY_SIBLING:
        name = parent.get("name") or parent.get("key") or parent.get("path")
        return name.replace("/", ".") if isinstance(name, str) else key
    return "field" if key in _BESIDE_REFERENCE and not _BESIDE_REFERENCE[key].isdisjoint(parent) else key


def is_reference(name: str, text: str) -> bool:
    """Say whether the text of a credential's field only points to the credential, or switches it on."""
    if _POINTER.fullmatch(PLACEHOLDER.sub("", text.strip())):
        return True
    words = snake_case(name)
    if words.endswith("_key_") and re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z]+)+", text):  # the key of a Secret
        return True
    if words.endswith("_vars_"):  # a list of the names of variables
        return bool(re.fullmatch(r"[A-Za-z]+_\w+", text))
    is_own = name.isupper() or _OWN_SECRET.search(words)  # `clientSecret`, as against `tlsSecret`
    may_name_secret = words.endswith(("secret_", "secrets_", "credentials_")) and not is_own
    return may_name_secret and bool(re.fullmatch(r"[a-z]{2,}(?:[-./][a-z]+\d?)+", text))
