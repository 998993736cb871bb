"""One walk of an object for all the checks that search its texts."""

from krm.sdk import Resource
from krm.sdk.cluster import Path, once_if_frozen, texts_with


@once_if_frozen
def notable_texts(resource: Resource) -> list[tuple[Path, str]]:
    """Return the texts that may hold an address, a variable or a digest."""
    return texts_with(("$", "{", ".svc", "://", "sha256:"), resource.body)
