"""Classify a text by its look: a common word, a placeholder, or something random."""

import re
from functools import lru_cache

_COMMON_WORDS = frozenset(
    {"true", "false", "null", "none", "enabled", "disabled", "always", "never", "auto", "default", "unset"}
    | {"admin", "root", "user", "username", "password", "secret", "token", "guest", "test", "example"}
    | {"http", "https", "localhost", "info", "debug", "warn", "warning", "error", "main", "master"}
    | {"name", "namespace", "value", "data", "spec", "kind", "type", "metadata", "image", "latest"}
    | {"postgres", "postgresql", "mysql", "mariadb", "mongodb", "redis", "minio", "changeme"}
    # A Secret with a chart's values also holds its choices among Kubernetes' own words.
    | {"deployment", "statefulset", "daemonset", "cronjob", "configmap", "service", "ingress", "cluster"}
    | {"clusterip", "nodeport", "loadbalancer", "ifnotpresent", "recreate", "rollingupdate", "prefix"}
    | {"readwriteonce", "readwritemany", "persistentvolumeclaim", "emptydir", "exists", "noschedule"}
)
# Each letter, then those that commonly follow it in the words of manifests. That is half of all pairs.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxyz baeijlorsuy cacehiklorstuy dabdeilorsuy eabcdefgiklmnpqrstuvwxy faefilortuy "
    "gaeghilnorsu haeiortu iabcdefgklmnoprstvxz jaeou kaeisu ladeilostuvy mabeilmopsuy nacdefgiklmnopstuvy "
    "oabcdfgiklmnoprstuvwx paehiloprstu qlu rabcdegiklmnoprstuvy sacehiklopstuy tacehilmoprstuy "
    "uabcdegilmnprstx vaeio waehinors xept ylnps zaeio"
)
_COMMON_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[1:])
SYLLABLES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_RUN = re.compile(r"(?<![A-Za-z0-9])(?!v\d(?:alpha|beta)\d)[A-Za-z0-9]{6,}")
_ODD_CHARACTER = re.compile(r"""[!#$%^&*+?~|<>\\"'`;()\[\]{}]|[^\0-\x7f]""")
PLACEHOLDER = re.compile(
    r"\$\{(?!\w+(?::-|:?=)[^}$])[^{}]{0,256}\}|\$\([\w. /-]{1,256}\)|\$[A-Z_][A-Z0-9_]*\b|\{\{.{0,256}?\}\}+"
    r"|<<.{0,256}?>>|<secret \d+>|ENC\[[^\[\]]*\]|^Ag[\w+/=]{300,}|\.\.PLACEHOLDER_\S*"
)
_VALID_KEY = re.compile(r"(?:export )?[-._a-zA-Z0-9]+")


def is_trivial(text: str) -> bool:
    """Say whether ordinary reports are full of this text, as they are of `true`, `80` and `admin`."""
    return len(text) < 4 or (len(text) == 4 and text.isdigit()) or text.lower() in _COMMON_WORDS


def is_telling(text: str) -> bool:
    """Say whether a text is neither trivial nor a variable, a template or ciphertext."""
    return not (is_trivial(text) or PLACEHOLDER.fullmatch(text))


@lru_cache(maxsize=4096)
def randomness(run: str) -> float:
    """Return the share of neighbours in a run that words would not have: 0.1 for a name, 0.7 for a token."""
    syllables = [each.lower() for each in SYLLABLES.findall(run)]
    pairs = (each[at : at + 2] for each in syllables if each.isalpha() for at in range(len(each) - 1))
    return (len(syllables) - 1 + sum(pair not in _COMMON_PAIRS for pair in pairs)) / (len(run) - 1)


def random_runs(text: str) -> list[str]:
    """Return the runs of letters and digits that no report would hold by chance, such as `x7Kq2mZ`."""
    return [run for run in _RUN.findall(text) if _is_unlikely(run)]


def _is_unlikely(run: str) -> bool:
    # `ArgoCD`, `OAuth2` and `DoesNotExist` have rare pairs too.
    may_be_name = len(run) < (12 if run.isalpha() else 8) or re.fullmatch(r"(?:[A-Z][a-z]{2,}){2,}", run)
    return not may_be_name if run.isdigit() else randomness(run) > (0.5 if may_be_name else 0.35)


def is_distinctive(text: str) -> bool:
    """Say whether a text would not appear in a report by chance, as a host name or a word may."""
    is_one_word = len(text) >= 6 and len(text.split()) == 1 and is_telling(text)
    return bool(random_runs(text) or (is_one_word and _ODD_CHARACTER.search(text[:-1].strip("\"'"))))


def is_stray_key(key: str, value: str) -> bool:
    """Say whether a Secret's key is really a value, as the further lines of one in an env file are."""
    has_no_value = value in ("", "=", "PQ==")  # what is left of base64's padding
    is_valid = bool(_VALID_KEY.fullmatch(key)) or "${" in key
    return bool(random_runs(key)) if has_no_value == is_valid else has_no_value
