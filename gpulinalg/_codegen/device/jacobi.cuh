// Jacobi's methods for small matrices: two-sided for Hermitian eigenproblems, one-sided for the
// SVD.
#pragma once
#include "householder.cuh"

namespace gl::small {

// Random matrices of side 64 take about 10 sweeps, and the worst conditioned about 30.
constexpr int kMaxSweeps = 80;

// The k-th pair of columns (p, q) in one round of a sweep. In round-robin ordering the pairs of a
// round are disjoint, and a sweep has every pair once. If N is odd, pair 0 has q == N and is
// skipped.
template <int N>
struct Pair {
  static constexpr int count = (N + 1) / 2, rounds = 2 * count - 1;
  int p, q;

  __device__ Pair(int round, int k)
      : p(round + k < rounds ? round + k : round + k - rounds),
        q(k == 0       ? rounds
          : round >= k ? round - k
                       : round - k + rounds) {}
  __device__ bool is_valid() const { return N % 2 == 0 || q < N; }
};

template <class T>
struct Rotation {
  T sine;
  Real<T> cosine;

  __device__ bool rotates() const { return !is_zero(sine); }
  __device__ Rotation for_rows() const { return {conj(sine), cosine}; }
  __device__ void operator()(T& p, T& q) const {
    const T old = p;
    p = mad(-conj(sine), q, times(p, cosine));
    q = mad(sine, old, times(q, cosine));
  }
};

// Takes every Step-th row from `first`. All are read before any is written, so the reads overlap.
template <int Rows, int Step, class T>
__device__ inline void rotate_columns(Rotation<T> rotation, T* p, T* q, int first) {
  constexpr int share = (Rows + Step - 1) / Step;
  T x[share], y[share];
#pragma unroll
  for (int slot = 0; slot < share; ++slot) {
    const int i = slot * Step + first;
    if (Rows % Step == 0 || i < Rows) x[slot] = p[i], y[slot] = q[i];
  }
#pragma unroll
  for (int slot = 0; slot < share; ++slot) {
    const int i = slot * Step + first;
    if (Rows % Step == 0 || i < Rows) rotation(x[slot], y[slot]), p[i] = x[slot], q[i] = y[slot];
  }
}

template <int Rows, class T>
__device__ inline void exchange_columns(T* p, T* q, bool condition) {
#pragma unroll
  for (int i = 0; i < Rows; ++i) exchange(p[i], q[i], condition);
}

// The rotation that makes [pp pq; pq* qq] diagonal, which moves `shift` from pp to qq. Sets `again`
// unless it is so small that what it does to other elements is below rounding error.
template <int N, class T, class R>
__device__ inline Rotation<T> diagonalise(R pp, R qq, T pq, R& shift, bool& again) {
  const R gap = qq - pp, off = square(pq);
  const R inverse = inverse_root(fma(gap, gap, 4 * off));
  const R cosine_squared = fma(fabs(gap) * R(0.5), inverse, R(0.5));
  const R secant = inverse_root(cosine_squared), factor = copysign(inverse * secant, gap);
  const R cosine = cosine_squared * secant;
  const T sine = times(pq, factor);
  shift = off * factor * secant;
  constexpr R negligible = kEpsilon<R> / (4 * N);
  again |= square(sine) > negligible || off > negligible * fabs(pp * qq);
  // One Newton step towards length 1, or the roots' errors would build up in the vectors.
  const R error = R(-0.5) * add_square(sine, fma(cosine, cosine, R(-1)));
  return {sine + times(sine, error), fma(cosine, error, cosine)};
}

// Calls round(number, active, again) until the matrix has converged, and returns whether it did. A
// group that has converged keeps looping with the others in its warp, but with `active` false, so
// its result does not depend on theirs.
template <int N, class Split, class Round>
__device__ inline bool sweep(const Split& split, bool active, Round round) {
  constexpr int size = Split::subgroups * Split::lanes;
#pragma unroll 1
  for (int done = 0; done < kMaxSweeps && split.group.any(active); ++done) {
    bool again = false;
    split.template steps<Pair<N>::rounds>([&](int number) { round(number, active, again); });
    if constexpr (size < kWarp) {
      active =
          split.group.template all_reduce<size>(int(again), [](int a, int b) { return a | b; });
    } else {
      active = split.group.any(again);
    }
  }
  return !active;
}

// Eigenvalues or singular values, one for each column, and the order that sorts them.
template <class R, int N, bool SingleThread>
struct Spectrum {
  R values[N];
  int order[N];

  // Where the j-th value and its column are, once sorted.
  __device__ int operator[](int j) const { return SingleThread ? j : order[j]; }

  __device__ R largest() const {
    R found = 0;
#pragma unroll
    for (int j = 0; j < N; ++j) found = fmax(found, values[j]);
    return found;
  }

  // A single thread cannot index registers by `order`, so it moves the columns themselves.
  // swap(j, condition) must exchange columns j and j + 1 if the condition holds.
  template <bool Descending, class Group, class Swap>
  __device__ void sort(const Group& group, Swap swap) {
    const auto before = [](R a, R b) { return Descending ? a > b : a < b; };
    if constexpr (SingleThread) {
#pragma unroll
      for (int pass = 0; pass < N; ++pass) {
#pragma unroll
        for (int j = 0; j + 1 < N; ++j) {
          if (j % 2 != pass % 2) continue;
          const bool out_of_order = before(values[j + 1], values[j]);
          exchange(values[j], values[j + 1], out_of_order);
          swap(j, out_of_order);
        }
      }
    } else {
      group.sync();
      for (int j = group.rank(); j < N; j += Group::size) {
        int place = 0;
#pragma unroll 4
        for (int k = 0; k < N; ++k) {
          place += k < j ? !before(values[j], values[k]) : before(values[k], values[j]);
        }
        order[place] = j;
      }
      group.sync();
    }
  }
};

// The strict upper triangle, with the diagonal kept elsewhere. Threads step along diagonals, so
// an even pitch keeps them in different banks.
template <class T, int N>
struct Hermitian {
  T at[N][N + N % 2];

  __device__ T get(int i, int j) const {
    if (N % 2 && (i == N || j == N)) return {};
    const T x = at[i < j ? i : j][i < j ? j : i];
    return i < j ? x : conj(x);
  }

  __device__ void set(int i, int j, T x) {
    if (N % 2 && (i == N || j == N)) return;
    at[i < j ? i : j][i < j ? j : i] = i < j ? x : conj(x);
  }
};

// Applies a round's rotations to the 2x2 blocks in the rows of pair k, and to its eigenvectors. By
// symmetry, only the blocks in the columns of the next half of the pairs (cyclically) are needed.
// Parts threads share the work, and this one is number `part`.
template <int N, int Parts, bool Vectors, class Work>
__device__ inline void rotate_pair(Work& w, int round, int k, int part) {
  constexpr int pairs = Pair<N>::count;
  const Pair<N> mine(round, k);
  const auto rotation = w.rotations[k];
#pragma unroll
  for (int base = 1; base <= pairs / 2; base += Parts) {
    const int distance = base + part;
    if (2 * distance > pairs || (2 * distance == pairs && k >= distance)) continue;
    const int other = k + distance < pairs ? k + distance : k + distance - pairs;
    const Pair<N> theirs(round, other);
    const auto other_rotation = w.rotations[other];
    if (!rotation.rotates() && !other_rotation.rotates()) continue;
    auto pp = w.a.get(mine.p, theirs.p), pq = w.a.get(mine.p, theirs.q);
    auto qp = w.a.get(mine.q, theirs.p), qq = w.a.get(mine.q, theirs.q);
    if (Parts > 1 || theirs.is_valid()) other_rotation(pp, pq), other_rotation(qp, qq);
    if (Parts > 1 || mine.is_valid()) rotation.for_rows()(pp, qp), rotation.for_rows()(pq, qq);
    w.a.set(mine.p, theirs.p, pp), w.a.set(mine.p, theirs.q, pq);
    w.a.set(mine.q, theirs.p, qp), w.a.set(mine.q, theirs.q, qq);
  }
  if constexpr (Vectors) {
    if (mine.is_valid() && rotation.rotates())
      rotate_columns<N, Parts>(rotation, w.v[mine.p], w.v[mine.q], part);
  }
}

template <class T, int N, bool Lower, bool Vectors, int WorkBytes, class Group, class S>
__device__ inline void eigh(const Group& group, Failure* failure, const S* input, Real<S>* values,
                            S* vectors = nullptr) {
  using R = Real<T>;
  using Split = ColumnSplit<Group, 1>;
  constexpr int pairs = Pair<N>::count, width = Group::size < pairs ? Group::size : pairs;
  constexpr int parts = Group::size / width;
  struct Work {
    Hermitian<T, N> a;
    Columns<T, Vectors ? N : 1, N, 1> v;
    Rotation<T> rotations[pairs];
    Spectrum<R, N, Split::single_thread> spectrum;
  };
  static_assert(sizeof(Work) <= WorkBytes);
  const Split split{group};
  group.template with_workspace<Work>([&](Work& w) {
    R* const diagonal = w.spectrum.values;
    group.template load<N, N>(input, [&](int i, int j, S x) {
      if (i == j) w.a.at[i][i] = cast<T>(re(x));
      if (Lower ? i > j : i < j) w.a.set(i, j, cast<T>(x));
      if constexpr (Vectors) w.v[i][j] = cast<T>(R(i == j));
    });
    split.template columns<N>([&](int, int j, bool owned) {
      R peak = 0;
      split.template steps<N>([&](int i) {
        if (i <= j) peak = raise_peak(w.a.at[i][j], peak);
      });
      if (owned) diagonal[j] = peak;
    });
    group.sync();
    const R peak = w.spectrum.largest();
    const bool finite = N == 1 || isfinite(peak);
    const auto scale = Scale<R>::of(-scale_exponent(peak));
    group.sync();
    split.template columns<N>([&](int, int j, bool owned) {
      if (!owned) return;
      diagonal[j] = finite ? scale(re(w.a.at[j][j])) : 0;
      split.template steps<N>([&](int i) {
        if (i < j) w.a.at[i][j] = scale(w.a.at[i][j]);
      });
    });
    group.sync();

    const int part = group.rank() / width;
    const auto my_pairs = [&](auto body) {
#pragma unroll
      for (int base = 0; base < pairs; base += width) {
        const int k = base + group.rank() % width;
        if (k < pairs && part < parts) body(k);
      }
    };
    const bool converged = sweep<N>(split, finite, [&](int round, bool active, bool& again) {
      my_pairs([&](int k) {
        if (part) return;
        const Pair<N> pair(round, k);
        Rotation<T> rotation = {T{}, 1};
        if (active && pair.is_valid()) {
          const R pp = diagonal[pair.p], qq = diagonal[pair.q];
          const T pq = w.a.get(pair.p, pair.q);
          if (square(pq) > fma(kEpsilon<R> * kEpsilon<R> / 4, fabs(pp * qq), kFloor<R>)) {
            R shift;
            rotation = diagonalise<N>(pp, qq, pq, shift, again);
            diagonal[pair.p] = pp - shift, diagonal[pair.q] = qq + shift;
            w.a.set(pair.p, pair.q, T{});
          }
        }
        w.rotations[k] = rotation;
      });
      group.sync();
      my_pairs([&](int k) { rotate_pair<N, parts, Vectors>(w, round, k, part); });
      group.sync();
    });

    w.spectrum.template sort<false>(group, [&](int j, bool out_of_order) {
      if constexpr (Vectors) exchange_columns<N>(w.v[j], w.v[j + 1], out_of_order);
    });
    const bool failed = !finite || !converged;
    // LAPACK does not iterate on a side of 1 or 2, so NumPy gives NaN there without raising.
    group.report(failed && N > 2, failure);
    const auto restore = Scale<R>::of(scale_exponent(peak));
    group.template store<1, N>(values, failed,
                               [&](int, int j) { return restore(diagonal[w.spectrum[j]]); });
    if constexpr (Vectors) {
      group.template store<N, N>(vectors, failed,
                                 [&](int i, int j) { return w.v[w.spectrum[j]][i]; });
    }
  });
}

// One round of rotations that make pairs of a's columns orthogonal. They apply to v's too.
template <class T, int M, int N, bool Vectors, class Split, class Work>
__device__ inline void orthogonalise(const Split& split, Work& w, int round, bool active,
                                     bool& again) {
  using R = Real<T>;
  constexpr R epsilon_squared = kEpsilon<R> * kEpsilon<R>;
  // Just above the rounding error of a dot product, squared.
  constexpr R tolerance = epsilon_squared * (2 + M / 16);
  split.template columns<Pair<N>::count>([&](int, int k, bool owned) {
    const Pair<N> pair(round, k);
    if (Split::single_thread && !pair.is_valid()) return;
    T x[Split::share(M)], y[Split::share(M)], pq = {};
    R pp = 0, qq = 0;
    if (active && owned && pair.is_valid()) {
      split.template rows<M>([&](int slot, int i) {
        x[slot] = w.a[pair.p][i], y[slot] = w.a[pair.q][i];
        pp = add_square(x[slot], pp), qq = add_square(y[slot], qq);
        pq = mad(conj(x[slot]), y[slot], pq);
      });
    }
    pp = split.sum(pp), qq = split.sum(qq), pq = split.sum(pq);
    if (square(pq) <= fma(tolerance, pp * qq, kFloor<R>)) return;
    // Skip a column that is only rounding error beside the other: it would shrink at every sweep
    // and never converge.
    if (fmin(pp, qq) < epsilon_squared * epsilon_squared * fmax(pp, qq)) return;
    R shift;
    const Rotation<T> rotation = diagonalise<N>(pp, qq, pq, shift, again);
    split.template rows<M>([&](int slot, int i) {
      rotation(x[slot], y[slot]);
      w.a[pair.p][i] = x[slot], w.a[pair.q][i] = y[slot];
    });
    if constexpr (Vectors) {
      rotate_columns<N, Split::lanes>(rotation, w.v[pair.p], w.v[pair.q], split.lane());
    }
  });
  split.group.sync();
}

// A wide matrix is transposed, so M >= N. Its left vectors are Count columns, or 0 for none.
template <class T, int Rows, int Cols, int Count, int Lanes, int WorkBytes, class Group, class S>
__device__ inline void svd(const Group& group, Failure* failure, const S* input, S* left,
                           Real<S>* values, S* right) {
  using R = Real<T>;
  using Split = ColumnSplit<Group, Lanes>;
  constexpr bool Wide = Rows < Cols, Vectors = Count > 0;
  constexpr int M = Wide ? Cols : Rows, N = Wide ? Rows : Cols;
  struct Work {
    Columns<T, M, (Count > N ? Count : N), Lanes> a;
    Columns<T, N, Vectors ? N : 1, Lanes> v;
    Reflector<T> reflectors[Vectors ? N : 1];
    Spectrum<R, N, Split::single_thread> spectrum;
  };
  static_assert(sizeof(Work) <= WorkBytes);
  const Split split{group};
  group.template with_workspace<Work>([&](Work& w) {
    const auto set_value = [&](int j, bool owned, R x) {
      if (owned && split.lane() == 0) w.spectrum.values[j] = x;
    };
    group.template load<Rows, Cols>(input, [&](int i, int j, S x) {
      w.a[Wide ? i : j][Wide ? j : i] = cast<T>(x);
      if (Vectors && i < N && j < N) w.v[i][j] = cast<T>(R(i == j));
    });
    split.template columns<N>([&](int, int j, bool owned) {
      set_value(j, owned, split.template peak<M>(w.a[j], owned));
    });
    group.sync();
    const R peak = w.spectrum.largest();
    const bool finite = isfinite(peak);
    const auto scale = Scale<R>::of(-scale_exponent(peak));
    split.template columns<N>([&](int, int j, bool owned) {
      if (!owned) return;
      split.template rows<M>([&](int, int i) { w.a[j][i] = finite ? scale(w.a[j][i]) : T{}; });
    });
    group.sync();

    const bool converged = sweep<N>(split, finite, [&](int round, bool active, bool& again) {
      orthogonalise<T, M, N, Vectors>(split, w, round, active, again);
    });
    split.template columns<N>([&](int, int j, bool owned) {
      R total = 0;
      split.template rows<M>([&](int, int i) { total = add_square(w.a[j][i], total); });
      set_value(j, owned, sqrt(split.sum(total)));
    });
    w.spectrum.template sort<true>(group, [&](int j, bool out_of_order) {
      if constexpr (Vectors) {
        exchange_columns<M>(w.a[j], w.a[j + 1], out_of_order);
        exchange_columns<N>(w.v[j], w.v[j + 1], out_of_order);
      }
    });
    const bool failed = !finite || !converged;
    group.report(failed, failure);
    const auto restore = Scale<R>::of(scale_exponent(peak));
    group.template store<1, N>(
        values, failed, [&](int, int j) { return restore(w.spectrum.values[w.spectrum[j]]); });

    if constexpr (Vectors) {
      // Dividing the columns by their lengths would fail for those that are zero or only noise.
      const auto column = [&](int j) { return w.a[w.spectrum[j]]; };
      triangularise<M, N>(split, column, w.reflectors);
      expand<M, N, Count>(split, column, w.reflectors, w.a);
      const auto u = [&](int i, int j) {
        return j < N && w.reflectors[j].diagonal < 0 ? -w.a[j][i] : w.a[j][i];
      };
      const auto vh = [&](int j, int i) { return conj(w.v[w.spectrum[j]][i]); };
      if constexpr (Wide) {
        group.template store<N, N>(left, failed, [&](int i, int j) { return vh(j, i); });
        group.template store<Count, M>(right, failed, [&](int j, int i) { return u(i, j); });
      } else {
        group.template store<M, Count>(left, failed, u);
        group.template store<N, N>(right, failed, vh);
      }
    }
  });
}

template <class T, int Rows, int Cols, int Lanes, int WorkBytes, class Group, class S>
__device__ inline void svdvals(const Group& group, Failure* failure, const S* input,
                               Real<S>* values) {
  S* const none = nullptr;
  svd<T, Rows, Cols, 0, Lanes, WorkBytes>(group, failure, input, none, values, none);
}

}  // namespace gl::small
