// One thread compares two points, so that a distance is an elementwise op and fuses with its use.
// Points are the columns of a matrix: neighbouring threads then load neighbouring elements.
#pragma once
#include "ops.cuh"

namespace gl {

// The sum, or the largest, of a term for each coordinate of column i of `a` and column j of `b`.
template <bool kLargest, bool kWeighted, class Term>
__device__ inline f64 fold_coordinates(const f64* a, const f64* b, const f64* weights, i64 i, i64 j,
                                       i64 a_step, i64 b_step, i64 count, Term term) {
  f64 total = 0;
  a += i, b += j;
#pragma unroll 8
  for (i64 k = 0; k < count; ++k, a += a_step, b += b_step) {
    const f64 value = kWeighted ? weights[k] * term(*a, *b) : term(*a, *b);
    total = kLargest ? larger_number(total, value) : total + value;
  }
  return total;
}

// The difference of two such columns, times a square matrix, times that difference again.
__device__ inline f64 quadratic_form(const f64* a, const f64* b, const f64* matrix, i64 i, i64 j,
                                     i64 a_step, i64 b_step, i64 count) {
  f64 total = 0;
  for (i64 k = 0; k < count; ++k) {
    const f64 row = fold_coordinates<false, true>(a, b, matrix + k * count, i, j, a_step, b_step,
                                                  count, [](f64 x, f64 y) { return x - y; });
    total += row * (a[k * a_step + i] - b[k * b_step + j]);
  }
  return total;
}

}  // namespace gl
