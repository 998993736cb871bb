"""Argo CD Applications and ApplicationSets, rendered as Argo CD would, without a cluster."""
