"""Helm charts for every controller: finding, fetching, caching and rendering them. See `charts.Charts`."""
