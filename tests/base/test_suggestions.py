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
    ],
)
def test_files_are_alike_by_more_than_their_extension(word, meant):
    assert nearest(word, ["ingress.yaml", "pvc.yaml"]) == meant
