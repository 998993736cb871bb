"""YAML alone, as kustomize reads and writes it. No other package imports ruamel."""
