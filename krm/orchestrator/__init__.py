"""The orchestrator: it loads a tree of kustomizations, plans a chain of functions, runs it and prints."""
