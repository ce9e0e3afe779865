// Eigenvalues of symmetric tridiagonal matrices, by bisection on Sturm counts.
#pragma once
#include "ops.cuh"
#include "warp.cuh"

namespace gl {

// A stack of matrices whose elements are below 1 in size, so that the eigenvalues are below 3.
struct Tridiagonals {
  const f64 *diagonals, *off_diagonals;
  i64 n;

  // Writes how many eigenvalues are at most each of a matrix's `each` points.
  __device__ void count(const f64* points, i64* counts, i64 each, i64 total) const {
    const i64 at = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < total) counts[at] = count_up_to(at / each, points[at]);
  }

  // Writes `each` eigenvalues of each matrix, from its index in `firsts`. Lanes threads, 1 or a
  // warp, cut one eigenvalue's interval. They cut it in the order of the floats, not of the reals,
  // so that 64 halvings reach the last bit of the smallest value too.
  template <u32 Lanes>
  __device__ void find(const i64* firsts, f64* values, i64 each, i64 total) const {
    const i64 at = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / Lanes;
    if (at >= total) return;
    const i64 matrix = at / each, index = firsts[matrix] + at % each;
    u64 low = kZero - bit_cast<u64>(4.0), high = kZero + bit_cast<u64>(4.0);
    while (high - low > 1) {
      const u64 step = larger<u64>((high - low) / (Lanes + 1), 1);
      const auto cut = [&](u32 number) { return smaller(low + step * number, high); };
      u32 below = count_up_to(matrix, value_of(cut(threadIdx.x % Lanes + 1))) <= index;
      if constexpr (Lanes > 1) below = __popc(__ballot_sync(~0u, below));
      if (below < Lanes) high = cut(below + 1);
      low += step * below;
    }
    if (threadIdx.x % Lanes == 0) values[at] = value_of(high);
  }

 private:
  static constexpr u64 kZero = 1ull << 63;

  __device__ static f64 value_of(u64 rank) {
    return rank < kZero ? -bit_cast<f64>(kZero - rank) : bit_cast<f64>(rank - kZero);
  }

  // Counts the pivots of x - T that are not negative. After a zero comes -infinity, which is the
  // limit from above x, and the pivot after that is finite again.
  __device__ i64 count_up_to(i64 matrix, f64 x) const {
    const f64 *d = diagonals + matrix * n, *e = off_diagonals + matrix * (n - 1);
    f64 pivot = x - d[0];
    i64 found = pivot >= 0;
#pragma unroll 4
    for (i64 i = 1; i < n; ++i) {
      const f64 square = e[i - 1] * e[i - 1];
      pivot = (x - d[i]) - (square == 0 ? 0 : square / (pivot == 0 ? 0 : pivot));
      found += pivot >= 0;
    }
    return found;
  }
};

}  // namespace gl
