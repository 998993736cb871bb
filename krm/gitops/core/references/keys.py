"""The name by which one object of a cluster refers to another."""

from krm.model.cluster.keys import FLUX_SYSTEM, Key

__all__ = ["FLUX_SYSTEM", "Key"]
