"""The orchestrator: it loads a tree of kustomizations, plans a chain of functions and runs it."""
