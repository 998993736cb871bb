"""Bounds on input, far above real use. docs/limits.md states them."""

FILE_BYTES = 64 * 1024 * 1024
NESTING_DEPTH = 200
# Nodes that aliases may add to one file. A long string counts as one node for every 64 characters.
ALIAS_NODES = 500_000
# A small file gets less, or many of them would add up.
ALIAS_NODES_BASE, ALIAS_NODES_PER_BYTE = 20_000, 20
BASE_DEPTH = 250
# Kustomizations in one build, each counted as often as it is included.
LAYERS = 200_000
# Components in one kustomization, their own components included.
COMPONENTS = 2_000
# Nodes in a resource into which a patch or a replacement copies, counted as for aliases.
COPIED_NODES = 250_000
# Room on the stack for the deepest bases with the deepest document in them.
RECURSION_FRAMES = 10_000
