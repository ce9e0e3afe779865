// What LU and Cholesky share: dividing by a pivot, and a thread's row in registers.
#pragma once
#include "scalars.cuh"

namespace gl::small {

template <bool First, class A, class B>
struct Choose {
  using Type = A;
};
template <class A, class B>
struct Choose<false, A, B> {
  using Type = B;
};
template <bool First, class A, class B>
using Either = typename Choose<First, A, B>::Type;

// Replaces a zero pivot by 1. The column below it is all zeros, and stays so when divided.
template <class T>
__device__ inline T nonzero(T pivot) {
  return is_zero(pivot) ? cast<T>(1) : pivot;
}

// A factor that brings a pivot to where its reciprocal cannot overflow.
template <class T>
__device__ inline Real<T> pivot_scale(T pivot) {
  using R = Real<T>;
  return raise_peak(pivot, R(0)) < kTiny<R> ? 1 / kEpsilon<R> : 1;
}

// A true division, so that two equal rows cancel exactly.
template <class T>
__device__ inline T quotient(T x, T pivot) {
  if constexpr (is_complex<T>)
    return times(x, pivot_scale(pivot)) / times(pivot, pivot_scale(pivot));
  return x / pivot;
}

// A search for the largest of some sizes, none negative or NaN. The lowest place wins a tie.
template <class R>
struct Largest {
  R size = -1;
  int place = 0;

  __device__ static Largest better(Largest a, Largest b) {
    return a.size > b.size || (a.size == b.size && a.place < b.place) ? a : b;
  }
};

template <int Count, class T>
__device__ inline void divide_row(T* row, T pivot) {
  if constexpr (Count <= 2) {
    unrolled<Count>([&](int j) { row[j] = quotient(row[j], pivot); });
  } else {
    const Real<T> factor = pivot_scale(pivot);
    if (factor != 1) unrolled<Count>([&](int j) { row[j] = times(row[j], factor); });
    const T inverse = cast<T>(1) / times(pivot, factor);
    unrolled<Count>([&](int j) { row[j] = row[j] * inverse; });
  }
}

// A row in shared memory that one thread writes and the others read. The alignment lets them read
// 16 bytes at a time.
template <class T, int Count>
struct alignas(16) BroadcastRow {
  T at[Count];

  __device__ T& operator[](int j) { return at[j]; }
};

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

// Calls body(step, Constant<Width>()) for each step of an elimination, where Width is at least the
// Columns - step columns that remain.
//
// A row in registers needs constant indices, but unrolling every step would compile slowly. So each
// step shifts its row left by one, which keeps the pivot column at index 0, and the body is
// compiled for only four widths.
template <int Columns, int Steps, int First = 0, class Body>
__device__ inline void shrinking_loop(Body body) {
  constexpr int next = First + (Columns + 3) / 4, stop = next < Steps ? next : Steps;
#pragma unroll 1
  for (int step = First; step < stop; ++step) body(step, Constant<Columns - First>());
  if constexpr (stop < Steps) shrinking_loop<Columns, Steps, stop>(body);
}

}  // namespace gl::small
