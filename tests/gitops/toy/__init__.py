"""A made-up controller, whose Bundle applies the manifests in a folder. CONTRIBUTING.md walks through it."""

from krm.gitops.core.kinds import UnitKind

BUNDLE = UnitKind("toy.example", "Bundle", "tests.gitops.toy.renderer:BundleRenderer")
KINDS = (BUNDLE,)
