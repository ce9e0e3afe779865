// Functions of exp and log: the logistic ones, entropies, losses and power transforms.

namespace special {

// The least number that is not subnormal, and an argument for which exp is still finite.
template <class T>
constexpr T kTiny = same<T, f32> ? 1.17549435e-38 : 2.2250738585072014e-308;
template <class T>
constexpr T kLargeExponent = same<T, f32> ? 80 : 700;

// log(1 + x) - x, for x from -1/2 to 1. It uses log(1 + x) = 2 atanh(r) and x - 2 r = r x.
template <class T>
__device__ inline T log1p_minus_x(T x) {
  const T r = x / (2 + x), square = r * r;
  return r * fma(2 * square, atanh_rest(square), -x);
}

// log(x / y) of positive numbers, whose quotient may be out of range.
template <class T>
__device__ inline T log_quotient(T x, T y) {
  const T quotient = x / y;
  return quotient > kTiny<T> && isfinite(quotient) ? log(quotient) : log(x) - log(y);
}

// x log(x / y) + y - x, for positive x and y. The caller knows y - x best.
template <class T>
__device__ inline T deviance(T x, T y, T excess) {
  const T share = excess / x;
  return share > T(-0.5) && share < 1 ? 0 - x * log1p_minus_x(share)
                                      : fma(x, log_quotient(x, y), excess);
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
  const T less = p > T(0.5) ? 1 - p : p;
  const T size = less < kTiny<T> ? -log(less) : log1p((1 - 2 * less) / less);
  return p < T(0.5) ? -size : size;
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
  return x * (x < 2 * y && y < 2 * x ? log1p((x - y) / y) : log_quotient(x, y));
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
