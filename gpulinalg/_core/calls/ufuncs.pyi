# Written by scripts/generate.py.
from typing import Any

from ..array.array import Array
from .ufunc import Ufunc

class _TwoResults(Ufunc):
    def __call__(self, /, *args: Any, **kwargs: Any) -> tuple[Array, Array]: ...  # type: ignore[override]

abs: Ufunc
"""``numpy.abs`` on the device, element by element."""
absolute: Ufunc
"""``numpy.absolute`` on the device, element by element."""
acos: Ufunc
"""``numpy.acos`` on the device, element by element."""
acosh: Ufunc
"""``numpy.acosh`` on the device, element by element."""
add: Ufunc
"""``numpy.add`` on the device, element by element."""
arccos: Ufunc
"""``numpy.arccos`` on the device, element by element."""
arccosh: Ufunc
"""``numpy.arccosh`` on the device, element by element."""
arcsin: Ufunc
"""``numpy.arcsin`` on the device, element by element."""
arcsinh: Ufunc
"""``numpy.arcsinh`` on the device, element by element."""
arctan: Ufunc
"""``numpy.arctan`` on the device, element by element."""
arctan2: Ufunc
"""``numpy.arctan2`` on the device, element by element."""
arctanh: Ufunc
"""``numpy.arctanh`` on the device, element by element."""
asin: Ufunc
"""``numpy.asin`` on the device, element by element."""
asinh: Ufunc
"""``numpy.asinh`` on the device, element by element."""
atan: Ufunc
"""``numpy.atan`` on the device, element by element."""
atan2: Ufunc
"""``numpy.atan2`` on the device, element by element."""
atanh: Ufunc
"""``numpy.atanh`` on the device, element by element."""
bitwise_and: Ufunc
"""``numpy.bitwise_and`` on the device, element by element."""
bitwise_count: Ufunc
"""``numpy.bitwise_count`` on the device, element by element."""
bitwise_invert: Ufunc
"""``numpy.bitwise_invert`` on the device, element by element."""
bitwise_left_shift: Ufunc
"""``numpy.bitwise_left_shift`` on the device, element by element."""
bitwise_not: Ufunc
"""``numpy.bitwise_not`` on the device, element by element."""
bitwise_or: Ufunc
"""``numpy.bitwise_or`` on the device, element by element."""
bitwise_right_shift: Ufunc
"""``numpy.bitwise_right_shift`` on the device, element by element."""
bitwise_xor: Ufunc
"""``numpy.bitwise_xor`` on the device, element by element."""
cbrt: Ufunc
"""``numpy.cbrt`` on the device, element by element."""
ceil: Ufunc
"""``numpy.ceil`` on the device, element by element."""
conj: Ufunc
"""``numpy.conj`` on the device, element by element."""
conjugate: Ufunc
"""``numpy.conjugate`` on the device, element by element."""
copysign: Ufunc
"""``numpy.copysign`` on the device, element by element."""
cos: Ufunc
"""``numpy.cos`` on the device, element by element."""
cosh: Ufunc
"""``numpy.cosh`` on the device, element by element."""
deg2rad: Ufunc
"""``numpy.deg2rad`` on the device, element by element."""
degrees: Ufunc
"""``numpy.degrees`` on the device, element by element."""
divide: Ufunc
"""``numpy.divide`` on the device, element by element."""
divmod: _TwoResults
"""``numpy.divmod`` on the device, element by element."""
equal: Ufunc
"""``numpy.equal`` on the device, element by element."""
exp: Ufunc
"""``numpy.exp`` on the device, element by element."""
exp2: Ufunc
"""``numpy.exp2`` on the device, element by element."""
expm1: Ufunc
"""``numpy.expm1`` on the device, element by element."""
fabs: Ufunc
"""``numpy.fabs`` on the device, element by element."""
float_power: Ufunc
"""``numpy.float_power`` on the device, element by element."""
floor: Ufunc
"""``numpy.floor`` on the device, element by element."""
floor_divide: Ufunc
"""``numpy.floor_divide`` on the device, element by element."""
fmax: Ufunc
"""``numpy.fmax`` on the device, element by element."""
fmin: Ufunc
"""``numpy.fmin`` on the device, element by element."""
fmod: Ufunc
"""``numpy.fmod`` on the device, element by element."""
frexp: _TwoResults
"""``numpy.frexp`` on the device, element by element."""
gcd: Ufunc
"""``numpy.gcd`` on the device, element by element."""
greater: Ufunc
"""``numpy.greater`` on the device, element by element."""
greater_equal: Ufunc
"""``numpy.greater_equal`` on the device, element by element."""
heaviside: Ufunc
"""``numpy.heaviside`` on the device, element by element."""
hypot: Ufunc
"""``numpy.hypot`` on the device, element by element."""
invert: Ufunc
"""``numpy.invert`` on the device, element by element."""
isfinite: Ufunc
"""``numpy.isfinite`` on the device, element by element."""
isinf: Ufunc
"""``numpy.isinf`` on the device, element by element."""
isnan: Ufunc
"""``numpy.isnan`` on the device, element by element."""
lcm: Ufunc
"""``numpy.lcm`` on the device, element by element."""
ldexp: Ufunc
"""``numpy.ldexp`` on the device, element by element."""
left_shift: Ufunc
"""``numpy.left_shift`` on the device, element by element."""
less: Ufunc
"""``numpy.less`` on the device, element by element."""
less_equal: Ufunc
"""``numpy.less_equal`` on the device, element by element."""
log: Ufunc
"""``numpy.log`` on the device, element by element."""
log10: Ufunc
"""``numpy.log10`` on the device, element by element."""
log1p: Ufunc
"""``numpy.log1p`` on the device, element by element."""
log2: Ufunc
"""``numpy.log2`` on the device, element by element."""
logaddexp: Ufunc
"""``numpy.logaddexp`` on the device, element by element."""
logaddexp2: Ufunc
"""``numpy.logaddexp2`` on the device, element by element."""
logical_and: Ufunc
"""``numpy.logical_and`` on the device, element by element."""
logical_not: Ufunc
"""``numpy.logical_not`` on the device, element by element."""
logical_or: Ufunc
"""``numpy.logical_or`` on the device, element by element."""
logical_xor: Ufunc
"""``numpy.logical_xor`` on the device, element by element."""
maximum: Ufunc
"""``numpy.maximum`` on the device, element by element."""
minimum: Ufunc
"""``numpy.minimum`` on the device, element by element."""
mod: Ufunc
"""``numpy.mod`` on the device, element by element."""
modf: _TwoResults
"""``numpy.modf`` on the device, element by element."""
multiply: Ufunc
"""``numpy.multiply`` on the device, element by element."""
negative: Ufunc
"""``numpy.negative`` on the device, element by element."""
nextafter: Ufunc
"""``numpy.nextafter`` on the device, element by element."""
not_equal: Ufunc
"""``numpy.not_equal`` on the device, element by element."""
positive: Ufunc
"""``numpy.positive`` on the device, element by element."""
pow: Ufunc
"""``numpy.pow`` on the device, element by element."""
power: Ufunc
"""``numpy.power`` on the device, element by element."""
rad2deg: Ufunc
"""``numpy.rad2deg`` on the device, element by element."""
radians: Ufunc
"""``numpy.radians`` on the device, element by element."""
reciprocal: Ufunc
"""``numpy.reciprocal`` on the device, element by element."""
remainder: Ufunc
"""``numpy.remainder`` on the device, element by element."""
right_shift: Ufunc
"""``numpy.right_shift`` on the device, element by element."""
rint: Ufunc
"""``numpy.rint`` on the device, element by element."""
sign: Ufunc
"""``numpy.sign`` on the device, element by element."""
signbit: Ufunc
"""``numpy.signbit`` on the device, element by element."""
sin: Ufunc
"""``numpy.sin`` on the device, element by element."""
sinh: Ufunc
"""``numpy.sinh`` on the device, element by element."""
spacing: Ufunc
"""``numpy.spacing`` on the device, element by element."""
sqrt: Ufunc
"""``numpy.sqrt`` on the device, element by element."""
square: Ufunc
"""``numpy.square`` on the device, element by element."""
subtract: Ufunc
"""``numpy.subtract`` on the device, element by element."""
tan: Ufunc
"""``numpy.tan`` on the device, element by element."""
tanh: Ufunc
"""``numpy.tanh`` on the device, element by element."""
true_divide: Ufunc
"""``numpy.true_divide`` on the device, element by element."""
trunc: Ufunc
"""``numpy.trunc`` on the device, element by element."""
