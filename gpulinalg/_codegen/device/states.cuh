// The partial results of reductions that need more than one number.
#pragma once
#include "ops.cuh"

namespace gl {

template <class T>
struct Candidate {
  T value;
  i64 position;
};

// A NaN beats any number, and the lower position breaks a tie, so the order of merging is free.
template <bool Largest, class T>
__device__ inline Candidate<T> prefer(Candidate<T> a, Candidate<T> b) {
  // Most elements of a long row lose outright, and then need no position.
  if (__builtin_expect(Largest ? less(b.value, a.value) : less(a.value, b.value), true)) return a;
  const bool a_nan = is_nan(a.value), b_nan = is_nan(b.value);
  const bool better = Largest ? less(a.value, b.value) : less(b.value, a.value);
  const bool tie = equal(a.value, b.value) | (a_nan & b_nan);
  return better | (b_nan & !a_nan) | (tie & (b.position < a.position)) ? b : a;
}

// Sums of deviations from `pivot`, the first value seen. As the pivot is one of the data, a large
// common offset costs no digits.
struct Moments {
  f64 pivot, sum, squares, count;
};

__device__ inline Moments observe(Moments m, f64 x) {
  const f64 pivot = m.count == 0 ? x : m.pivot, d = x - pivot;
  return {pivot, m.sum + d, fma(d, d, m.squares), m.count + 1};
}

__device__ inline f64 squared_deviations(Moments m) {
  if (isinf(m.squares) && isfinite(m.sum)) return m.squares;
  return larger(m.squares - m.sum * (m.sum / m.count), 0.0);
}

// Moves both pivots to the common mean, which keeps an outlying pivot from weighing on the rest.
__device__ inline Moments merge(Moments a, Moments b) {
  if (a.count == 0) return b;
  if (b.count == 0) return a;
  const f64 count = a.count + b.count;
  const f64 pivot = a.pivot + (a.sum + b.sum + (b.pivot - a.pivot) * b.count) / count;
  const f64 da = a.pivot - pivot, db = b.pivot - pivot;
  const f64 squares = a.squares + da * (2 * a.sum + da * a.count) +  //
                      (b.squares + db * (2 * b.sum + db * b.count));
  const f64 sum = a.sum + da * a.count + (b.sum + db * b.count);
  return {pivot, sum, is_nan(squares) && isfinite(sum) ? infinity<f64>() : squares, count};
}

}  // namespace gl
