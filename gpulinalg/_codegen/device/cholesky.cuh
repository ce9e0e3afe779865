// The Cholesky factors of small matrices.
#pragma once
#include "rows.cuh"

namespace gl::small {

template <class T, int N, bool Lower, int WorkBytes, class Group, class S>
__device__ inline void cholesky(const Group& group, Failure* failure, const S* matrices,
                                S* factors) {
  using R = Real<T>;
  struct Work {
    BroadcastRow<T, N> column;
    Matrix<T, N, N> a;
    R pivot;
  };
  static_assert(sizeof(Work) <= WorkBytes);
  group.template with_workspace<Work>([&](Work& w) {
    // U is the transposed L of the transpose.
    group.template load<N, N>(
        matrices, [&](int i, int j, S x) { w.a[Lower ? i : j][Lower ? j : i] = cast<T>(x); });
    // NaN does not count as a failure, as NumPy passes it on to the result.
    bool failed = false;
    if constexpr (Group::size == 1) {
      unrolled<N>([&](int k) {
        failed |= re(w.a[k][k]) <= 0;
        const R root = sqrt(re(w.a[k][k])), inverse = 1 / root;
        w.a[k][k] = cast<T>(root);
        unrolled<N>([&](int i) {
          if (i <= k) return;
          w.a[i][k] = times(w.a[i][k], inverse);
          unrolled<N>([&](int j) {
            if (j > k && j <= i) w.a[i][j] = mad(-w.a[i][k], conj(w.a[j][k]), w.a[i][j]);
          });
        });
      });
    } else {
      // Each thread keeps one row in x. Elements right of the diagonal are updated too, but never
      // stored.
      const int row = group.rank();
      T x[N];
      unrolled<N>([&](int j) { x[j] = w.a[row < N ? row : N - 1][j]; });
      shrinking_loop<N, N>([&](int k, auto columns) {
        if (row == k) w.pivot = re(x[0]);
        group.sync();
        failed |= w.pivot <= 0;
        const R root = sqrt(w.pivot);
        const T factor = row == k ? cast<T>(root) : times(x[0], 1 / root);
        if (row >= k && row < N) w.a[row][k] = factor, w.column[row - k] = conj(factor);
        group.sync();
        if (row <= k) return;
        constexpr int left = decltype(columns)::value;
        unrolled<left - 1>([&](int j) { x[j] = mad(-factor, w.column[j + 1], x[j + 1]); });
      });
    }
    group.report(failed, failure);
    group.template store<N, N>(factors, failed, [&](int i, int j) {
      return (Lower ? i < j : i > j) ? T{} : w.a[Lower ? i : j][Lower ? j : i];
    });
  });
}

}  // namespace gl::small
