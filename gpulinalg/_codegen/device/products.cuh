// Products of small matrices.
#pragma once
#include "scalars.cuh"

namespace gl::small {

// Packing says how the operand is stored: 'N' is a stack of row-major matrices and 'T' a stack of
// column-major ones. 'n' and 't' are the same for one matrix that is broadcast over the stack.
template <char Packing, int Rows, int Columns, class Group, class T, class Put>
__device__ inline void load_operand(const Group& group, const T* data, Put put) {
  if constexpr (Packing == 'N') {
    group.template load<Rows, Columns>(data, put);
  } else if constexpr (Packing == 'n') {
    constexpr int n = Rows * Columns;
#pragma unroll(Group::size == 1 ? n : 4)
    for (int turn = 0; turn < (n + Group::size - 1) / Group::size; ++turn) {
      const int k = turn * Group::size + group.rank();
      if (k < n) put(k / Columns, k % Columns, data[k]);
    }
    group.sync();
  } else {
    const auto flipped = [&](int i, int j, T x) { put(j, i, x); };
    load_operand<Packing == 'T' ? 'N' : 'n', Columns, Rows>(group, data, flipped);
  }
}

// (M, N) times (N, K). The group is a grid Across threads wide, and each thread keeps a tile of
// sums.
template <class T, int M, int N, int K, int Across, char Left, char Right, int WorkBytes,
          class Group>
__device__ inline void matmul(const Group& group, Failure*, const T* left, const T* right, T* out) {
  constexpr int Down = Group::size / Across;
  constexpr int rows = (M + Down - 1) / Down, columns = (K + Across - 1) / Across;
  struct Work {
    Matrix<T, M, (N > K ? N : K)> a;
    Matrix<T, N, K> b;
  };
  static_assert(sizeof(Work) <= WorkBytes);
  group.template with_workspace<Work>([&](Work& w) {
    load_operand<Left, M, N>(group, left, [&](int i, int j, T x) { w.a[i][j] = x; });
    load_operand<Right, N, K>(group, right, [&](int i, int j, T x) { w.b[i][j] = x; });
    const auto tile = [&](auto body) {
      unrolled<rows * columns>([&](int slot) {
        const int i = slot / columns * Down + group.rank() / Across;
        body(slot, i, slot % columns * Across + group.rank() % Across);
      });
    };
    T sums[rows * columns] = {};
#pragma unroll(Group::size == 1 ? N : 4)
    for (int k = 0; k < N; ++k) {
      tile([&](int slot, int i, int j) {
        sums[slot] = mad(w.a[smaller(i, M - 1)][k], w.b[k][smaller(j, K - 1)], sums[slot]);
      });
    }
    group.sync();
    tile([&](int slot, int i, int j) {
      if (i < M && j < K) w.a[i][j] = sums[slot];
    });
    group.template store<M, K>(out, false, [&](int i, int j) { return w.a[i][j]; });
  });
}

}  // namespace gl::small
