// Functions of exp and log: the logistic ones, entropies, losses and power transforms.

namespace special {

// The least number that is not subnormal, and an argument for which exp is still finite.
template <class T>
constexpr T kTiny = same<T, f32> ? 1.17549435e-38 : 2.2250738585072014e-308;
template <class T>
constexpr T kLargeExponent = same<T, f32> ? 80 : 700;

// log(x / y) + small. The quotient is never formed, so it neither rounds nor leaves the range.
template <class T>
__device__ inline T log_quotient(T x, T y, T small = 0) {
  int twos = 0;
  if (!(x >= kTiny<T> && y >= kTiny<T> && isfinite(x + y))) {
    if (!(x > 0 && y > 0 && isfinite(x - y))) return log(x / y);
    twos = exponent(x) - exponent(y);
    x = mantissa(x), y = mantissa(y);
  }
  // A float's bits are roughly its logarithm. They give the power of 2 that brings x within a
  // factor of 1.51 of y, and both are moved near to 1.
  using Bits = Unsigned<sizeof(T)>;
  constexpr Bits binade = Bits(1) << (same<T, f32> ? 23 : 52);
  const Bits fraction = bit_cast<Bits>(y) % binade, one = bit_cast<Bits>(T(1));
  const Bits shifted = bit_cast<Bits>(x) - fraction + binade / 2;
  twos += int(shifted / binade) - int(bit_cast<Bits>(y) / binade);
  x = bit_cast<T>(one + fraction + shifted % binade - binade / 2), y = bit_cast<T>(one + fraction);
  // Now log(x / y) = 2 atanh(r), and `lost` is what rounding took from r.
  const T excess = x - y, inverse = 1 / (x + y), r = excess * inverse, square = r * r;
  const T lost = fma(-r, excess, fma(-2 * r, y, excess)) * inverse;
  const T count = twos, rest = fma(r * square, atanh_rest(square), lost);
  constexpr T low_part = kLogOfTwo - T(kLogOfTwo) + 2.3190468138462996e-17;
  return fma(count, T(kLogOfTwo), fma(T(2), r, fma(T(2), rest, fma(count, low_part, small))));
}

// x log(x / y) + y - x, for positive x and y. The caller knows y - x best.
template <class T>
__device__ inline T deviance(T x, T y, T excess) {
  if (!(2 * excess > -x && excess < x)) return fma(x, log_quotient(x, y), excess);
  // With log(y / x) = 2 atanh(r), the terms that would cancel are excess - 2 r x = r excess.
  const T half = excess / 2, r = half / (x + half), square = r * r;
  return r * fma(-2 * square * atanh_rest(square), x, excess);
}

// exp(x) * factor, which may be finite where exp(x) is not.
template <class T>
__device__ inline T exp_times(T x, T factor) {
  const bool is_large = x > kLargeExponent<T>;
  const T power = exp(is_large ? x / 2 : x);
  return is_large ? power * factor * power : power * factor;
}

template <class T>
__device__ inline T exprel(T x) {
  if (x > kLargeExponent<T>) return isinf(x) ? x : exp_times(x, 1 / x);
  return x == 0 ? 1 : expm1(x) / x;
}

template <class T>
__device__ inline T cosm1(T x) {
  const T half = sin(x / 2);
  return 0 - 2 * half * half;
}

template <class T>
__device__ inline T logit(T p) {
  // Where the rounding of q matters, p is near 1/2, and 1 + 2 p is near 1 / q.
  const T q = 1 - p;
  return log_quotient(p, q, (p - (1 - q)) * fma(T(2), p, T(1)));
}

template <class T>
__device__ inline T log_expit(T x) {
  return -(fmax(-x, T(0)) + log1p(exp(-fabs(x))));
}

template <class T>
__device__ inline T entr(T x) {
  return x < 0 ? -infinity<T>() : x == 0 ? 0 : -x * log(x);
}

template <class T>
__device__ inline T rel_entr(T x, T y) {
  if (is_nan(x) || is_nan(y)) return x + y;
  if (x <= 0 || y <= 0) return x == 0 && y >= 0 ? 0 : infinity<T>();
  return x * log_quotient(x, y);
}

template <class T>
__device__ inline T kl_div(T x, T y) {
  if (is_nan(x) || is_nan(y)) return x + y;
  if (x <= 0 || y <= 0) return x == 0 && y >= 0 ? y : infinity<T>();
  return deviance(x, y, y - x);
}

template <class T>
__device__ inline T huber(T delta, T r) {
  if (delta < 0) return infinity<T>();
  return fabs(r) <= delta ? r / 2 * r : delta * (fabs(r) - delta / 2);
}

template <class T>
__device__ inline T pseudo_huber(T delta, T r) {
  if (delta < 0) return infinity<T>();
  if (delta == 0 || r == 0) return 0;
  if (isinf(r) || isinf(delta)) return fabs(r) / delta * delta;
  // Only the lesser is divided by the greater, so nothing overflows before the result does.
  const T size = fabs(r), less = smaller(size, delta), q = less / larger(size, delta);
  return size / ((size < delta ? 1 : q) + sqrt(fma(q, q, T(1)))) * less;
}

// These two are in double, since exp magnifies the error of a logarithm.
__device__ inline f64 boxcox_of_log(f64 log_x, f64 lambda) {
  const f64 power = lambda * log_x;
  if (lambda == 0 || fabs(power) < kTiny<f64>) return log_x;
  return power > kLargeExponent<f64> ? exp_times(power, 1 / lambda) : expm1(power) / lambda;
}

__device__ inline f64 log_of_inv_boxcox(f64 y, f64 lambda) {
  const f64 product = lambda * y;
  if (lambda == 0 || fabs(product) < kTiny<f64>) return y;
  return (product == infinity<f64>() ? log(fabs(y)) + log(fabs(lambda)) : log1p(product)) / lambda;
}

}  // namespace special
