// Bringing an index into [0, n), for each way in which an array is continued past its ends.
#pragma once
#include "types.cuh"

namespace gl {

template <class I>
__device__ inline I plain_index(I i, I n) {
  return i;
}

template <class I>
__device__ inline bool inside_index(I i, I n) {
  return i >= 0 && i < n;
}

template <class I>
__device__ inline I edge_index(I i, I n) {
  return i < 0 ? 0 : i < n ? i : n - 1;
}

// For i in [-n, 2n).
template <class I>
__device__ inline I roll_index(I i, I n) {
  return i < 0 ? i + n : i < n ? i : i - n;
}

// A division costs more than the copy does, so indices that are inside already go without.
template <class I>
__device__ inline I wrap_index(I i, I n) {
  return inside_index(i, n) ? i : roll_index(i % n, n);
}

template <class I>
__device__ inline I symmetric_index(I i, I n) {
  i = wrap_index(i, 2 * n);
  return i < n ? i : 2 * n - 1 - i;
}

// For n above 1.
template <class I>
__device__ inline I reflect_index(I i, I n) {
  i = wrap_index(i, 2 * n - 2);
  return i < n ? i : 2 * n - 2 - i;
}

}  // namespace gl
