"""kpt packages, which `kpt fn render` renders and `kpt live apply` or Config Sync deploys."""

from krm.gitops.core.kinds import UnitKind

PACKAGE = UnitKind("kpt.dev", "Package", "krm.gitops.kpt.renderer:PackageRenderer")
KINDS = (PACKAGE,)
FILE_NAME = "Kptfile"
