"""Random numbers made on the device.

The stream is Philox4x32-10 and is not NumPy's: a seed gives other numbers than it does there. It
gives the same uniform and integer draws on every backend, and the rest agree to rounding.
"""

import typing as _typing

import numpy as _numpy

from .. import _namespace
from ._generators import Generator as Generator
from ._generators import RandomState as RandomState
from ._generators import default_rng as default_rng

_shared = RandomState()
beta = _shared.beta
binomial = _shared.binomial
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
f = _shared.f
gamma = _shared.gamma
geometric = _shared.geometric
get_state = _shared.get_state
gumbel = _shared.gumbel
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
multivariate_normal = _shared.multivariate_normal
normal = _shared.normal
pareto = _shared.pareto
permutation = _shared.permutation
poisson = _shared.poisson
power = _shared.power
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_sample = _shared.random_sample
rayleigh = _shared.rayleigh
seed = _shared.seed
set_state = _shared.set_state
shuffle = _shared.shuffle
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
triangular = _shared.triangular
uniform = _shared.uniform
weibull = _shared.weibull
ranf = sample = random_sample

_namespace.publish(globals())

# The rest run on the host, from the same state, so that `seed` governs them too.
globals().update(
    (name, getattr(_shared, name))
    for name in _numpy.random.__all__
    if name not in globals() and hasattr(_numpy.random.RandomState, name)
)

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
