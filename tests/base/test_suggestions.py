"""Which name a hint proposes."""

import pytest

from krm.base.suggestion import nearest


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("ingres.yaml", "ingress.yaml"),
        ("ingress.yml", "ingress.yaml"),
        ("pcv.yaml", "pvc.yaml"),
        ("fix_perms.yaml", None),
        ("job.yaml", None),
        ("trivi-operator", "trivy-operator"),
        ("trivy-operator-crds", "trivy-operator"),
        ("minio-operator", None),
    ],
)
def test_names_are_alike_by_more_than_a_shared_word(word, meant):
    assert nearest(word, ["ingress.yaml", "pvc.yaml", "trivy-operator"]) == meant
