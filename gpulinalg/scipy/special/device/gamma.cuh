// The gamma function's relatives, and the beta function.

namespace special {

constexpr f64 kHalfLogTwoPi = 0.91893853320467274178;
// From here on, Stirling's series is exact in double.
constexpr f64 kStirlingFrom = 10;
constexpr int kStirlingTerms = 8;
// Below this, tgamma and its reciprocal are in range.
constexpr f64 kGammaInRange = 170;

template <class T>
__device__ inline bool is_pole(T x) {
  return x <= 0 && x == floor(x);
}

template <class T>
__device__ inline bool is_odd(T whole) {
  return whole / 2 != floor(whole / 2);
}

template <class T>
__device__ inline T gammasgn(T x) {
  if (x >= 0) return copysign(T(1), x);
  return is_nan(x) || is_pole(x) ? quiet_nan<T>() : is_odd(floor(x)) ? -1 : 1;
}

template <class T>
__device__ inline T rgamma(T x) {
  if (fabs(x) < kTiny<T>) return x;
  if (is_pole(x)) return 0;
  // One step down keeps the results that are subnormal.
  const bool is_large = x > (same<T, f32> ? 35 : 171);
  const T value = 1 / tgamma(is_large ? x - 1 : x);
  return is_large ? value / (x - 1) : value;
}

template <class T>
__device__ inline T digamma(T x) {
  if (is_pole(x)) return x == 0 ? -1 / x : quiet_nan<T>();
  T sum = 0;
  if (x < 0) {
    sum = -T(kPi) * cospi(x) / sinpi(x);
    x = 1 - x;
  }
  if (!(x < 6)) {
    const T u = 1 / x;
    return sum + (log(x) - u * fma(u, digamma_far(u * u), T(0.5)));
  }
  // The recurrence moves x to between 1 and 2. Its terms are added as a fraction, to divide once.
  T above = 0, below = 1;
  if (x < 1) {
    above = -1, below = x;
    x += 1;
  }
#pragma unroll 1
  while (x > 2) {
    x -= 1;
    above = fma(above, x, below), below *= x;
  }
  constexpr f64 root = 1.4616321449683622, rest = 9.549995429965697e-17;
  const T from_root = (x - T(root)) - T(root - T(root) + rest);
  return sum + fma(from_root * digamma_near(x), below, above * x) / (below * x);
}

// lgamma(x) - (x - 1/2) log(x) + x - log(2 pi) / 2 is f(1 / x), and this is f's term in 1 / x^(2n +
// 1).
__device__ inline f64 stirling_term(int n) {
  constexpr f64 terms[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                           1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};
  return terms[n];
}

// (f(u) - f(v)) / (u - v), found without cancellation.
__device__ inline f64 stirling_slope(f64 u, f64 v) {
  f64 sum = 0, slope = 0;
#pragma unroll
  for (int n = kStirlingTerms - 1; n >= 0; --n) {
    slope = fma(slope, v * v, sum);
    sum = fma(sum, u * u, stirling_term(n));
  }
  return fma(v * (u + v), slope, sum);
}

__device__ inline f64 stirling(f64 x) { return stirling_slope(1 / x, 0) / x; }

// lgamma(x + m) - lgamma(x) for positive x and x + m, with few errors however small m is.
__device__ __noinline__ inline f64 log_rising(f64 x, f64 m) {
  // The product of the recurrence's factors, less 1.
  f64 excess = 0;
#pragma unroll 1
  for (; fmin(x, x + m) < kStirlingFrom; x += 1) excess = fma(m / x, 1 + excess, excess);
  const f64 u = 1 / x, v = 1 / (x + m);
  const f64 growth = fabs(m * u) < kTiny<f64> ? m * (1 - u / 2) : (x - 0.5) * log1p(m * u);
  return growth + m * (log(x + m) - 1 - u * v * stirling_slope(u, v)) - log1p(excess);
}

// What rounding takes from a + b.
__device__ inline f64 lost_in_sum(f64 a, f64 b) {
  const f64 sum = a + b, part = sum - a;
  return (a - (sum - part)) + (b - part);
}

// log |beta(a, b)|, away from the poles of gamma.
__device__ __noinline__ inline f64 log_beta(f64 a, f64 b) {
  const f64 low = fmin(a, b), high = fmax(a, b);
  if (low >= kStirlingFrom) {
    const f64 q = low / high;
    return (low - 0.5) * log(q / (1 + q)) - high * log1p(q) - log(high) / 2 + kHalfLogTwoPi +
           (stirling(a) + stirling(b) - stirling(a + b));
  }
  if (fmin(high, a + b) >= kStirlingFrom) return lgamma(low) - log_rising(high, low);
  if (fmax(low, a + b) < -kStirlingFrom && high < -low / 2) {
    // Reflection turns two large logarithms that would cancel into one ratio.
    const f64 sine = sinpi(low), shifted = fma(sine, cospi(high), cospi(low) * sinpi(high));
    return lgamma(high) + log(fabs(shifted / sine)) + log_rising(1 - low, -high);
  }
  return lgamma(high) - lgamma(a + b) + lgamma(low);
}

// beta(a, b), or if Log, the logarithm of its size.
template <bool Log>
__device__ __noinline__ f64 beta(f64 a, f64 b) {
  if (is_nan(a) || is_nan(b)) return a + b;
  if (a > b) {
    const f64 other = a;
    a = b, b = other;
  }
  f64 sign = 1;
  if (is_pole(a) || is_pole(b)) {
    // It has a limit only if the pole above the line meets one below.
    if (b <= 0 || b != floor(b) || !is_pole(a + b) || isinf(a)) return infinity<f64>();
    sign = is_odd(b) ? -1 : 1;
    a = 1 - a - b;
  } else if (is_pole(a + b) && lost_in_sum(a, b) == 0) {
    return Log ? -infinity<f64>() : 0;
  }
  const f64 sum = a + b, least = fmin(fabs(a), fabs(b));
  if (fmax(fmax(fabs(a), fabs(b)), fabs(sum)) < kGammaInRange && least > 1e-100 && !is_pole(sum)) {
    const f64 below = tgamma(sum) * fma(digamma(sum), lost_in_sum(a, b), 1.0);
    const bool is_nearer = fabs(a) > fabs(b);  // to the sum, so that the quotient is in range
    const f64 value = tgamma(is_nearer ? a : b) / below * tgamma(is_nearer ? b : a);
    return Log ? log(fabs(value)) : sign * value;
  }
  const f64 size = isinf(b) ? -a * b : log_beta(a, b);
  if (Log) return size;
  // A sum that was only rounded to a pole lies to one side of it.
  const f64 near = is_pole(sum) ? fmod(sum, 2.0) + copysign(0.5, lost_in_sum(a, b)) - 2 : sum;
  return sign * gammasgn(a) * gammasgn(b) * gammasgn(near) * exp(size);
}

}  // namespace special
