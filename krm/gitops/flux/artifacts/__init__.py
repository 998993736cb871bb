"""The files of a source, as source-controller and source-watcher pack them."""
