"""Keep the credentials that a URL can hold out of messages."""

import re

# The user of an ssh URL is no secret, but that of an http URL is often a token.
_USER = r"(?i)(?<=://)[^/\s]*:[^/\s]*@|(?:(?<=http://)|(?<=https://))[^/\s]*@"
_QUERY_VALUE = r"""([?&](?!(?:ref|version|timeout|submodules)=)[\w.-]+=)[^&\s"']*"""


def without_credentials(text: str) -> str:
    """The text with no user or password in any URL, and no query value that could be a token."""
    if "://" not in text:
        return text
    return re.sub(_QUERY_VALUE, r"\1...", re.sub(_USER, "", text))
