"""``scipy.spatial``, of which `distance` runs on the device."""

from .. import _namespace
from . import distance

__all__ = ["distance"]

_namespace.publish(globals())
