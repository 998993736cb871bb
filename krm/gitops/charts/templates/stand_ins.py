"""Make a chart print the same on every run, and see only the APIs that the cluster has.

helm has no switch for either. So in a copy of the chart, each call of such a function becomes a call of a
template that stands in for it: `randAlpha 16` is rewritten to `list "seed" 16 | include "krm.letters"`.
What a chart derives from the result, such as a checksum, is then steady too, and changes with all else in it.
"""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterable, Sequence

from krm.gitops.charts.files import ChartFiles
from krm.gitops.charts.templates.actions import (
    Replacement,
    actions_in,
    is_template,
    templates_in,
    with_calls_replaced,
)

# Each gets a list: letters that depend on where the call stands, and then the call's arguments.
_TEMPLATES = """
{{- define "krm.letters" }}{{ $n := last . | int }}
  {{- ternary "placeholder" (first .) (gt $n 10) | repeat $n | trunc $n }}{{ end }}
{{- define "krm.digits" }}{{ "1" | repeat (last . | int) }}{{ end }}
{{- define "krm.bytes" }}{{ include "krm.letters" . | b64enc }}{{ end }}
{{- define "krm.first" }}{{ index . 1 }}{{ end }}
{{- define "krm.digest" }}placeholder-{{ rest . | toJson | sha256sum | trunc 8 }}{{ end }}
{{- define "krm.htpasswd" }}{{ index . 1 }}:{{ include "krm.digest" . }}{{ end }}
{{- define "krm.key" }}{{ include "krm.pem" (list "PRIVATE KEY" "placeholder") }}{{ end }}
{{- define "krm.pem" }}
  {{- printf "-----BEGIN %s-----\\n%s\\n-----END %[1]s-----\\n" (first .) (last . | b64enc) }}{{ end }}
{{- define "krm.certificate" }}
  {{- $text := include "krm.pem" (list "CERTIFICATE" (include "krm.digest" .)) }}
  {{- dict "Cert" $text "Key" (include "krm.key" .) | toJson }}{{ end }}
{{- define "krm.givenCertificate" }}
  {{- dict "Cert" (index . 1 | b64dec) "Key" (last . | b64dec) | toJson }}{{ end }}
"""
_TEMPLATES_WITH_GAPS = """
{{- define "krm.tpl" }}{{ tpl (first .%s) (last .) }}{{ end }}
{{- define "krm.serves" }}{{ has (first .) (list %s) }}{{ end }}
"""
_CERTIFICATES = ("genCA", "genSelfSignedCert", "genSignedCert")
_RANDOM = {
    **dict.fromkeys(("randAlpha", "randAlphaNum", "randAscii"), '"krm.letters"'),
    **dict.fromkeys(("bcrypt", "encryptAES"), '"krm.digest"'),
    **{name + suffix: '"krm.certificate" | fromJson' for name in _CERTIFICATES for suffix in ("", "WithKey")},
    "randNumeric": '"krm.digits"',
    "randBytes": '"krm.bytes"',
    "randInt": '"krm.first" | int',
    "shuffle": '"krm.first"',
    "htpasswd": '"krm.htpasswd"',
    "genPrivateKey": '"krm.key"',
}
_NOW = '(toDate "2006-01-02" "2000-01-01")'
_RANDOM_WORD = re.compile(rf"(?<![\w.$\"])(?:{'|'.join(_RANDOM)}|now|uuidv4)\b")
_HINT = re.compile(rf"{'|'.join(_RANDOM)}|now|uuidv4|buildCustomCert|keys|tpl|APIVersions")


def is_random(text: str) -> bool:
    return bool(_RANDOM_WORD.search(text))


def random_actions(texts: Iterable[str]) -> list[str]:
    """Return the actions that would make random values if a chart passed one of the texts to `tpl`."""
    return sorted({each for text in texts if "{{" in text for each in actions_in(text) if is_random(each)})


def with_stand_ins(
    files: ChartFiles, in_values: Sequence[str] | None, served: Sequence[str] | None, is_redrawn: bool = False
) -> ChartFiles:
    """Return the chart with its calls replaced.

    `in_values` has the random actions of the release's values, or is None to leave randomness as it is.
    `served` has the cluster's APIs, or is None to leave the question to helm.
    With `is_redrawn`, the stand-ins for random values are other ones.
    """
    texts = ((path, data.decode(errors="replace")) for path, data in files.items())
    others = (each for path, text in texts for each in (templates_in(text) if is_template(path) else [text]))
    for_tpl = [] if in_values is None else [*in_values, *random_actions(others)]
    rewriter = _Rewriter(
        steadies=in_values is not None,
        wraps_tpl=bool(for_tpl),
        knows_apis=served is not None,
        seed="again" * is_redrawn,
    )
    templates = {path: rewriter.file(path, data) for path, data in files.items() if is_template(path)}
    if all(data == files[path] for path, data in templates.items()):
        return files
    swaps = "".join(f" | replace {_quoted(each)} {_quoted(rewriter.text('', each))}" for each in for_tpl)
    random = (
        _TEMPLATES.replace("placeholder", "replacement").replace('"1"', '"2"') if is_redrawn else _TEMPLATES
    )
    definitions = random + _TEMPLATES_WITH_GAPS % (swaps, " ".join(map(_quoted, served or ())))
    return files | templates | {"templates/_krm_stand_ins.tpl": definitions.encode(errors="replace")}


class _Rewriter:
    def __init__(self, *, steadies: bool, wraps_tpl: bool, knows_apis: bool, seed: str) -> None:
        self.seed = seed
        self.steadies = steadies
        self.wraps_tpl = wraps_tpl
        self.knows_apis = knows_apis

    def file(self, path: str, data: bytes) -> bytes:
        text = self.text(posixpath.basename(path), data.decode(errors="surrogateescape"))
        return text.encode(errors="surrogateescape")

    def text(self, file_name: str, text: str) -> str:
        return with_calls_replaced(
            text, _HINT, lambda word, action: self._replacement(word, self.seed + file_name + action)
        )

    def _replacement(self, word: str, site: str) -> Replacement | None:
        if self.knows_apis and word.endswith(".APIVersions.Has"):
            return Replacement("list", '| include "krm.serves" | eq "true"')
        if not self.steadies:
            return None
        if word in _RANDOM:
            letters = _hash(site).translate(str.maketrans("0123456789", "ghijklmnop"))
            return Replacement(f'list "{letters[:10]}"', f"| include {_RANDOM[word]}")
        if word == "buildCustomCert":  # it would refuse a placeholder
            return Replacement('list ""', '| include "krm.givenCertificate" | fromJson')
        if word == "keys":  # their order is random
            return Replacement(word, "| sortAlpha")
        if word == "tpl" and self.wraps_tpl:
            return Replacement("list", '| include "krm.tpl"')
        if word == "uuidv4":
            return Replacement(f'(print "{_hash(site)[:8]}-0000-4000-8000-000000000000")')
        if word.partition(".")[0] == "now":
            return Replacement(_NOW + word.removeprefix("now"))
        return None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
