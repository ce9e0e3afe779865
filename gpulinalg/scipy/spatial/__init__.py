"""``scipy.spatial``, of which `distance` runs on the device."""

from . import distance

__all__ = ["distance"]
