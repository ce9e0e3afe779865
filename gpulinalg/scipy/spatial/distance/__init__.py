"""``scipy.spatial.distance`` on the device: the distances between all pairs of points."""

from .... import _pickles
from ._matrices import cdist, pdist, squareform

__all__ = ["cdist", "pdist", "squareform"]

_pickles.claim_names(globals())
