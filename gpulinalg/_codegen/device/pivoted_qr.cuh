// Householder QR with column pivoting, in place, on a stack of column-major matrices.
//
// Each step is two launches: `pivot` has a block for each matrix, and `reflect` one for each
// column. The columns' norms are summed afresh at each step, so cancellation cannot spoil them.
#pragma once
#include "householder.cuh"
#include "rows.cuh"

namespace gl::small {

// Merges the x of all threads in the block, which has a power of two of them. All get the result.
template <class T, class Merge>
__device__ inline T block_all_reduce(T x, Merge merge) {
  __shared__ Words<T> parts[kWarp];
  x = ThreadGroup<kWarp, kWarp>::all_reduce<kWarp>(x, merge);
  if (blockDim.x == kWarp) return x;
  __syncthreads();
  if (threadIdx.x % kWarp == 0) parts[threadIdx.x / kWarp] = bit_cast<Words<T>>(x);
  __syncthreads();
  x = bit_cast<T>(parts[0]);
  for (u32 warp = 1; warp < blockDim.x / kWarp; ++warp) x = merge(x, bit_cast<T>(parts[warp]));
  return x;
}

template <class T>
struct PivotedQr {
  using R = Real<T>;

  T *matrices, *tau;
  R* norms;
  i32* order;
  i64 m, n;

  // Brings the longest column to `step`, and replaces it by its reflector.
  __device__ void pivot(i64 step) const {
    const i64 first = blockIdx.x * n;
    Largest<R> best;
    for (i64 j = step + threadIdx.x; j < n; j += blockDim.x) {
      best = best.better(best, {raise_peak(norms[first + j], R(0)), int(j)});
    }
    best = block_all_reduce(best, [](auto a, auto b) { return a.better(a, b); });
    T *const x = matrices + (first + step) * m, *const longest =
                                                    matrices + (first + best.place) * m;
    rows(0, [&](i64 i) { exchange(x[i], longest[i], true); });
    __syncthreads();

    const int exponent = exponent_of(best.size);
    const auto scale = Scale<R>::of(-exponent);
    const T top = scale(x[step]);
    R tail = 0;
    rows(step + 1, [&](i64 i) {
      if (!is_zero(x[i])) tail = add_square(scale(x[i]), larger(tail, kTiny<R>));
    });
    const Reflector<T> h = reflector(top, sum(tail));
    __syncthreads();
    rows(step + 1, [&](i64 i) { x[i] = quotient(scale(x[i]), h.head); });
    if (threadIdx.x) return;
    x[step] = cast<T>(Scale<R>::of(exponent)(h.diagonal));
    tau[blockIdx.x * smaller(m, n) + step] = times(h.weight, square(h.head));
    exchange(order[first + step], order[first + best.place], true);
  }

  // Reflects each column after `step`, and measures what is left of it. Step -1 only measures.
  __device__ void reflect(i64 step) const {
    const i64 matrix = blockIdx.x / n, column = blockIdx.x % n;
    if (column <= step) return;
    T* const y = matrices + blockIdx.x * m;
    const T factor = step < 0 ? T{} : conj(tau[matrix * smaller(m, n) + step]);
    if (!is_zero(factor)) {
      const T* const v = matrices + (matrix * n + step) * m;
      const auto element = [&](i64 i) { return i == step ? cast<T>(1) : v[i]; };
      T dot = {};
      rows(step, [&](i64 i) { dot = mad(conj(element(i)), y[i], dot); });
      const T amount = -(factor * sum(dot));
      rows(step, [&](i64 i) { y[i] = mad(element(i), amount, y[i]); });
      __syncthreads();
    }
    R peak = 0, squares = 0;
    rows(step + 1, [&](i64 i) { peak = raise_peak(y[i], peak); });
    const int exponent = exponent_of(block_all_reduce(peak, [](R a, R b) { return fmax(a, b); }));
    const auto scale = Scale<R>::of(-exponent);
    rows(step + 1, [&](i64 i) { squares = add_square(scale(y[i]), squares); });
    squares = sum(squares);
    if (threadIdx.x) return;
    norms[blockIdx.x] = Scale<R>::of(exponent)(sqrt(squares));
    if (step < 0) order[blockIdx.x] = column;
  }

 private:
  template <class Body>
  __device__ void rows(i64 first, Body body) const {
#pragma unroll 4
    for (i64 i = first + threadIdx.x; i < m; i += blockDim.x) body(i);
  }

  template <class X>
  __device__ static X sum(X x) {
    return block_all_reduce(x, [](X a, X b) { return a + b; });
  }
};

}  // namespace gl::small
