"""Render a Flux Kustomization as kustomize-controller does."""
