"""Bounds on charts and their servers. docs/charts.md states them."""

MIB = 1 << 20
# These four are the defaults of Flux and Helm, so a larger chart would not be installed either.
INDEX_BYTES = 50 * MIB
ARCHIVE_BYTES = 10 * MIB
FILE_BYTES = 5 * MIB
UNPACKED_BYTES = 100 * MIB

FILES = 20_000
SUBCHART_DEPTH = 10
# A manifest, a token, or one page of tags.
REGISTRY_ANSWER_BYTES = 4 * MIB
TAG_PAGES = 200
CREDENTIAL_HELPER_SECONDS = 60.0
HELM_SECONDS = 120.0
CACHE_BYTES = 512 * MIB
