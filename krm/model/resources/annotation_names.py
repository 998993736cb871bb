"""The names of the annotations that krm, kustomize, kpt and Flux give a meaning to."""

# krm's own. Users store the first three in their repositories.
KRM_PREFIX = "krm/"
# On a resource or a kustomization: the warning codes, separated by commas, not to report for it.
SILENCE = "krm/silence"
GENERATED = "krm/generated"
GENERATED_BY = "krm/generated-by"
# kustomize keeps these two in memory, so it has no annotation for them.
VAR_NAMES = "krm/var-names"
LINKED_PAIRS = "krm/linked-pairs"
# This serves to warn of references left behind by a rename that kustomize does not record.
UNRECORDED_NAME = "krm/unrecorded-name"
# These hold users' values, to warn of what a later entry undoes. Only krm's own functions get them.
EARLIER_WRITES = "krm/earlier-writes"
COPIED_VALUES = "krm/copied-values"
SET_IMAGES = "krm/set-images"
# On the config that `krm build` sends to a process: its file and entry, as in "kustomization.yaml#images[0]".
DECLARED_AT = "krm/declared-at"
# These pass between `krm build` and a function that it runs as a process.
ORCHESTRATED = "krm/orchestrated"
MADE_FROM = "krm/origin"
DISPLACED = "krm/displaced"

# What users write for kustomize and kpt.
LOCAL_CONFIG = "config.kubernetes.io/local-config"
DEPENDS_ON = "config.kubernetes.io/depends-on"
FUNCTION = "config.kubernetes.io/function"
LEGACY_FUNCTION = "config.k8s.io/function"
FUNCTION_CONTAINER = "config.kubernetes.io/container"

# With one of these, the Flux Operator fills in the data of a Secret or a ConfigMap before it applies it.
COPY_FROM = "fluxcd.controlplane.io/copyFrom"
FILLED_BY_FLUX_OPERATOR = (COPY_FROM, "fluxcd.controlplane.io/convertKubeConfigFrom")

# What `buildMetadata` adds.
ORIGIN = "config.kubernetes.io/origin"
TRANSFORMATIONS = "alpha.config.kubernetes.io/transformations"

# What a function asks of kustomize.
PLUGIN_NEEDS_HASH = "kustomize.config.k8s.io/needs-hash"
PLUGIN_BEHAVIOR = "kustomize.config.k8s.io/behavior"

# What a host puts on the items to tell them apart and to find their files.
INTERNAL_PREFIX = "internal.config.kubernetes.io/"
LEGACY_PREFIX = "config.kubernetes.io/"
PATH = INTERNAL_PREFIX + "path"
INDEX = INTERNAL_PREFIX + "index"
ID = INTERNAL_PREFIX + "id"
MIGRATION_ID = INTERNAL_PREFIX + "annotations-migration-resource-id"
SEQUENCE_INDENT = INTERNAL_PREFIX + "seqindent"
PACKAGE_PATH = INTERNAL_PREFIX + "package-path"
LEGACY_PATH = "config.kubernetes.io/path"
LEGACY_INDEX = "config.kubernetes.io/index"
LEGACY_ID = "config.k8s.io/id"
KUSTOMIZE_ID = "kustomize.config.k8s.io/id"
# kpt adds one of these when it shows a function only some of the package. Later versions use the second.
KPT_RESOURCE_IDS = ("internal.config.k8s.io/kpt-resource-id", INTERNAL_PREFIX + "kpt-resource-id")

# The state of a build, as kustomize writes it.
PREVIOUS_KINDS = INTERNAL_PREFIX + "previousKinds"
PREVIOUS_NAMES = INTERNAL_PREFIX + "previousNames"
PREVIOUS_NAMESPACES = INTERNAL_PREFIX + "previousNamespaces"
PREFIXES = INTERNAL_PREFIX + "prefixes"
SUFFIXES = INTERNAL_PREFIX + "suffixes"
NEEDS_HASH = INTERNAL_PREFIX + "needsHashSuffix"
BEHAVIOR = INTERNAL_PREFIX + "generatorBehavior"
RANDOM_VALUES = KRM_PREFIX + "random-values"  # of a chart's Secret in a review: a digest for each such key
HELM_GENERATED = INTERNAL_PREFIX + "helm-generated"
ALLOW_NAME_CHANGE = INTERNAL_PREFIX + "allowNameChange"
ALLOW_KIND_CHANGE = INTERNAL_PREFIX + "allowKindChange"
# krm's own, under this prefix so that hosts remove it: the fields that hold a Secret's values.
SECRET_FIELDS = INTERNAL_PREFIX + "secretFields"

# kubectl's and Flux's.
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
FLUX_SUBSTITUTE = "kustomize.toolkit.fluxcd.io/substitute"
