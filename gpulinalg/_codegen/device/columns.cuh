// What QR, eigh and the SVD share: how a thread group divides a matrix's columns among its threads.
#pragma once
#include "scalars.cuh"

namespace gl::small {

// The exponent e such that peak / 2^e is as large as it can be while sums of fourth powers stay
// finite. `peak` is the largest magnitude in the data.
template <class R>
__device__ inline int scale_exponent(R peak) {
  return exponent_of(peak) - (same<R, f32> ? 20 : 230);
}

// Splits a thread group into subgroups of Lanes threads. Each subgroup takes a column, or a pair of
// columns, and its lanes take every Lanes-th row. If there are more columns than subgroups, they
// are done in several passes.
template <class Group, int Lanes>
struct ColumnSplit {
  static constexpr bool single_thread = Group::size == 1;
  static constexpr int lanes = Lanes, subgroups = Group::size / Lanes;

  const Group& group;

  __device__ static constexpr int share(int rows) { return (rows + Lanes - 1) / Lanes; }
  __device__ static constexpr int passes(int columns) {
    return (columns + subgroups - 1) / subgroups;
  }
  __device__ int lane() const { return group.rank() % Lanes; }
  __device__ int column(int pass) const { return pass * subgroups + group.rank() / Lanes; }
  // The highest column that this warp has in a pass. It is the same in every lane, so it is safe to
  // branch on around a `sum`.
  __device__ int last_column(int pass) const {
    return pass * subgroups + (Group::size > kWarp ? group.rank() | 31 : Group::size - 1) / Lanes;
  }

  template <class T>
  __device__ static T sum(T x) {
    return Group::template all_reduce<Lanes>(x, [](T a, T b) { return a + b; });
  }

  // Calls body(slot, row) for this lane's rows. `slot` counts them from 0, to index registers.
  template <int Rows, class Body>
  __device__ void rows(Body body) const {
#pragma unroll
    for (int slot = 0; slot < share(Rows); ++slot) {
      const int row = slot * Lanes + lane();
      if (Rows % Lanes == 0 || row < Rows) body(slot, row);
    }
  }

  // Calls body(pass, column, owned). A subgroup with no column left is given the last one with
  // `owned` false, and must not write to it.
  template <int Count, class Body>
  __device__ void columns(Body body) const {
#pragma unroll
    for (int pass = 0; pass < passes(Count); ++pass) {
      body(pass, column(pass) < Count ? column(pass) : Count - 1, column(pass) < Count);
    }
  }

  // Calls body(step) in order: unrolled for a single thread, which needs constant indices.
  template <int Count, class Body>
  __device__ static void steps(Body body) {
    if constexpr (single_thread) {
#pragma unroll
      for (int step = 0; step < Count; ++step) body(step);
    } else {
#pragma unroll 1
      for (int step = 0; step < Count; ++step) body(step);
    }
  }

  template <int Rows, class T>
  __device__ Real<T> peak(const T* column, bool owned) const {
    using R = Real<T>;
    R found = 0;
    if (owned) rows<Rows>([&](int, int i) { found = raise_peak(column[i], found); });
    return Group::template all_reduce<Lanes>(found, [](R a, R b) { return fmax(a, b); });
  }
};

// Indexed by column, then row. The pitch puts neighbouring subgroups in different banks.
template <class T, int Rows, int Count, int Lanes>
struct Columns {
  static constexpr int pitch =
      Lanes * sizeof(T) >= 128 ? Rows | 1 : ((Rows + Lanes - 1) / Lanes | 1) * Lanes;
  T at[Count][pitch];

  __device__ T* operator[](int column) { return at[column]; }
};

}  // namespace gl::small
