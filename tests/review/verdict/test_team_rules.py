"""A change to the files that `policies:` and `validators:` name."""

import pytest

from tests.review.repositories import manifest
from tests.support.peers import ROOT

EXAMPLE = ROOT / "examples/own-rules"
NAMES = ".krm.yaml", "rules/pinned-images.yaml", "rules/owners.yaml", "rules/owners.py", "apps/shop.yaml"
FILES = {name: (EXAMPLE / name).read_text() for name in NAMES}
POLICY = FILES["rules/pinned-images.yaml"]
BINDING = manifest(
    "ValidatingAdmissionPolicyBinding",
    "only-audit",
    "admissionregistration.k8s.io/v1",
    spec={"policyName": "pinned-images", "validationActions": ["Audit"]},
)


@pytest.mark.parametrize(
    ("name", "text", "is_danger"),
    [
        ("pinned-images.yaml", POLICY.replace("expression: ", "expression: true || "), True),
        ("pinned-images.yaml", POLICY.replace("deployments, ", ""), True),
        ("pinned-images.yaml", f"{POLICY}---\n{BINDING}", True),
        ("pinned-images.yaml", None, True),
        ("owners.yaml", FILES["rules/owners.yaml"].replace("label: team", "label: any"), True),
        ("owners.py", "#!/bin/sh\ncat\n", True),
        ("pinned-images.yaml", f"# Why.\n{POLICY.replace('each image', 'every image')}", False),
        ("pinned-images.yaml", f"{POLICY}  - expression: has(object.metadata.name)\n", False),
        ("pinned-images.yaml", f"{POLICY}---\n{POLICY.replace('pinned-images', 'more')}", False),
    ],
    ids=["expression", "match", "binding", "removed", "config", "program", "wording", "stricter", "another"],
)
def test_a_rule_that_may_be_weaker_is_a_danger(change, review, name, text, is_danger):
    change(FILES, {f"rules/{name}": text})
    assert len(review()["hiddenBySettings"]) == is_danger
