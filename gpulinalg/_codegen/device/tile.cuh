// Which elements a thread owns, and how it moves them between memory and registers.
#pragma once
#include "types.cuh"

namespace gl {

// Reads a work item's number as digits of mixed radix, lowest first.
template <class U>
struct Digits {
  U rest;

  __device__ U take(U radix) {
    const U digit = rest % radix;
    rest /= radix;
    return digit;
  }

  __device__ U take_bits(int bits) {
    const U digit = rest & ((U(1) << bits) - 1);
    rest >>= bits;
    return digit;
  }
};

// Reorders the cells of squares of this side, so that each comes next to its mirror image.
__device__ inline u32 mirror_order(u32 cell, u32 side) {
  const u32 at = cell % (side * side), ring = u32(sqrt(f64(at))), rest = at - ring * ring;
  return cell - at + (rest % 2 ? rest / 2 * side + ring : ring * side + rest / 2);
}

// A thread's V * R elements along one axis. `lanes` threads share each group of elements.
//
// In a full group of aligned data a thread has R vectors of V neighbours. Elsewhere the lanes take
// turns element by element. Either way a warp's accesses are contiguous, so one kernel serves
// every length and offset.
template <class I, int V, int R>
struct Cursor {
  static constexpr int vector = V, repeats = R, size = V * R;
  I first, step, jump, last;
  bool vectors;

  __device__ Cursor(I group, I lane, I lanes, I extent, bool aligned) {
    const I start = group * lanes * size;
    vectors = aligned && start + lanes * size <= extent;
    first = start + (vectors ? lane * V : lane);
    step = vectors ? 1 : lanes;
    jump = lanes * V;
    last = extent - 1;
  }

  __device__ I unchecked(int e) const { return first + e / V * jump + e % V * step; }
  __device__ bool holds(int e) const { return unchecked(e) <= last; }
  // Past the end it repeats the last element, so that loads need no guard.
  __device__ I operator[](int e) const { return holds(e) ? unchecked(e) : last; }
};

template <class T, int V>
struct alignas(V * sizeof(T)) Vector {
  T items[V];
};

template <int V, class T>
__device__ inline bool is_aligned(const T* p) {
  return u64(p) % (V * sizeof(T)) == 0;
}

// A pointer that steps by Unit bytes, for records that are a fraction of their size apart.
template <class T, int Unit>
struct Spaced {
  T* first;

  __device__ Spaced operator+(i64 steps) const { return {(T*)((char*)first + steps * Unit)}; }
  __device__ T& operator[](int field) const { return first[field]; }
};

// Otherwise the compiler moves each load down to its use, past the branches of a division or a
// sine, and the thread waits for memory once for each element.
__device__ inline void end_loads() { asm volatile("" ::: "memory"); }

// In these, each element is a record of Fields neighbouring values, such as x, y and z.

template <int Fields, class T, class C>
__device__ inline void load_vectors(T* to, const T* from, const C& c) {
#pragma unroll
  for (int r = 0; r < C::repeats; ++r) {
    const auto* source = (const Vector<T, C::vector>*)(from + (c.first + r * c.jump) * Fields);
#pragma unroll
    for (int f = 0; f < Fields; ++f) {
      const auto vector = source[f];
#pragma unroll
      for (int v = 0; v < C::vector; ++v) to[(r * Fields + f) * C::vector + v] = vector.items[v];
    }
  }
}

template <int Fields, class T, class C>
__device__ inline void store_vectors(T* to, const T* from, const C& c) {
#pragma unroll
  for (int r = 0; r < C::repeats; ++r) {
    auto* target = (Vector<T, C::vector>*)(to + (c.first + r * c.jump) * Fields);
#pragma unroll
    for (int f = 0; f < Fields; ++f) {
      Vector<T, C::vector> vector;
#pragma unroll
      for (int v = 0; v < C::vector; ++v) vector.items[v] = from[(r * Fields + f) * C::vector + v];
      target[f] = vector;
    }
  }
}

template <int Fields, class T, class Pointer, class C, class I>
__device__ inline void load_strided(T* to, Pointer from, const C& c, I stride) {
#pragma unroll
  for (int e = 0; e < C::size; ++e) {
    const Pointer record = from + c[e] * stride;
#pragma unroll
    for (int f = 0; f < Fields; ++f) to[e * Fields + f] = record[f];
  }
}

template <int Fields, class T, class Pointer, class C, class I>
__device__ inline void store_strided(Pointer to, const T* from, const C& c, I stride) {
#pragma unroll
  for (int e = 0; e < C::size; ++e) {
    if (!c.holds(e)) continue;
    const Pointer record = to + c.unchecked(e) * stride;
#pragma unroll
    for (int f = 0; f < Fields; ++f) record[f] = from[e * Fields + f];
  }
}

}  // namespace gl
