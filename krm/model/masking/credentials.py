"""Find the credentials that no Secret accounts for: by the names around a value, and by its look."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from krm.base.lazy_patterns import lazy_pattern
from krm.base.spans import Span
from krm.model.masking.shapes import PLACEHOLDER, SYLLABLES, randomness

# The first four match a name in snake case. A section such as `auth:` holds mostly harmless settings.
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
    r"|policy|alias|selector|attributes)_$"
)
_DIGEST = lazy_pattern(
    r"digest|sum_|hash|commit|revision|fingerprint|tenant|subscription|issuer"
    r"|(?<!secret)_(sha|u?u?ids?|guid|ref|tag|version|name)_"
)
_OWN_SECRET = re.compile(r"(client|consumer|jwt|app|api|hook|cookie|session|shared|sign|hmac|auth)\w*secret")
_NAMED_BY_SIBLING = frozenset(("value", "values", "default", "defaultValue", "string"))
_NAME_FIELDS = "image", "repository", "tag", "newTag", "kind"
_BESIDE_REFERENCE = {"key": {"name", "path", "secretName", "operator"}, "secretKey": {"remoteRef"}}
# A switch, a path, a variable of another tool, or an address in a store of secrets.
_POINTER = lazy_pattern(
    r"(?i:true|false|yes|no|on|off|null|none|enabled|disabled|bearer|basic|oidc|accept)?\W*|\d{1,2}|<[^<>]*>|%\w*\(.*\)s?"
    r"|(?:~|\.{0,2})(?:/[a-z_.][\w.-]*)+/?|\$[a-z]+[-_.:][\w.:-]+|\$__\w+\{.*\}|[{@_]+[A-Z][A-Z_]*[}@_]"
    r"|(?:(?:op|file|env|ref\+\w+)://|vault:|arn:aws|os\.environ|![A-Za-z]+ |\?[A-Z_]{3}).*"
)
# In a script, what is assigned is mostly a variable, a command or a call.
_CODE = lazy_pattern(r"\$+(?:\(|[a-z_]+$)|(?:await )?[A-Za-z_][A-Za-z_.]*\(|(?:var|self|process\.env)\.")
# `--name value`, `<name>value`, `name: value` or `name=value`, and a line of two words. First of all,
# a `value` beside its `name`, in XML or in YAML that does not parse, and PHP's two forms.
_SETTING = lazy_pattern(
    r"""<?\b(?:name|path|key)(?:: |=|>)["']?([\w./-]{1,200})(?:["']>|(?:["']|</\w+>)?\s{1,80}"""
    r"""<?value(?:: |=|>))|(?:\[|define\()["'](\w{1,80})["'](?:\] =|,) (?=["'])|"""
    r"(?<![\w.$-])(?:(--?[\w.-]{1,80})[ =]|<([\w.-]{1,80})>"
    r"""|([\w.-]{1,80})\\?["']?[ \t]{0,40}(?:=>?|:[=-]?(?!\d+\b|//))[ \t]{0,8})"""
    r"|(?m:^[ \t]{0,40}(?:\w+_header )?(?![A-Z][a-z]+ )([\w.-]{1,80}) (?=[^\s:=]\S*$))"
)
_VALUE = lazy_pattern(
    r"""\[\s{0,99}["']([^\]]{0,9999})["'],?\s{0,99}\]|\{([^{}=]{1,99}=[^{}]{1,9999})\}|\[?\\?"(?:"\")?((?:[^"\\\n]|\\[^"]){0,999})\\?"|'(?:'')?([^'\n]*)'"""
    r"""|([^\s"'|>\[{<-](?:[^\s&;,"'<]|[&;,](?![\w. -]{1,40}=|[\s"']|$)){0,999})"""
)
_REST_OF_LINE = lazy_pattern(r"""[^\s"'|>\[{<#].*""")
_TABLE = lazy_pattern(
    r"(?m)^[ \t]*\[+([\w.\"-]{1,80})\]+\s*\n((?:(?![ \t]*\[).*\n?){1,999})"
)  # of TOML or INI
_OPTIONS = {  # the letter by which a program takes its password
    r"(?:redis|valkey|keydb)-\w+": "a",
    r"(?:mysql|mariadb)[\w-]*": r"p(?! )",
    r"sshpass|mongo\w*|(?:docker|podman|registry|oc|az) login": "p",
    r"sqlcmd|mosquitto_\w+|ipmitool": "P",
    r"ldap[a-z]+": "w",
}
PASSWORD_OPTION = "|".join(rf"\b(?:{a})(?: [^\s;|&]{{1,80}}){{0,12}}? -{b}" for a, b in _OPTIONS.items())
# The login of a URL, a DSN, HTTP, a command, SQL or netrc; a well-known token; a private key.
_WRITTEN_OUT = lazy_pattern(
    r"://((?!git@)[^\s/?#\"']+|[^\s/:\"']*:(?!\d*/)[^\s@\"']{1,256})@|(?<![^\s=])(\w{1,64}:\S{1,256})@tcp\("
    r"|\b(?:Bearer|Authorization: \w+) ([\w.~+/=-]{8,})"
    r"|(?:\s-u|--user|auth[.\w-]{0,9})[ =][\"']?([\w.@-]{1,64}:(?!\d+\b|//)[^\s\"']+)"
    r"|(?i:\bpassword|\bidentified by) '([^'\n]{1,256})'|\blogin \S{1,64}\s{1,9}password (\S+)"
    r"|\b(A[KS]IA[A-Z2-7]{16}|(?:gh[pousr]_|glpat-|xox[abp]-|sk_live_)[\w-]{10,})|:thin:(\w+/[^\s@]{1,99})@"
    rf"|(?:{PASSWORD_OPTION}) ?[\"']?([^\s;\"'-][^\s;\"']*)"
    r"|-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----\s*((?:[^-]|-(?!----))*[^\s-])"
)
# A word, unless it is one that looks random and is no secret: a digest, a public key or ciphertext.
_TOKEN = lazy_pattern(
    r"-----BEGIN (?:CERTIFICATE|[A-Z ]{0,16}PUBLIC KEY|PGP MESSAGE|AGE ENC)[A-Z ]*-----[^-]*|ENC\[[^\[\]]*\]"
    r"|(?:sha\d+[:-]|LS0tLS1CRUdJTiBDRVJUSUZJQ0FUR|\bage1|(?:ssh|ecdsa)-[\w-]{1,20} AAAA)[\w+/=]+"
    r"""|[a-z]{2,64}/|\b(?:subnet|sg|vpc|ami|vol|fs)-[\da-f]{17}\b|([^\s"',;:=.()<>{}\[\]|\\]{10,}=*)"""
)
_HEX = lazy_pattern(r"(?ai)(?<![^\W_])(?:[\da-f]{8}(?:-[\da-f]{4}){4}[\da-f]{8}|g?[\da-f]{7,})(?![^\W_])")


@lru_cache(maxsize=4096)
def _snake_case(name: str) -> str:
    return f"_{'_'.join(SYLLABLES.findall(name)).lower()}_"


@lru_cache(maxsize=4096)
def names_credential(name: str, is_section: bool = False) -> bool | None:
    """Say whether a name speaks of a credential: False if it only refers to one, and None if it is silent."""
    words = _snake_case(name.rpartition("/")[2][-200:])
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
    words = _snake_case(name)
    if words.endswith("_key_") and re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z]+)+", text):  # the key of a Secret
        return True
    if words.endswith("_vars_"):  # a list of the names of variables
        return bool(re.fullmatch(r"[A-Za-z]+_\w+", text))
    is_own = name.isupper() or _OWN_SECRET.search(words)  # `clientSecret`, as against `tlsSecret`
    may_name_secret = words.endswith(("secret_", "secrets_", "credentials_")) and not is_own
    return may_name_secret and bool(re.fullmatch(r"[a-z]{2,}(?:[-./][a-z]+\d?)+", text))


def credential_spans(text: str, name: str) -> Iterator[Span]:
    """Yield where the text of the field `name` holds a credential. Spans may overlap."""
    if PLACEHOLDER.fullmatch(text) or (name in _NAME_FIELDS and "://" not in text):
        return
    for match in _WRITTEN_OUT.finditer(text):
        start, end = match.span(match.lastindex or 0)
        if not is_reference("", text[start:end].rpartition(":")[2]):
            yield start, end
    yield from (each.span(2) for each in _TABLE.finditer(text) if names_credential(each[1], is_section=True))
    for setting, (start, end) in settings(text):
        if not (is_reference(setting, text[start:end]) or _CODE.match(text[start:end])):
            yield start, end
    for match in _TOKEN.finditer(text):
        if match[1] and _looks_random(match[1], name, text[max(match.start() - 40, 0) : match.start()]):
            yield match.span()


def settings(text: str) -> Iterator[tuple[str, Span]]:
    """Yield the name and the span of each credential set as `name: value`, `name=value` or `--name value`."""
    for match in _SETTING.finditer(text):
        name = match[match.lastindex or 0]
        if not (names_credential(name) or (name == "key" and text[match.start() - 1] in "?&")):
            continue
        before = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
        begins_line = match[5] and not before.strip(" \t-#") and ("\n" in text or " " in match[0])
        is_line = begins_line or (match[1] and not match[0].endswith(">"))  # in XML a tag ends the value
        forms = (PLACEHOLDER, _REST_OF_LINE, _VALUE) if is_line else (PLACEHOLDER, _VALUE)
        if value := next(filter(None, (form.match(text, match.end()) for form in forms)), None):
            yield name, value.span(value.lastindex or 0)


def _looks_random(token: str, name: str, before: str) -> bool:
    """Say whether a token is random. Its field's name or the word before it may call it a digest or an id."""
    for digits in _HEX.findall(token):
        words = " ".join([name, *re.findall(r"[\w./-]+", before)[-1:], token])
        is_commit = len(digits) < 16 or len(digits) == 40
        if not (is_commit or digits.isdigit() or _DIGEST.search(_snake_case(words))):
            return True
    runs = re.findall(r"[A-Za-z0-9]+", _HEX.sub("", token))
    whole = "".join(runs)
    is_mixed = all(re.search(each, whole) for each in ("[a-z]", "[A-Z]", "[0-9]"))
    if is_mixed and len(whole) >= 9 and randomness(whole) > 0.5:
        return True
    return any(randomness(run) > (0.33 if len(run) >= 20 else 0.42) for run in runs if len(run) >= 12)
