// QR of small matrices by Householder reflections, with LAPACK's signs.
#pragma once
#include "columns.cuh"

namespace gl::small {

// I - weight u u*, where u is `head` on the diagonal and the matrix's own column below it. Leaving
// u unscaled saves a division and a barrier for each column.
template <class T>
struct Reflector {
  T head, weight;
  Real<T> diagonal;
};

// `top` is the diagonal element. `tail` is the sum of squares below it, and must be 0 only if those
// elements are all 0.
template <class T>
__device__ inline Reflector<T> reflector(T top, Real<T> tail) {
  using R = Real<T>;
  if (tail == 0 && im(top) == 0) return {cast<T>(1), T{}, re(top)};
  const R total = add_square(top, tail);
  // What is left of the column is far below its rounding error, so only the sign changes.
  if (total < kFloor<R>) return {cast<T>(1), cast<T>(2), -re(top)};
  const R diagonal = -copysign(sqrt(total), re(top));
  const T head = top - cast<T>(diagonal);
  if constexpr (is_complex<T>) {
    return {head, times(reciprocal(conj(head)), -1 / diagonal), diagonal};
  } else {
    return {head, -1 / (head * diagonal), diagonal};
  }
}

// Applies the reflector of column k to y. Both u and y are this lane's rows.
template <int M, class Split, class T>
__device__ inline void reflect(const Split& split, int k, T weight, const T* u, T* y) {
  T dot = {};
  split.template rows<M>([&](int slot, int i) {
    if (i >= k) dot = mad(conj(u[slot]), y[slot], dot);
  });
  const T amount = -(weight * split.sum(dot));
  if (re(weight) == 0) return;  // the identity must not spread NaN
  split.template rows<M>([&](int slot, int i) {
    if (i >= k) y[slot] = mad(u[slot], amount, y[slot]);
  });
}

// Leaves R above the diagonal of the N columns that a(j) points to, and the reflectors below it.
// The columns stay in registers, and each is written once, when its turn comes.
template <int M, int N, class Split, class Column, class T>
__device__ inline void triangularise(const Split& split, Column a, Reflector<T>* reflectors) {
  using R = Real<T>;
  constexpr int K = M < N ? M : N;
  T y[Split::passes(N)][Split::share(M)];
  split.template columns<N>([&](int pass, int j, bool) {
    split.template rows<M>([&](int slot, int i) { y[pass][slot] = a(j)[i]; });
  });
  split.group.sync();
  split.template steps<K>([&](int k) {
    T u[Split::share(M)];
    R tail = 0;
    bool filled = false;
    split.template rows<M>([&](int slot, int i) {
      u[slot] = a(k)[i];
      if (i > k) tail = add_square(u[slot], tail), filled |= !is_zero(u[slot]);
    });
    const Reflector<T> h = reflector(a(k)[k], split.sum(filled && tail == 0 ? kTiny<R> : tail));
    if (split.group.rank() == 0) reflectors[k] = h;
    split.template rows<M>([&](int slot, int i) { u[slot] = i == k ? h.head : u[slot]; });
    split.template columns<N>([&](int pass, int j, bool owned) {
      if (split.last_column(pass) <= k) return;
      reflect<M>(split, k, conj(h.weight), u, y[pass]);
      if (owned && (j == k + 1 || (k == K - 1 && j > k))) {
        split.template rows<M>([&](int slot, int i) { a(j)[i] = y[pass][slot]; });
      }
    });
    split.group.sync();
  });
}

// Writes the first Count columns of the product of K reflectors to q, which may be the memory that
// holds the reflectors.
template <int M, int K, int Count, class Split, class Column, class T, class Target>
__device__ inline void expand(const Split& split, Column a, const Reflector<T>* reflectors,
                              Target& q) {
  T y[Split::passes(Count)][Split::share(M)];
  split.template columns<Count>([&](int pass, int j, bool) {
    split.template rows<M>([&](int slot, int i) { y[pass][slot] = cast<T>(Real<T>(i == j)); });
  });
  split.template steps<K>([&](int step) {
    const int k = K - 1 - step;
    if (split.last_column(Split::passes(Count) - 1) < k) return;
    const Reflector<T> h = reflectors[k];
    T u[Split::share(M)];
    split.template rows<M>([&](int slot, int i) { u[slot] = i == k ? h.head : a(k)[i]; });
    split.template columns<Count>([&](int pass, int j, bool) {
      if (split.last_column(pass) >= k) reflect<M>(split, k, j < k ? T{} : h.weight, u, y[pass]);
    });
  });
  split.group.sync();
  split.template columns<Count>([&](int pass, int j, bool owned) {
    if (owned) split.template rows<M>([&](int slot, int i) { q[j][i] = y[pass][slot]; });
  });
}

enum class Form { reduced, complete, r, raw };

template <class T, int M, int N, Form Wanted, int Lanes, int WorkBytes, class Group, class S>
__device__ inline void qr(const Group& group, Failure*, const S* input, S* first,
                          S* second = nullptr) {
  using R = Real<T>;
  constexpr int K = M < N ? M : N, Inner = Wanted == Form::complete ? M : K;
  struct Work {
    Columns<T, M, (Inner > N ? Inner : N), Lanes> a;
    Reflector<T> reflectors[K];
    int exponents[N];
  };
  static_assert(sizeof(Work) <= WorkBytes);
  const ColumnSplit<Group, Lanes> split{group};
  group.template with_workspace<Work>([&](Work& w) {
    group.template load<M, N>(input, [&](int i, int j, S x) { w.a[j][i] = cast<T>(x); });
    // Q does not depend on the scales of the columns, so each has its own.
    split.template columns<N>([&](int, int j, bool owned) {
      const int exponent = scale_exponent(split.template peak<M>(w.a[j], owned));
      if (!owned) return;
      if (split.lane() == 0) w.exponents[j] = exponent;
      const auto scale = Scale<R>::of(-exponent);
      split.template rows<M>([&](int, int i) { w.a[j][i] = scale(w.a[j][i]); });
    });
    group.sync();
    const auto column = [&](int j) { return w.a[j]; };
    triangularise<M, N>(split, column, w.reflectors);

    const auto upper = [&](int i, int j) {
      if (i > j) return Wanted == Form::raw ? w.a[j][i] * reciprocal(w.reflectors[j].head) : T{};
      return Scale<R>::of(w.exponents[j])(i == j ? cast<T>(w.reflectors[i].diagonal) : w.a[j][i]);
    };
    if constexpr (Wanted == Form::raw) {
      group.template store<M, N>(first, false, upper);
      group.template store<1, K>(second, false, [&](int, int k) {
        return times(w.reflectors[k].weight, square(w.reflectors[k].head));
      });
    } else if constexpr (Wanted == Form::r) {
      group.template store<K, N>(first, false, upper);
    } else {
      group.template store<Inner, N>(second, false, upper);
      expand<M, K, Inner>(split, column, w.reflectors, w.a);
      group.template store<M, Inner>(first, false, [&](int i, int j) { return w.a[j][i]; });
    }
  });
}

}  // namespace gl::small
