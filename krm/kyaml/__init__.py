"""YAML alone, as kustomize reads and writes it. No other package imports ruamel."""

from krm.base.source import Outline, Source


def _outline_documents(source: Source) -> list[Outline]:
    from krm.kyaml.read.outline import outline_documents

    return outline_documents(source)


Source.outliner = _outline_documents
