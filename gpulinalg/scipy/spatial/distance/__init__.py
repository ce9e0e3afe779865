"""``scipy.spatial.distance`` on the device: the distances between all pairs of points."""

from ... import _namespace
from ._matrices import cdist, pdist, squareform

__all__ = ["cdist", "pdist", "squareform"]

_namespace.publish(globals())
