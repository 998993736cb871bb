"""The form of a type's merge rules: a tree of its field names, with these keys beside them."""

from typing import Any

Rules = dict[str, Any]
# On a list: the fields by which its elements are merged.
KEYS = "$keys"
ANY_FIELD = "$any"
# Beside a CRD's keys: their default values. kustomize cannot merge by those, so no quirk of its applies.
KEY_DEFAULTS = "$defaults"
