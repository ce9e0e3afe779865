// Gaussian elimination on stacks of band matrices, with the pivots that LAPACK would choose.
//
// The systems are interleaved: the stack is the innermost axis of the matrices and of the
// right-hand sides. So threads that take a system each read and write neighbouring addresses.
#pragma once
#include "elimination.cuh"

namespace gl::banded {

using namespace small;

// A Hermitian matrix is given by one triangle. It must be definite, so it needs no pivoting.
enum class Stored { general, lower, upper };

// One matrix, in LAPACK's band storage, with its elements `count` apart.
template <class T, Stored Form>
struct Band {
  const T* ab;
  i64 n, count;
  int upper;

  // The element `offset` places right of the diagonal in row i, or 0 if that is outside the matrix.
  __device__ T at(i64 i, int offset) const {
    const i64 j = i + offset;
    if (i < 0 || i >= n || j < 0 || j >= n) return T{};
    const bool mirrored = Form == Stored::lower ? offset > 0 : Form == Stored::upper && offset < 0;
    const int row = (Form == Stored::lower ? 0 : upper) + (mirrored ? offset : -offset);
    const T x = ab[(row * n + (mirrored ? i : j)) * count];
    return mirrored ? conj(x) : Form != Stored::general && offset == 0 ? cast<T>(re(x)) : x;
  }

  __device__ static bool is_bad(T pivot) {
    return Form == Stored::general ? is_zero(pivot) : re(pivot) <= 0;
  }
};

// A narrow band, such as a tridiagonal one. A thread takes a matrix, and keeps the rows that a step
// touches in registers. Step j leaves its row of U and then its multipliers, interleaved again.
template <class T, Stored Form, int Lower, int Upper>
struct Narrow {
  static constexpr bool pivoting = Form == Stored::general && Lower > 0;
  static constexpr int width = Lower + Upper + 1, kept = pivoting ? width : Upper + 1;
  // Steps whose loads are in flight together, since each step has to wait for the one before.
  static constexpr int batch = width * sizeof(T) <= 32 ? 4 : width * sizeof(T) <= 64 ? 2 : 1;

  T* factors;
  u8* pivots;
  i64 n, count;

  __device__ T& factor(i64 matrix, i64 step, int place) const {
    return factors[(step * (kept + Lower) + place) * count + matrix];
  }

  __device__ void factorise(const T* ab, i32* failed) const {
    const i64 matrix = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (matrix >= count) return;
    const Band<T, Form> a{ab + matrix, n, count, Upper};
    T w[Lower + 1][width];
    unrolled<Lower * width>([&](int at) {
      const int i = at / width, j = at % width;
      w[i][j] = j - i <= Upper ? a.at(i, j - i) : T{};
    });
    bool bad = false;
    for (i64 first = 0; first < n; first += batch) {
      T rows[batch][width];
      unrolled<batch * width>([&](int at) {
        rows[at / width][at % width] = a.at(first + at / width + Lower, at % width - Lower);
      });
      unrolled<batch>([&](int k) {
        const i64 step = first + k;
        if (step >= n) return;
        unrolled<width>([&](int j) { w[Lower][j] = rows[k][j]; });
        if constexpr (pivoting) pivots[step * count + matrix] = raise_pivot(w);
        bad |= a.is_bad(w[0][0]);
        T top[width];
        unrolled<width>([&](int j) { top[j] = w[0][j]; });
        unrolled<kept>([&](int j) { factor(matrix, step, j) = top[j]; });
        // The rows move up and left as they are eliminated, so that indices stay constant.
        unrolled<Lower>([&](int i) {
          const T multiplier = quotient(w[i + 1][0], top[0]);
          factor(matrix, step, kept + i) = multiplier;
          unrolled<width - 1>([&](int j) {
            w[i][j] = j + 1 < kept ? w[i + 1][j + 1] - multiplier * top[j + 1] : w[i + 1][j + 1];
          });
          w[i][width - 1] = T{};
        });
      });
    }
    failed[matrix] = bad;
  }

  // Replaces each of `columns` right-hand sides, of which number c belongs to matrix c % count.
  __device__ void solve(T* b, i64 columns) const {
    const i64 column = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (column >= columns) return;
    if constexpr (Lower > 0) forward(column % count, b + column, columns);
    backward(column % count, b + column, columns);
  }

 private:
  // Swaps the best row to the top, and returns where it was.
  __device__ static int raise_pivot(T (&w)[Lower + 1][width]) {
    Real<T> best = weight(w[0][0]);
    int from = 0;
    unrolled<Lower>([&](int i) {
      if (weight(w[i + 1][0]) > best) best = weight(w[i + 1][0]), from = i + 1;
    });
    unrolled<Lower * width>([&](int at) {
      exchange(w[0][at % width], w[at / width + 1][at % width], at / width + 1 == from);
    });
    return from;
  }

  __device__ void forward(i64 matrix, T* b, i64 stride) const {
    T y[Lower + 1];
    unrolled<Lower>([&](int i) { y[i] = i < n ? b[i * stride] : T{}; });
    for (i64 first = 0; first < n; first += batch) {
      T next[batch], multipliers[batch][Lower];
      int from[batch];
      unrolled<batch>([&](int k) {
        const i64 step = smaller(first + k, n - 1);
        next[k] = step + Lower < n ? b[(step + Lower) * stride] : T{};
        from[k] = pivoting ? pivots[step * count + matrix] : 0;
        unrolled<Lower>([&](int i) { multipliers[k][i] = factor(matrix, step, kept + i); });
      });
      unrolled<batch>([&](int k) {
        if (first + k >= n) return;
        y[Lower] = next[k];
        unrolled<Lower>([&](int i) { exchange(y[0], y[i + 1], i + 1 == from[k]); });
        const T top = b[(first + k) * stride] = y[0];
        unrolled<Lower>([&](int i) { y[i] = y[i + 1] - multipliers[k][i] * top; });
      });
    }
  }

  __device__ void backward(i64 matrix, T* b, i64 stride) const {
    T x[kept] = {};
    for (i64 first = n - 1; first >= 0; first -= batch) {
      T y[batch], rows[batch][kept];
      unrolled<batch>([&](int k) {
        const i64 step = larger<i64>(first - k, 0);
        y[k] = b[step * stride];
        unrolled<kept>([&](int j) { rows[k][j] = factor(matrix, step, j); });
      });
      unrolled<batch>([&](int k) {
        if (first - k < 0) return;
        unrolled<kept - 1>([&](int back) {
          const int j = kept - 1 - back;
          x[j] = x[j - 1];
          y[k] = y[k] - rows[k][j] * x[j];
        });
        b[(first - k) * stride] = x[0] = quotient(y[k], rows[k][0]);
      });
    }
  }
};

// A band of any width. A block takes a matrix or a right-hand side. Each matrix's factors are
// together, column by column, with room above the band for what pivoting fills in.
template <class T, Stored Form>
struct Wide {
  static constexpr bool pivoting = Form == Stored::general;
  // Columns whose loads are in flight together.
  static constexpr int batch = 4;

  T* factors;
  i32* pivots;
  i64 n, count;
  int lower, upper;

  __device__ int above() const { return upper + pivoting * lower; }
  __device__ i64 height() const { return above() + 1 + lower; }
  // The diagonal element of a column. The rest of the column is before and after it.
  __device__ T* diagonal(i64 matrix, i64 j) const {
    return factors + (matrix * n + j) * height() + above();
  }

  // `lanes` threads, a power of two, share the rows of a column.
  __device__ void factorise(const T* ab, i32* failed, int lanes) const {
    const i64 matrix = blockIdx.x, across = height() - 1;
    const int thread = threadIdx.x, threads = blockDim.x, groups = threads / lanes;
    const Band<T, Form> a{ab + matrix, n, count, upper};
    for (i64 j = thread / lanes; j < n; j += groups) {
      for (int i = thread % lanes - above(); i <= lower; i += lanes) {
        diagonal(matrix, j)[i] = i < -upper ? T{} : a.at(j + i, -i);
      }
    }
    bool bad = false;
    int reach = 0;  // how far right of the diagonal the pivot rows have elements
    for (i64 step = 0; step < n; ++step) {
      __syncthreads();
      T* const corner = diagonal(matrix, step);
      const int left = smaller<i64>(n - 1 - step, height()), rows = smaller(lower, left);
      const int from = pivoting ? best_row(corner, rows) : 0;
      const T pivot = corner[from], displaced = corner[0];
      bad |= a.is_bad(pivot);
      reach = smaller(larger(reach - 1, upper + from), left);
      __syncthreads();
      if (thread == 0) corner[0] = pivot, pivots[matrix * n + step] = from;
      for (int i = 1 + thread; i <= rows; i += threads) {
        corner[i] = quotient(i == from ? displaced : corner[i], pivot);
      }
      for (int j = 1 + thread; from && j <= reach; j += threads) {
        exchange(corner[j * across], corner[j * across + from], true);
      }
      __syncthreads();
      for (int i = 1 + thread % lanes; i <= rows; i += lanes) {
        const T multiplier = corner[i];
        for (int first = 1 + thread / lanes; first <= reach; first += batch * groups) {
          T x[batch] = {};
          unrolled<batch>([&](int k) {
            const int j = first + k * groups;
            if (j <= reach) x[k] = corner[j * across + i] - multiplier * corner[j * across];
          });
          unrolled<batch>([&](int k) {
            const int j = first + k * groups;
            if (j <= reach) corner[j * across + i] = x[k];
          });
        }
      }
    }
    if (thread == 0) failed[matrix] = bad;
  }

  __device__ void solve(T* b, i64 columns) const {
    const i64 matrix = blockIdx.x % count;
    const int thread = threadIdx.x, threads = blockDim.x;
    for (i64 step = 0; step < n; ++step) {
      T* const y = b + step * columns + blockIdx.x;
      const int from = pivots[matrix * n + step], rows = smaller<i64>(lower, n - 1 - step);
      const T top = y[from * columns], displaced = y[0];
      __syncthreads();
      if (thread == 0) y[0] = top;
      for (int i = 1 + thread; i <= rows; i += threads) {
        y[i * columns] = (i == from ? displaced : y[i * columns]) - diagonal(matrix, step)[i] * top;
      }
      __syncthreads();
    }
    for (i64 step = n - 1; step >= 0; --step) {
      T* const y = b + step * columns + blockIdx.x;
      const T* const column = diagonal(matrix, step);
      const T x = quotient(y[0], column[0]);
      __syncthreads();
      if (thread == 0) y[0] = x;
      for (int i = 1 + thread; i <= smaller<i64>(above(), step); i += threads) {
        y[-i * columns] = y[-i * columns] - column[-i] * x;
      }
      __syncthreads();
    }
  }

 private:
  // Each warp searches for itself, which spares a barrier.
  __device__ static int best_row(const T* column, int last) {
    Largest<Real<T>> best;
    const auto merge = [](auto a, auto b) { return a.better(a, b); };
    for (int i = threadIdx.x % kWarp; i <= last; i += kWarp) {
      best = best.better(best, {weight(column[i]), i});
    }
    return ThreadGroup<kWarp, kWarp>::all_reduce<kWarp>(best, merge).place;
  }
};

}  // namespace gl::banded
