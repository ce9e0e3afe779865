// The logarithm of the normal distribution function, and its inverse. CUDA has the rest.

namespace special {

constexpr f64 kRootHalf = 0.70710678118654752440;

// log(ndtr(x)) + x^2 / 2, which varies slowly in the left tail.
template <class T>
__device__ inline T log_scaled_ndtr(T x) {
  return log(erfcx(-x * T(kRootHalf)) / 2);
}

template <class T>
__device__ inline T log_ndtr(T x) {
  const T tail = normcdf(-fabs(x));
  if (x >= 0) return -fma(tail * tail, log_rest(tail), tail);
  return x < -5 ? log_scaled_ndtr(x) - x / 2 * x : log(tail);
}

template <class T>
__device__ inline T ndtri_exp(T y) {
  if (!(y < -kLargeExponent<T>)) {
    const bool is_right = y > -T(kLogOfTwo);
    const T x = normcdfinv(is_right ? -expm1(y) : exp(y));
    return is_right ? -x : x;
  }
  // exp(y) would underflow. Each round divides the error by x^2.
  T x = -2 * sqrt(-y / 2);
#pragma unroll 1
  for (int round = 0; round < 5 && isfinite(x); ++round) {
    x = -2 * sqrt((log_scaled_ndtr(x) - y) / 2);
  }
  return x;
}

}  // namespace special
