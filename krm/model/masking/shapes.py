"""Judge a text by its look: a word that any manifest has, a name, or something made up to be secret."""

import base64
import re

_COMMON_WORDS = frozenset(
    {"true", "false", "null", "none", "enabled", "disabled", "always", "never", "auto", "default"}
    | {"admin", "root", "user", "username", "password", "secret", "token", "guest", "test", "example"}
    | {"http", "https", "localhost", "info", "debug", "warn", "warning", "error", "main", "master"}
    | {"name", "namespace", "value", "data", "spec", "kind", "type", "metadata", "image", "latest"}
    | {"postgres", "postgresql", "mysql", "mariadb", "mongodb", "redis", "minio", "changeme"}
    # A Secret with a chart's values also holds its choices among Kubernetes' own words.
    | {"deployment", "statefulset", "daemonset", "cronjob", "configmap", "service", "ingress", "cluster"}
    | {"clusterip", "nodeport", "loadbalancer", "ifnotpresent", "recreate", "rollingupdate", "prefix"}
    | {"readwriteonce", "readwritemany", "persistentvolumeclaim", "emptydir", "exists", "noschedule"}
)
_RUN = re.compile(r"[A-Za-z0-9]{6,}")
_CAPITALISED = r"(?:[A-Z][a-z]{2,}|If|In|Is|Id|On|Or|Of|To|No|By|Up|At)"
_WORDS = re.compile(
    rf"\d{{1,7}}|\d{{0,3}}(?:[a-z]*{_CAPITALISED}*[A-Z]{{0,4}}|[A-Z]{{1,4}}{_CAPITALISED}+|[A-Z]+)\d{{0,5}}"
    r"|v\d+(?:alpha|beta)\d+|(?:k[0-9]s|s3|ec2|oauth2)[a-z]{3,}"
)
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{7}|[A-Za-z]{32}")
_ODD_CHARACTER = re.compile(r"""[!#$%^&*+?~|<>\\"'`;()\[\]{}]|[^\0-\x7f]""")
_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}|\$\(\w+\)|\{\{.*\}\}|ENC\[.*\]|\.\.PLACEHOLDER_.*")
_CREDENTIAL_NAME = re.compile(r"(?i)(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|credentials?)$")
_PASSWORD_NAME = re.compile(r"(?i)pass(?:word|wd|phrase)$")
_SHORT_PASSWORD = re.compile(r"(?i)(?=.*[a-z])(?=.*\d)\w{3}|[b-df-hj-np-tv-xz]{3}|\d{4}")
# What follows `password:` or stands before the `@` of a URL. A variable or a template is none.
_WRITTEN_PASSWORD = re.compile(
    r"""(?i)pass(?:word|wd|phrase)\\?["']?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?"""
    r"""(?!(?:true|false|null)\b)([^\s"'\\${<\[(%|>*&,;}][^\s"',;}]*?)(?=\\?["']|[\s,;}]|$)"""
    r"|://[^/\s:@]{0,256}:([^\s@/${<%*][^\s@/]{0,256})@"
)
_VALID_KEY = re.compile(r"(?:export )?[-._a-zA-Z0-9]+")


def is_trivial(text: str) -> bool:
    """Say whether ordinary reports are full of this text, as they are of `true`, `80` and `admin`."""
    return len(text) < 4 or (len(text) == 4 and text.isdigit()) or text.lower() in _COMMON_WORDS


def is_placeholder(text: str) -> bool:
    """Say whether the text only stands for a value: a variable, a template, or SOPS's ciphertext."""
    return bool(_PLACEHOLDER.fullmatch(text))


def random_runs(text: str) -> list[str]:
    """Return the runs of letters and digits that are not words, such as `x7Kq2mZ`."""
    return [run for run in _RUN.findall(text) if _UNPRONOUNCEABLE.search(run) or not _WORDS.fullmatch(run)]


def is_distinctive(text: str) -> bool:
    """Say whether a text would not appear in a report by chance, as a host name or a word may."""
    if random_runs(text):
        return True
    is_one_word = len(text) >= 6 and len(text.split()) == 1
    return is_one_word and bool(_ODD_CHARACTER.search(text[:-1].strip("\"'"))) and not is_placeholder(text)


def names_credential(key: str) -> bool:
    """Say whether a field of this name commonly holds a credential."""
    return bool(_CREDENTIAL_NAME.search(key))


def names_password(key: str) -> bool:
    """Say whether a field of this name holds a password."""
    return bool(_PASSWORD_NAME.search(key))


def is_short_password(key: str, text: str) -> bool:
    """Say whether a text is too short to look made up, but is no word and is called a password."""
    return names_password(key) and bool(_SHORT_PASSWORD.fullmatch(text))


def written_passwords(text: str) -> list[tuple[int, int]]:
    """Return where a text itself says that it holds a password: in a setting or in a URL."""
    return [match.span(match.lastindex or 0) for match in _WRITTEN_PASSWORD.finditer(text)]


def is_stray_key(key: str, value: str) -> bool:
    """Say whether a Secret's key is really a value, as the further lines of one in an env file are."""
    has_no_value = value in ("", "=", "PQ==")  # what is left of base64's padding
    is_valid = bool(_VALID_KEY.fullmatch(key)) or "${" in key
    return bool(random_runs(key)) if has_no_value == is_valid else has_no_value


def decoded_base64(text: str) -> bytes | None:
    """Return the bytes that a text encodes, or None if it is not base64."""
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        return None


def decoded_text(text: str) -> str | None:
    """Return the text that base64 encodes, or None if it is not base64 of UTF-8."""
    try:
        return (decoded_base64(text) or b"").decode() or None
    except UnicodeDecodeError:
        return None
