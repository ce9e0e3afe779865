// The error and gamma functions of complex128. On the real axis, each is its real twin.
#include "complex_math.cuh"

namespace special {
using complex_detail::over_i;
using complex_detail::scaled;
using complex_detail::times_i;

constexpr f64 kRootPi = 1.77245385090551602730;

__device__ inline c128 plus_real(c128 z, f64 x) { return {z.re + x, z.im}; }
__device__ inline c128 inverse(c128 z) { return c128{1, 0} / z; }
__device__ inline c128 not_a_number() { return {quiet_nan<f64>(), quiet_nan<f64>()}; }

__device__ inline c128 minus_square(c128 z) {
  return {(z.im - z.re) * (z.im + z.re), z.re == 0 || z.im == 0 ? 0 : -2 * z.re * z.im};
}

// exp(-z^2) * factor.
__device__ inline c128 times_gaussian(c128 z, c128 factor) {
  const c128 power = minus_square(z);
  if (power.re < -2 * kLargeExponent<f64>) return {0, 0};
  return complex_detail::times_exp(complex_detail::cis(power.im) * factor, 1, power.re);
}

// Faddeeva's w(z) above the real axis: the trapezoidal rule on (i / pi) exp(-t^2) / (z - t), and
// the residue that the rule misses, after Matta and Reichel. Its error is exp(-(pi / step)^2).
__device__ __noinline__ inline c128 upper_faddeeva(c128 z) {
  constexpr f64 step = 0.5;
  if (complex_detail::has_inf(z) && !is_nan(z)) return {0, 0};
  if (complex_detail::largest_part(z) > 1e9) return times_i(scaled(inverse(z), 1 / kRootPi));
  // Of two grids, take the one whose nodes are farther from z.
  const f64 offset = z.re / step - rint(z.re / step);
  const bool is_shifted = fabs(offset) < 0.25;
  c128 sum = {0, 0};
#pragma unroll 1
  for (int n = 13; n >= 0; --n) {
    const f64 t = step * (n + 0.5 * is_shifted);
    sum = sum + c128{exp(-t * t) * (t == 0 ? 1 : 2), 0} / (plus_real(z, -t) * plus_real(z, t));
  }
  const c128 rule = times_i(scaled(z * sum, step / kPi));
  if (z.im >= kPi / step) return rule;
  const c128 wave = complex_exp(scaled({z.im / step, -offset}, 2 * kPi));
  return rule + times_gaussian(z, c128{2, 0} / plus_real(is_shifted ? wave : -wave, 1));
}

__device__ __noinline__ inline c128 complex_wofz(c128 z) {
  if (z.re == 0) return {erfcx(z.im), z.re};
  if (z.im == 0) return {exp(-z.re * z.re), upper_faddeeva(z).im};
  return z.im > 0 ? upper_faddeeva(z) : times_gaussian(z, {2, 0}) - upper_faddeeva(-z);
}

__device__ inline c128 complex_erfcx(c128 z) { return complex_wofz(times_i(z)); }

__device__ inline f64 dawsn(f64 x) { return copysign(upper_faddeeva({x, 0}).im * kRootPi / 2, x); }

__device__ inline f64 erfi(f64 x) {
  if (fabs(x) > 30) return x * infinity<f64>();
  const f64 square = x * x;
  return exp_times(square, dawsn(x) * (2 / kRootPi) * (1 + fma(x, x, -square)));
}

__device__ __noinline__ inline c128 complex_erfc(c128 z) {
  if (z.im == 0) return {erfc(z.re), -z.im};
  if (z.re == 0) return {1, -erfi(z.im)};
  const c128 right = times_gaussian(z, upper_faddeeva(times_i(z.re < 0 ? -z : z)));
  return z.re < 0 ? plus_real(-right, 2) : right;
}

__device__ __noinline__ inline c128 complex_erf(c128 z) {
  if (z.im == 0) return {erf(z.re), z.im};
  if (z.re == 0) return {z.re, erfi(z.im)};
  if (z.re * z.re + z.im * z.im < 1) {  // 1 - erfc would cancel
    const c128 power = minus_square(z);
    c128 sum = {0, 0};
#pragma unroll 1
    for (int n = 18; n >= 0; --n) {
      sum = plus_real(scaled(sum * power, 1.0 / (n + 1)), 1.0 / (2 * n + 1));
    }
    return scaled(z * sum, 2 / kRootPi);
  }
  return z.re < 0 ? plus_real(complex_erfc(-z), -1) : plus_real(-complex_erfc(z), 1);
}

__device__ inline c128 complex_erfi(c128 z) { return over_i(complex_erf(times_i(z))); }

__device__ __noinline__ inline c128 complex_dawsn(c128 z) {
  if (z.im == 0) return {dawsn(z.re), z.im};
  if (z.re == 0) return {z.re, erf(z.im) * exp_times(z.im * z.im, kRootPi / 2)};
  if (z.re * z.re + z.im * z.im < 1) return times_gaussian(z, scaled(complex_erfi(z), kRootPi / 2));
  const c128 upper = z.im < 0 ? -z : z;
  const c128 difference = upper_faddeeva(upper) - times_gaussian(z, {1, 0});
  return over_i(scaled(difference, copysign(kRootPi / 2, z.im)));
}

__device__ inline c128 complex_ndtr(c128 z) {
  return z.im == 0 ? c128{normcdf(z.re), z.im} : scaled(complex_erfc(scaled(z, -kRootHalf)), 0.5);
}

__device__ __noinline__ inline c128 complex_log_ndtr(c128 z) {
  if (z.im == 0) return {log_ndtr(z.re), z.im};
  if (z.re > fabs(z.im)) return complex_log1p(-complex_ndtr(-z));
  const c128 power = scaled(minus_square(z), 0.5);
  const c128 rest = complex_erfcx(scaled(z, -kRootHalf)) * complex_detail::cis(power.im);
  return plus_real(complex_log(scaled(rest, 0.5)), power.re);
}

// The sum of Stirling's coefficients times t^n. For digamma, each has a factor 2n + 1.
template <bool Derivative>
__device__ inline c128 stirling_sum(c128 t) {
  c128 sum = {0, 0};
#pragma unroll
  for (int n = kStirlingTerms - 1; n >= 0; --n) {
    sum = plus_real(sum * t, stirling_term(n) * (Derivative ? 2 * n + 1 : 1));
  }
  return sum;
}

__device__ inline bool is_near_origin(c128 z) {
  return z.re * z.re + z.im * z.im < kStirlingFrom * kStirlingFrom;
}

__device__ __noinline__ inline c128 complex_loggamma(c128 z) {
  if (!complex_detail::is_finite(z) || (z.im == 0 && is_pole(z.re))) return not_a_number();
  if (z.im == 0) return {lgamma(z.re), z.re > 0 ? z.im : floor(z.re) * copysign(kPi, z.im)};
  // Both this and the reflection put the work in the first quadrant.
  const bool is_left = z.re < 0;
  c128 w = {is_left ? 1 - z.re : z.re, fabs(z.im)}, product = {1, 0};
  int turns = 0;
#pragma unroll 1
  for (; is_near_origin(w); w.re += 1) {
    const c128 next = product * w;
    turns += product.im >= 0 && next.im < 0;
    product = next;
  }
  const c128 u = inverse(w);
  c128 value = plus_real(w, -0.5) * plus_real(complex_log(w), -1) - complex_log(product) +
               u * stirling_sum<false>(u * u) + c128{kHalfLogTwoPi - 0.5, -2 * kPi * turns};
  if (is_left) {
    // sin(pi z) = (i / 2) exp(-i pi z) (1 - exp(2 pi i z)), whose logarithm has no cut up here.
    const c128 gap = -complex_expm1(scaled({-w.im, z.re - rint(z.re)}, 2 * kPi));
    value = c128{2 * kHalfLogTwoPi - kPi * w.im, kPi * (z.re - 0.5)} - complex_log(gap) -
            conjugate(value);
  }
  return z.im < 0 ? conjugate(value) : value;
}

__device__ inline c128 complex_gamma(c128 z) {
  if (z.im != 0 || !isfinite(z.re) || is_pole(z.re)) return complex_exp(complex_loggamma(z));
  return {tgamma(z.re), 0};
}

__device__ inline c128 complex_rgamma(c128 z) {
  return z.im == 0 ? c128{rgamma(z.re), 0} : complex_exp(-complex_loggamma(z));
}

__device__ __noinline__ inline c128 complex_psi(c128 z) {
  if (z.im == 0) return is_pole(z.re) ? not_a_number() : c128{digamma(z.re), 0};
  c128 sum = {0, 0};
  if (z.re < 0) {
    sum = c128{-kPi, 0} / complex_tan(scaled({z.re - rint(z.re), z.im}, kPi));
    z = plus_real(-z, 1);
  }
#pragma unroll 1
  for (; is_near_origin(z); z.re += 1) sum = sum - inverse(z);
  const c128 u = inverse(z);
  return sum + complex_log(z) - u * plus_real(u * stirling_sum<true>(u * u), 0.5);
}

// x times a logarithm of y, or 0 if x is.
__device__ inline c128 times_log(c128 x, c128 y, c128 logarithm) {
  return x.re == 0 && x.im == 0 && !is_nan(y) ? c128{0, 0} : x * logarithm;
}

}  // namespace special
