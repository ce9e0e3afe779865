// Gaussian elimination with row pivoting, for small matrices, and what is built on it.
//
// A single thread holds the matrix in registers and swaps rows. In a larger thread group each
// thread holds one row, which never moves: pivoting swaps `position`, the index that the row would
// have.
#pragma once
#include "rows.cuh"

namespace gl::small {

// LAPACK's measure for choosing a pivot. NaN wins, so that it spreads.
template <class T>
__device__ inline Real<T> weight(T x) {
  const Real<T> sum = is_complex<T> ? fabs(re(x)) + fabs(im(x)) : fabs(re(x));
  return isnan(sum) ? infinity<Real<T>>() : sum;
}

template <class R>
struct Candidate {
  // The weight's bits plus 1, which compare as the weight does, or 0 for a row that cannot be the
  // pivot.
  using Bits = Unsigned<sizeof(R)>;
  Bits weight;
  u16 position, row;

  // Returns the best candidate among Width lanes, by maxima of 32 bits at a time. The lowest
  // position wins a tie.
  template <int Width, class Group>
  __device__ Candidate best() const {
    const auto greatest = [](u32 x) { return Group::template all_reduce_max<Width>(x); };
    const u32 own_high = u64(weight) >> 32, high = sizeof(R) > 4 ? greatest(own_high) : 0;
    const Bits top = u64(high) << 32 | greatest(own_high == high ? u32(weight) : 0);
    const u32 place = ~greatest(weight == top ? ~(u32(position) << 16 | row) : 0);
    return {top, u16(place >> 16), u16(place)};
  }

  __device__ static Candidate better(Candidate a, Candidate b) {
    return a.weight > b.weight || (a.weight == b.weight && a.position < b.position) ? a : b;
  }
};

// An (M, N) matrix with K right-hand sides, in the registers of a single thread.
template <class T, int M, int N, int K>
struct RegisterSystem {
  T a[M][N], b[M][K ? K : 1];

  template <class Group, class S, class Right>
  __device__ int load(const Group& group, const S* matrices, Right right) {
    group.template load<M, N>(matrices, [&](int i, int j, S x) { a[i][j] = cast<T>(x); });
    if constexpr (same<Right, const S*>) {
      group.template load<M, K>(right, [&](int i, int j, S x) { b[i][j] = cast<T>(x); });
    } else if constexpr (K > 0) {
      unrolled<M * K>([&](int at) { b[at / K][at % K] = right(at / K, at % K); });
    }
    return 0;
  }

  // Calls found(step, pivot, the position that it came from).
  template <class Group, class Found>
  __device__ void factorise(const Group&, int&, Found found) {
    unrolled<(M < N ? M : N)>([&](int k) {
      Real<T> best = weight(a[k][k]);
      int from = k;
      unrolled<M>([&](int i) {
        if (i > k && weight(a[i][k]) > best) best = weight(a[i][k]), from = i;
      });
      unrolled<M>([&](int i) {
        if (i <= k) return;
        unrolled<N>([&](int j) {
          if (K == 0 || j >= k) exchange(a[k][j], a[i][j], i == from);
        });
        unrolled<K>([&](int j) { exchange(b[k][j], b[i][j], i == from); });
      });
      found(k, a[k][k], from);
      unrolled<M>([&](int i) {
        if (i <= k) return;
        a[i][k] = quotient(a[i][k], nonzero(a[k][k]));
        unrolled<N>([&](int j) {
          if (j > k) a[i][j] = mad(-a[i][k], a[k][j], a[i][j]);
        });
        unrolled<K>([&](int j) { b[i][j] = mad(-a[i][k], b[k][j], b[i][j]); });
      });
    });
  }

  template <bool Lower, bool Unit>
  __device__ void substitute() {
    unrolled<N>([&](int step) {
      const int k = Lower ? step : N - 1 - step;
      if constexpr (!Unit) divide_row<K>(b[k], a[k][k]);
      unrolled<N>([&](int i) {
        if (Lower ? i <= k : i >= k) return;
        unrolled<K>([&](int j) { b[i][j] = mad(-a[i][k], b[k][j], b[i][j]); });
      });
    });
  }
};

// The same in shared memory, with a thread for each row. `a` ends up holding L and U, with the rows
// in their original order.
template <class T, int M, int N, int K>
struct SharedSystem {
  static constexpr int width = N > K ? N : K;
  BroadcastRow<T, width> broadcast[2];
  Candidate<Real<T>> warp_best[2];
  Matrix<T, M, width> a;

  template <class Group, class S, class Right>
  __device__ int load(const Group& group, const S* matrices, Right) {
    group.template load<M, N>(matrices, [&](int i, int j, S x) { a[i][j] = cast<T>(x); });
    return group.rank();
  }

  template <class Group, class Found>
  __device__ void factorise(const Group& group, int& position, Found found) {
    using Choice = Candidate<Real<T>>;
    constexpr int lanes = Group::size < kWarp ? Group::size : kWarp;
    const int row = group.rank();
    T x[N];
    unrolled<N>([&](int j) { x[j] = a[row < M ? row : M - 1][j]; });
    shrinking_loop<N, (M < N ? M : N)>([&](int k, auto columns) {
      constexpr int left = decltype(columns)::value;
      const bool is_candidate = position >= k && row < M;
      const auto bits = is_candidate ? bit_cast<typename Choice::Bits>(weight(x[0])) + 1 : 0;
      Choice best = Choice{bits, u16(position), u16(row)}.template best<lanes, Group>();
      if constexpr (Group::size > kWarp) {
        if (row % kWarp == 0) warp_best[row / kWarp] = best;
        group.sync();
        best = Choice::better(warp_best[0], warp_best[1]);
      }
      auto& pivots = broadcast[k % 2];
      if (row == best.row) unrolled<left>([&](int j) { pivots[j] = x[j]; });
      group.sync();
      position = row == best.row ? k : position == k ? best.position : position;
      found(k, pivots[0], best.position);
      for (int j = row; j < N - k; j += Group::size) a[best.row][k + j] = pivots[j];
      if (position <= k || row >= M) return;
      const T factor = a[row][k] = quotient(x[0], nonzero(pivots[0]));
      unrolled<left - 1>([&](int j) { x[j] = mad(-factor, pivots[j + 1], x[j + 1]); });
    });
    group.sync();
  }

  // y is this thread's row of the right-hand sides.
  template <bool Lower, bool Unit, class Group>
  __device__ void substitute(const Group& group, int position, T* y) {
    const int row = group.rank();
#pragma unroll 1
    for (int step = 0; step < N; ++step) {
      const int k = Lower ? step : N - 1 - step;
      auto& solved = broadcast[k % 2];
      if (position == k) {
        if constexpr (!Unit) divide_row<K>(y, a[row][k]);
        unrolled<K>([&](int j) { solved[j] = y[j]; });
      }
      group.sync();
      if (row >= N || (Lower ? position <= k : position >= k)) continue;
      const T factor = -a[row][k];
      unrolled<K>([&](int j) { y[j] = mad(factor, solved[j], y[j]); });
    }
    group.sync();
  }
};

template <class Group, class T, int M, int N, int K>
using System = Either<Group::size == 1, RegisterSystem<T, M, N, K>, SharedSystem<T, M, N, K>>;

enum class Structure { general, L, U, L1, U1 };

// `right` points to the right-hand sides, or is a function of row and column.
template <class T, int N, int K, Structure Form, int WorkBytes, class Group, class S, class Right>
__device__ inline void solve(const Group& group, Failure* failure, const S* matrices, Right right,
                             S* solutions) {
  using Work = System<Group, T, N, N, K>;
  static_assert(Group::size == 1 || sizeof(Work) <= WorkBytes);
  constexpr bool general = Form == Structure::general;
  constexpr bool lower = Form == Structure::L || Form == Structure::L1;
  constexpr bool unit = Form == Structure::L1 || Form == Structure::U1;
  group.template with_workspace<Work>([&](Work& w) {
    int position = w.load(group, matrices, right);
    bool singular = false;
    if constexpr (general) {
      w.factorise(group, position, [&](int, T pivot, int) { singular |= is_zero(pivot); });
    } else if constexpr (!unit) {
      unrolled<N>([&](int k) { singular |= is_zero(w.a[k][k]); });
    }
    group.report(singular, failure);
    if constexpr (Group::size == 1) {
      w.template substitute<lower, unit>();
      group.template store<N, K>(solutions, singular, [&](int i, int j) { return w.b[i][j]; });
    } else {
      const int row = smaller(group.rank(), N - 1);
      T y[K];
      unrolled<K>([&](int j) {
        if constexpr (same<Right, const S*>) {
          y[j] = cast<T>(right[(group.matrix() * N + row) * K + j]);
        } else {
          y[j] = right(row, j);
        }
      });
      if constexpr (general) w.template substitute<true, true>(group, position, y);
      w.template substitute<lower, unit>(group, position, y);
      if (position < N) unrolled<K>([&](int j) { w.a[position][j] = y[j]; });
      group.template store<N, K>(solutions, singular, [&](int i, int j) { return w.a[i][j]; });
    }
  });
}

template <class T, int N, int WorkBytes, class Group, class S>
__device__ inline void inv(const Group& group, Failure* failure, const S* matrices, S* inverses) {
  const auto identity = [](int i, int j) { return cast<T>(Real<T>(i == j)); };
  solve<T, N, N, Structure::general, WorkBytes>(group, failure, matrices, identity, inverses);
}

template <class T, int M, int N, int WorkBytes, class Group, class S>
__device__ inline void lu(const Group& group, Failure*, const S* matrices, S* factors, i32* swaps) {
  constexpr int steps = M < N ? M : N;
  struct Work {
    System<Group, T, M, N, 0> system;
    int from[steps], rows[M];
  };
  static_assert(Group::size == 1 || sizeof(Work) <= WorkBytes);
  group.template with_workspace<Work>([&](Work& w) {
    int position = w.system.load(group, matrices, nullptr);
    w.system.factorise(group, position, [&](int k, T, int from) {
      if (group.rank() == 0) w.from[k] = from;
    });
    if (Group::size > 1 && position < M) w.rows[position] = group.rank();
    group.template store<M, N>(factors, false, [&](int i, int j) {
      return w.system.a[Group::size == 1 ? i : w.rows[i]][j];
    });
    group.template store<1, steps>(swaps, false, [&](int, int k) { return w.from[k]; });
  });
}

// A product kept as a fraction and a power of two, so that partial products cannot overflow.
template <class T>
struct WideProduct {
  T fraction = cast<T>(1);
  int exponent = 0;

  __device__ T normalised(T x) {
    const int shift = exponent_of(raise_peak(x, Real<T>(0)));
    exponent += shift;
    return Scale<Real<T>>::of(-shift)(x);
  }

  __device__ void multiply(T x) { fraction = fraction * normalised(x); }
};

// `results` are the determinants or, with Logarithm, their signs.
template <class T, int N, bool Logarithm, int WorkBytes, class Group, class S>
__device__ inline void det(const Group& group, Failure*, const S* matrices, S* results,
                           Real<S>* logarithms = nullptr) {
  using R = Real<T>;
  using Work = System<Group, T, N, N, 0>;
  static_assert(Group::size == 1 || sizeof(Work) <= WorkBytes);
  group.template with_workspace<Work>([&](Work& w) {
    int position = w.load(group, matrices, nullptr);
    WideProduct<T> product;
    bool singular = false;
    w.factorise(group, position, [&](int k, T pivot, int from) {
      product.multiply(from == k ? pivot : -pivot);
      singular |= is_zero(pivot);
    });
    if (group.rank() || group.is_past_end()) return;
    if constexpr (Logarithm) {
      const T x = product.normalised(product.fraction);
      const R size = is_complex<T> ? modulus(re(x), im(x)) : fabs(re(x));
      const T sign = is_complex<T> ? times(x, 1 / size) : cast<T>(re(x) < 0 ? -1 : 1);
      // Taking one logarithm where that is possible keeps its digits for a determinant near 1.
      const int near = larger(smaller(product.exponent, 100), -100);
      const R logarithm =
          log(ldexp(size, near)) + R(product.exponent - near) * R(0.6931471805599453);
      results[group.matrix()] = cast<S>(singular ? T{} : sign);
      logarithms[group.matrix()] = Real<S>(singular ? -infinity<R>() : logarithm);
    } else {
      const T x = product.fraction;
      const Complex<R> value = {ldexp(re(x), product.exponent), ldexp(im(x), product.exponent)};
      results[group.matrix()] = singular ? S{} : cast<S>(value);
    }
  });
}

}  // namespace gl::small
