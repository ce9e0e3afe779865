// The incomplete gamma and beta functions and their inverses, always in double.
//
// Each region has a method for the lesser tail, and the other tail is 1 less that. Every loop ends
// after a bounded number of rounds, whatever its arguments.

namespace special {

// Where a series stops, for a result of this type.
template <class T>
constexpr f64 kTolerance = same<T, f32> ? 1e-9 : 5e-17;
constexpr int kMostTerms = 10000, kMostSteps = 100;
// The region of temme_sum.
constexpr f64 kTemmeFrom = 30, kTemmeWidth = 0.5;
// From here on in both a and b, a saddle point is as exact near the mean as x itself is.
constexpr f64 kSaddleFrom = 1e8;
// From here on, the first guess at a quantile is exact.
constexpr f64 kNormalFrom = 1e20;

// One tail of a distribution, as exp(log_scale) * factor, which does not underflow.
struct Tail {
  bool is_upper;
  f64 log_scale, factor;
  // The logarithm of the density of log(x) for gamma, and of logit(x) for beta.
  f64 log_density;

  __device__ f64 value(bool upper) const {
    const f64 own = smaller(exp(log_scale) * factor, 1.0);
    return upper == is_upper ? own : 1 - own;
  }

  __device__ f64 log_value(bool upper) const {
    return upper == is_upper ? log_scale + log(factor) : log1p(-value(is_upper));
  }
};

struct Term {
  f64 above, below;
};

// 1 / (first + above_1 / (below_1 + above_2 / (below_2 + ...))), as a series by Steed's method.
template <class Terms>
__device__ inline f64 continued_fraction(f64 first, f64 tolerance, Terms terms) {
  f64 ratio = 1 / first, change = ratio, sum = ratio;
#pragma unroll 1
  for (int n = 1; n < kMostTerms && fabs(change) > tolerance * sum; ++n) {
    const Term term = terms(f64(n));
    const f64 part = term.above * ratio;
    ratio = 1 / (term.below + part);
    change *= -part * ratio;
    sum += change;
  }
  return sum;
}

// The tail for a < 1 and small x, where the lower one may be close to 1. That is
// exp(log_lead) (1 + a sum(t_n / (a + n))), in which t_n / t_(n - 1) = x (slope - offset / n).
__device__ inline Tail small_a_tail(f64 a, f64 x, f64 slope, f64 offset, f64 log_lead,
                                    f64 log_density, f64 tolerance) {
  f64 power = 1, term = 1, sum = 0;
#pragma unroll 1
  for (int n = 1; n < kMostTerms && fabs(term) > tolerance * fabs(sum); ++n) {
    power *= x * (slope * n - offset) / n;
    sum += term = power / (a + n);
  }
  if (log_lead < -kLogOfTwo) return {false, log_lead, fma(a, sum, 1.0), log_density};
  return {true, 0, -expm1(log_lead) - exp(log_lead) * a * sum, log_density};
}

// For positive, finite a and x.
__device__ __noinline__ inline Tail gamma_tail(f64 a, f64 x, f64 tolerance) {
  f64 log_density;
  if (a < 1 && x < 1.5) {
    const f64 log_lead = a * log(x) - log_rising(1, a);
    return small_a_tail(a, x, 0, 1, log_lead, log_lead - x + log(a), tolerance);
  } else if (a < kStirlingFrom) {
    log_density = fma(a, log(x), -x) - lgamma(a);
  } else {
    const f64 distance = deviance(a, x, x - a), eta = sqrt(2 * (distance / a));
    log_density = log(a) / 2 - kHalfLogTwoPi - stirling(a) - distance;
    if (a >= kTemmeFrom && eta <= kTemmeWidth) {
      const f64 side = x > a ? 1 : -1, rest = temme_sum(a, side * eta) / sqrt(a) / sqrt(2 * kPi);
      return {x > a, -distance, erfcx(sqrt(distance)) / 2 + side * rest, log_density};
    }
  }
  if (x > a + 0.5) {
    // Dividing each level by x keeps the terms in range.
    const f64 u = 1 / x;
    const auto terms = [=](f64 n) { return Term{(a - n) * u * n * u, (x - a + 2 * n + 1) * u}; };
    return {true, log_density, continued_fraction((x - a + 1) * u, tolerance, terms) * u,
            log_density};
  }
  // The sum of x^n / (a (a + 1) ... (a + n)) is kept as a fraction, to divide once. An exact
  // scaling of each factor keeps its parts in range.
  const f64 unit = ldexp(1.0, -exponent(a + 1)), step = x * unit;
  f64 factor = a * unit, power = 1, above = 1, below = 1;
#pragma unroll 1
  for (int n = 1; n < kMostTerms && power > tolerance * above; ++n) {
    factor += unit, power *= step;
    above = fma(above, factor, power), below *= factor;
  }
  return {false, log_density, above / below / a, log_density};
}

// A point between 0 and 1, and its distance from 1. The lesser of the two is exact.
struct Point {
  f64 x, y;

  __device__ f64 log_x() const { return x < y ? log(x) : log1p(-y); }
  __device__ f64 log_y() const { return y < x ? log(y) : log1p(-x); }
};

// a y - b x, which is (a + b) times the distance below the mean.
__device__ inline f64 below_mean(f64 a, f64 b, Point at) {
  const f64 sum = a + b, lost = lost_in_sum(a, b);
  return at.x < at.y ? fma(-sum, at.x, a) - lost * at.x : fma(sum, at.y, -b) + lost * at.y;
}

// For x below (a + 1) / (a + b + 2), where the continued fraction converges.
__device__ inline Tail left_beta_tail(f64 a, f64 b, Point at, f64 gap, f64 tolerance) {
  const f64 x = at.x, y = at.y, sum = a + b;
  f64 log_density;
  if (a < 1) {
    // The first step of log_rising is taken here, where a / b may be very large.
    const f64 log_ratio = log_rising(b + 1, a) - (a < b ? log1p(a / b) : log_quotient(sum, b));
    const f64 log_lead = a * at.log_x() + log_ratio - log_rising(1, a);
    return small_a_tail(a, x, 1, b, log_lead, log_lead + b * at.log_y() + log(a), tolerance);
  } else if (fmin(a, b) < kStirlingFrom) {
    log_density = a * at.log_x() + b * at.log_y() - log_beta(a, b);
  } else {
    const f64 distance = deviance(a, sum * x, -gap) + deviance(b, sum * y, gap);
    const f64 p = a / sum, q = b / sum;
    log_density =
        log(a * q) / 2 - kHalfLogTwoPi - (stirling(a) + stirling(b) - stirling(sum)) - distance;
    if (fmin(a, b) >= kSaddleFrom && distance < 0.5) {
      // Lugannani and Rice's formula, with its difference of reciprocals as a series.
      const f64 w = -copysign(sqrt(2 * distance), gap), skew = (q - p) / sqrt(a * q);
      const f64 rest = skew / 3 + w * (skew * skew / 6 - (q * q / a + p * p / b) / 4);
      return {false, 0, normcdf(w) + exp(-distance - kHalfLogTwoPi) * rest, log_density};
    }
  }
  // The even part of the usual fraction, in DiDonato and Morris's form, which does not cancel for
  // large a or b. Each level is divided by the first, to keep the terms in range.
  const f64 first = a / (a + 1) * (gap + 1), u = 1 / first;
  const auto terms = [=](f64 n) {
    const f64 v = 1 / (a + 2 * n - 1), part = (b - n) * x * v * n;
    const f64 rest = (a + n) / (a + 2 * n + 1) * (gap + 1 + n * (1 + y));
    return Term{(a + n - 1) * part * u * ((sum + n - 1) * x * v * u), (n + part + rest) * u};
  };
  return {false, log_density, continued_fraction(1, tolerance, terms) * u, log_density};
}

// For positive, finite a and b, and x strictly between 0 and 1.
__device__ __noinline__ inline Tail beta_tail(f64 a, f64 b, f64 x, f64 tolerance) {
  if (isinf(a + b)) a /= 2, b /= 2;  // it is a step at the mean either way
  const Point at = {x, 1 - x};
  const f64 gap = below_mean(a, b, at);
  const bool is_left = gap > x - at.y;
  Tail tail = left_beta_tail(is_left ? a : b, is_left ? b : a, is_left ? at : Point{at.y, x},
                             is_left ? gap : -gap, tolerance);
  tail.is_upper = tail.is_upper == is_left;
  return tail;
}

template <bool Upper, class T>
__device__ inline T gammainc(T a, T x) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || isinf(a)))) return quiet_nan<T>();
  if (a == 0 || isinf(x)) return !Upper;
  if (x == 0 || isinf(a)) return Upper;
  return gamma_tail(a, x, kTolerance<T>).value(Upper);
}

template <bool Upper, class T>
__device__ inline T betainc(T a, T b, T x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1)) return quiet_nan<T>();
  if (a == b && (a == 0 || isinf(a))) return quiet_nan<T>();
  // In these limits all the mass is at one end.
  if (a == 0 || isinf(b)) return (x > 0) != Upper;
  if (b == 0 || isinf(a) || x == 0 || x == 1) return (x == 1) != Upper;
  return beta_tail(a, b, x, kTolerance<T>).value(Upper);
}

// Finds where a tail is p, by Newton's method on its logarithm, in log(x) or if Logit in logit(x).
// The density is log-concave in that variable, so only the first step can overshoot.
template <bool Logit, class Tails>
__device__ inline f64 find_quantile(Tails tails, bool upper, f64 p, f64 x, f64 most) {
  const f64 wanted = log(p);
#pragma unroll 1
  for (int round = 0; round < kMostSteps; ++round) {
    const f64 from = fmin(fmax(x, kTiny<f64>), most);
    const Tail tail = tails(from);
    const f64 found = tail.log_value(upper), miss = found - wanted;
    const f64 size = fmin(fabs(miss) * exp(found - tail.log_density), kLargeExponent<f64>);
    const f64 growth = miss == 0 ? 1 : exp((miss > 0) == upper ? size : -size);
    x = Logit ? from * growth / fma(from, growth - 1, 1.0) : from * growth;
    if ((fabs(miss) < 1e-8 && size < 1e-8) || size < 4e-16 || fmax(x, from) <= kTiny<f64>) break;
    if (fmin(x, from) >= most) return most;
  }
  return x;
}

// A gamma variable exceeds this with a chance below p.
__device__ inline f64 gamma_bound(f64 a, f64 p) { return a + sqrt(a) * sqrt(-2 * log(p)) - log(p); }

// For positive, finite a, and p up to 1/2.
__device__ __noinline__ inline f64 gamma_quantile(f64 a, f64 p, bool upper, f64 tolerance) {
  // The series' first term gives a lower bound, which is exact if it is tiny.
  const f64 log_factorial = a < 1 ? log_rising(1, a) : lgamma(a + 1);
  const f64 least = exp(((upper ? log1p(-p) : log(p)) + log_factorial) / a);
  if (least < 1e-17) return least;
  // Wilson and Hilferty: the cube root is nearly normal.
  const f64 c = 1 / (3 * sqrt(a)), root = 1 + c * ((upper ? -1 : 1) * normcdfinv(p) - c);
  const f64 guess = a * root * root * root;
  if (a >= kNormalFrom) return guess;
  const auto tails = [=](f64 x) { return gamma_tail(a, x, tolerance); };
  return find_quantile<false>(tails, upper, p, fmax(guess, least), gamma_bound(a, p));
}

template <bool Upper, class T>
__device__ inline T gammaincinv(T a, T p) {
  if (!(a >= 0 && p >= 0 && p <= 1)) return quiet_nan<T>();
  if (p == 0 || p == 1) return (p == 1) == Upper ? 0 : infinity<T>();
  if (a == 0 || isinf(a)) return quiet_nan<T>();
  const bool is_other = p > T(0.5);
  return gamma_quantile(a, is_other ? 1 - p : p, Upper != is_other, kTolerance<T>);
}

// For positive, finite a and b, and p up to 1/2.
__device__ __noinline__ inline f64 beta_quantile(f64 a, f64 b, f64 p, bool upper, f64 tolerance) {
  // Numbers near 1 are too far apart to iterate on, so a quantile past 1/2 is found from that end.
  const f64 at_half = beta_tail(a, b, 0.5, tolerance).value(upper);
  if (a == b && p == 0.5) return p;
  const bool is_right = (at_half < p) != upper;
  if (is_right) {
    const f64 other = a;
    a = b, b = other, upper = !upper;
  }
  f64 x;
  if (fmin(a, b) > 1) {  // the logit is nearly normal
    const f64 odds = a / b * exp((upper ? -1 : 1) * normcdfinv(p) * sqrt(1 / a + 1 / b));
    x = odds / (1 + odds);
  } else {  // the series' first term
    x = exp(((upper ? log1p(-p) : log(p)) + log(a) + log_beta(a, b)) / a);
  }
  if (fmin(a, b) < kNormalFrom) {
    const auto tails = [=](f64 x) { return beta_tail(a, b, x, tolerance); };
    const f64 most = b > 1 ? fmin(gamma_bound(a, p) / (b - 1), 0.5) : 0.5;
    x = find_quantile<true>(tails, upper, p, x, most);
  }
  return is_right ? 1 - x : x;
}

template <bool Upper, class T>
__device__ inline T betaincinv(T a, T b, T p) {
  if (!(a > 0 && b > 0 && p >= 0 && p <= 1)) return quiet_nan<T>();
  if (p == 0 || p == 1) return (p == 1) != Upper;
  if (isinf(a) || isinf(b)) return quiet_nan<T>();
  const bool is_other = p > T(0.5);
  return beta_quantile(a, b, is_other ? 1 - p : p, Upper != is_other, kTolerance<T>);
}

}  // namespace special
