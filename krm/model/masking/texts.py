"""Find the credentials within a text: by the syntax around them, and by their look."""

import re
from collections.abc import Iterator
from itertools import chain

from krm.base.lazy_patterns import lazy_pattern
from krm.base.spans import Span
from krm.model.masking.credentials import is_reference, names_credential, snake_case
from krm.model.masking.shapes import PLACEHOLDER, randomness

_NAME_FIELDS = "image", "repository", "tag", "newTag", "kind"
_DIGEST = lazy_pattern(
    r"digest|sum_|hash|commit|revision|fingerprint|tenant|subscription|issuer"
    r"|(?<!secret)_(sha|u?u?ids?|guid|ref|tag|version|name)_"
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
    r"""\[\s{0,99}(["'][^\]]{0,9999})\]|\{([^{}=]{1,99}=(?:\$\{\w{1,99}\}|[^{}]){1,999})\}"""
    r"""|\[?\\?"(?:"\")?((?:[^"\\\n]|\\[^"]){0,999})\\?"|'(?:'')?([^'\n]*)'"""
    r"""|([^\s"'|>\[{<-](?:[^\s&;,"'<]|[&;,](?![\w. -]{1,40}=|[\s"']|$)){0,999})"""
)
_REST_OF_LINE = lazy_pattern(r"""[^\s"'|>\[{<#].*""")
_ELEMENT = lazy_pattern(
    r"\s{0,99}(?:<value>\s{0,99})?(?:<!\[CDATA\[)?([^<\s](?:(?!\]\]>|\s{0,99}<).){0,999})"
)
_HEADER = r"[ \t]*\[+([\w.\"-]{2,80})\]+[ \t\r]*(?:[#;].*)?\n"  # of a table in TOML or INI
_TABLE = lazy_pattern(rf"(?m)^{_HEADER}((?:(?!{_HEADER}).*\n?){{1,999}})")
_GAP = r"(?:[ \t]|\\\r?\n){1,40}"
_OPTIONS = {  # the option by which a program takes its password
    r"(?:redis|valkey|keydb)-\w{1,9}": "a +",
    r"(?:mysql|mariadb)[\w-]{0,20}": "p",
    r"sshpass|mongo\w{0,9}|(?:docker|podman|registry|oc|az) login": "p *",
    r"sqlcmd|mosquitto_\w{1,9}|ipmitool": "P *",
    r"ldap[a-z]{1,9}": "w *",
}
_OPTION = "|".join(
    rf"\b(?:{a})(?:{_GAP}(?!\\\s)[^\s;|&]{{1,80}}){{0,12}}?{_GAP}-{b}" for a, b in _OPTIONS.items()
)
_OPTION_VALUE = lazy_pattern(rf"""(?:{_OPTION})(?:"([^"\n]{{1,256}})|'([^'\n]{{1,256}})|([^\s;"']+))""")
# The login of a URL, a DSN, HTTP, curl, SQL or netrc; a well-known token; a private key.
_WRITTEN_OUT = lazy_pattern(
    r"://((?!git@)[^\s/?#\"']+|[^\s/:\"']*:(?!\d*/)[^\s@\"']{1,256})@|(?<![^\s=])(\w{1,64}:\S{1,256})@tcp\("
    r"|\b(?:Bearer|Authorization: \w+) ([\w.~+/=-]{8,})"
    r"|(?:\s-u|--user|auth[.\w-]{0,9})[ =][\"']?([\w.@-]{1,64}:(?!\d+\b|//)[^\s\"']+)"
    r"|(?i:\bpassword|\bidentified by) '([^'\n]{1,256})'|\blogin \S{1,64}\s{1,9}password (\S+)"
    r"|\b(A[KS]IA[A-Z2-7]{16}|(?:gh[pousr]_|glpat-|xox[abp]-|sk_live_)[\w-]{10,})|:thin:(\w+/[^\s@]{1,99})@"
    r"|-----BEGIN [A-Z ]{0,32}PRIVATE KEY[A-Z ]{0,8}-----\s*((?:[^-]|-(?!----))*[^\s-])"
)
# A word, unless it is one that looks random and is no secret: a digest, a public key or ciphertext.
_TOKEN = lazy_pattern(
    r"-----BEGIN (?:CERTIFICATE|[A-Z ]{0,16}PUBLIC KEY|PGP MESSAGE|AGE ENC)[A-Z ]*-----[^-]*|ENC\[[^\[\]]*\]"
    r"|(?:sha\d+[:-]|LS0tLS1CRUdJTiBDRVJUSUZJQ0FUR|\bage1|(?:ssh|ecdsa)-[\w-]{1,20} AAAA)[\w+/=]+"
    r"""|[a-z]{2,64}/|\b(?:subnet|sg|vpc|ami|vol|fs)-[\da-f]{17}\b|([^\s"',;:=.()<>{}\[\]|\\]{10,}=*)"""
)
_HEX = lazy_pattern(r"(?ai)(?<![^\W_])(?:[\da-f]{8}(?:-[\da-f]{4}){4}[\da-f]{8}|g?[\da-f]{7,})(?![^\W_])")


def credential_spans(text: str, name: str) -> Iterator[Span]:
    """Yield where the text of the field `name` holds a credential. Spans may overlap."""
    if PLACEHOLDER.fullmatch(text) or (name in _NAME_FIELDS and "://" not in text):
        return
    yield from (match.span(match.lastindex or 0) for match in _written_out(text))
    for table in _TABLE.finditer(text):
        if any(names_credential(each, is_section=True) for each in (table[1], table[1].rpartition(".")[2])):
            yield table.span(2)
    for setting, (start, end) in settings(text):
        if not (is_reference(setting, text[start:end]) or _CODE.match(text[start:end])):
            yield start, end
    for match in _TOKEN.finditer(text):
        if match[1] and _looks_random(match[1], name, text[max(match.start() - 40, 0) : match.start()]):
            yield match.span()


def ends_in_credential(command: str, last: str) -> bool:
    """Say whether the words of a command make a credential of its last argument, as in `curl -u`."""
    return any(each.start() < len(command) < each.end() - 1 for each in _written_out(f"{command} {last}"))


def _written_out(text: str) -> Iterator[re.Match[str]]:
    matches = chain(_WRITTEN_OUT.finditer(text), _OPTION_VALUE.finditer(text))
    return (each for each in matches if not is_reference("", each[each.lastindex or 0].rpartition(":")[2]))


def settings(text: str) -> Iterator[tuple[str, Span]]:
    """Yield the name and the span of each credential set as `name: value`, `name=value` or `--name value`."""
    has_tags = "</" in text
    for match in _SETTING.finditer(text):
        name = match[match.lastindex or 0]
        if not (names_credential(name) or (name == "key" and text[match.start() - 1] in "?&")):
            continue
        before = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
        begins_line = match[5] and not before.strip(" \t-#") and ("\n" in text or " " in match[0])
        is_xml = match[0].endswith(">") and not match[0].endswith("=>") and has_tags
        own = _ELEMENT if is_xml else _REST_OF_LINE if begins_line or match[1] else _VALUE
        if value := next(
            filter(None, (form.match(text, match.end()) for form in (PLACEHOLDER, own, _VALUE))), None
        ):
            yield name, value.span(value.lastindex or 0)


def _looks_random(token: str, name: str, before: str) -> bool:
    """Say whether a token is random. Its field's name or the word before it may call it a digest or an id."""
    for digits in _HEX.findall(token):
        words = " ".join([name, *re.findall(r"[\w./-]+", before)[-1:], token])
        is_commit = len(digits) < 16 or len(digits) == 40
        if not (is_commit or digits.isdigit() or _DIGEST.search(snake_case(words))):
            return True
    runs = re.findall(r"[A-Za-z0-9]+", _HEX.sub("", token))
    whole = "".join(runs)
    is_mixed = all(re.search(each, whole) for each in ("[a-z]", "[A-Z]", "[0-9]"))
    if is_mixed and len(whole) >= 9 and randomness(whole) > 0.5:
        return True
    return any(randomness(run) > (0.33 if len(run) >= 20 else 0.42) for run in runs if len(run) >= 12)
