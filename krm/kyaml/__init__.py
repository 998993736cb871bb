"""YAML in and out, resources and their ids, field paths, selectors and merging.

Documents are plain dicts and lists; `scalars` describes the few values that are not plain.
"""
