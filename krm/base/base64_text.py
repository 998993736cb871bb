"""Read the text that a Secret holds in base64."""

import base64


def decoded_text(text: str, errors: str = "strict") -> str | None:
    """Return None if the text is not base64, which may be wrapped. `errors` is that of `bytes.decode`."""
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode(errors=errors)
    except ValueError:
        return None
