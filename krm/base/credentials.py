"""Keep the credentials that a URL can hold out of messages."""

import re

_USER = (
    r"(?i)(?<=://)[^/\s:]*:[^/\s]*@"
    r"|(?:(?<=http://)|(?<=https://))[^/\s]*@"  # a user alone is often a token, except in ssh
    r"|(?<=://)[^/\s:\[]*:(?!\d*/)[^\s@]*@"  # a password with a "/" that should have been escaped
)
_QUERY_VALUE = r"""([?&](?!(?:ref|version|timeout|submodules)=)[\w.-]+=)[^&\s"']*"""


def without_credentials(text: str) -> str:
    """Return the text with no user or password in any URL, and no query value that could be a token."""
    if "://" not in text or not any(sign in text for sign in "@?&"):
        return text
    cleaned = re.sub(_QUERY_VALUE, r"\1...", re.sub(_USER, "", text))
    return text if cleaned == text else cleaned  # a `Suggestion` stays one
