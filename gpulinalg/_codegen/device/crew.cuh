// What the small-matrix routines share: matrices of fixed size, and the threads that work on one.
#pragma once
#include "ops.cuh"
#include "warp.cuh"

namespace gl {

template <class T>
struct RealOf {
  using Type = T;
};
template <class T>
struct RealOf<Complex<T>> {
  using Type = T;
};
template <class T>
using Real = typename RealOf<T>::Type;

// Rows are an odd number of elements apart, so that a column lies in different banks of shared
// memory. In registers the padding costs nothing.
template <class T, int Rows, int Columns>
struct Matrix {
  static constexpr int rows = Rows, columns = Columns;
  T at[Rows][Columns | 1];

  __device__ T* operator[](int row) { return at[row]; }
  __device__ const T* operator[](int row) const { return at[row]; }
};

// The position of the first matrix that failed. `alarm` is in the host's memory, so that the host
// has nothing to fetch if none did.
struct Failure {
  u64 first;
  u64* alarm;
};

// Calls body(0) to body(Count - 1), with indices that the compiler knows.
template <int Count, class Body>
__device__ inline void unrolled(Body body) {
#pragma unroll
  for (int i = 0; i < Count; ++i) body(i);
}

// The block's dynamic shared memory.
#ifdef __CUDA_ARCH__
extern __shared__ Bytes<16, 16> shared_memory[];
#endif

// The Threads threads that work on one matrix of the stack, in a block of Block threads.
//
// A crew of one keeps its matrices in registers, so it must index them with constants. A larger
// crew keeps them in shared memory: it is part of a warp, or else the whole block. Crews that share
// a warp must call `sync` and `sum` equally often, which `any` lets them agree on.
template <int Threads, int Block>
struct Crew {
  static constexpr int size = Threads, per_block = Block / Threads;
  static_assert(Threads <= kWarp || Threads == Block);

  i64 count;

  __device__ int rank() const { return threadIdx.x % Threads; }
  __device__ int number() const { return threadIdx.x / Threads; }
  __device__ i64 first() const { return i64(blockIdx.x) * per_block; }
  // Crews past the end repeat the last matrix, since every thread must reach the barriers.
  __device__ bool is_spare() const { return first() + number() >= count; }
  __device__ i64 matrix() const { return is_spare() ? count - 1 : first() + number(); }

  __device__ void sync() const {
    if constexpr (Threads > kWarp) {
      __syncthreads();
    } else if constexpr (Threads > 1) {
      __syncwarp();
    }
  }

  // Whether it holds for any thread that this one synchronises with.
  __device__ bool any(bool x) const {
    if constexpr (Threads > kWarp) {
      return __syncthreads_or(x);
    } else if constexpr (Threads > 1) {
      return __ballot_sync(~0u, x);
    } else {
      return x;
    }
  }

  // Merges x over each aligned group of Width threads in a warp, and gives all of them the result.
  template <int Width, class T, class Merge>
  __device__ static T across(T x, Merge merge) {
#pragma unroll
    for (u32 bit = 1; bit < Width; bit *= 2) {
      const T other = from_lane(x, (threadIdx.x ^ bit) % kWarp);
      x = threadIdx.x & bit ? merge(other, x) : merge(x, other);
    }
    return x;
  }

  template <int Width>
  __device__ static u32 greatest(u32 x) {
#if __CUDA_ARCH__ >= 800
    if constexpr (Width == kWarp) return __reduce_max_sync(~0u, x);
#endif
    return across<Width>(x, [](u32 a, u32 b) { return larger(a, b); });
  }

  // Calls `body` with this crew's Work, a struct of its matrices.
  template <class Work, class Body>
  __device__ void with(Body body) const {
    if constexpr (Threads == 1) {
      Work work;
      body(work);
    } else {
      body(((Work*)shared_memory)[number()]);
    }
  }

  // Calls put(row, column, value) for each element of this crew's matrix in a stack.
  template <int Rows, int Columns, class T, class Put>
  __device__ void load(const T* stack, Put put) const {
    constexpr int n = Rows * Columns;
    if constexpr (Threads == 1) {
      // The block reads its matrices as one contiguous run, and deals them out in shared memory.
      T* staged = (T*)shared_memory;
      const int valid = int(smaller<i64>(count - first(), Block));
      T items[n];
#pragma unroll
      for (int k = 0; k < n; ++k) {
        items[k] = stack[first() * n + smaller<int>(k * Block + threadIdx.x, valid * n - 1)];
      }
#pragma unroll
      for (int k = 0; k < n; ++k) staged[padded<n>(k * Block + threadIdx.x)] = items[k];
      __syncthreads();
      const T* mine = staged + smaller<int>(threadIdx.x, valid - 1) * (n | 1);
#pragma unroll
      for (int k = 0; k < n; ++k) put(k / Columns, k % Columns, mine[k]);
      __syncthreads();
    } else {
#pragma unroll 8
      for (int k = rank(); k < n; k += Threads)
        put(k / Columns, k % Columns, stack[matrix() * n + k]);
      sync();
    }
  }

  // Writes get(row, column), or NaN if the crew failed, over this crew's matrix in a stack.
  template <int Rows, int Columns, class T, class Get>
  __device__ void store(T* stack, bool failed, Get get) const {
    constexpr int n = Rows * Columns;
    const auto item = [&](int k) {
      return failed ? cast<T>(quiet_nan<f32>()) : cast<T>(get(k / Columns, k % Columns));
    };
    if constexpr (Threads == 1) {
      T* staged = (T*)shared_memory;
      const int valid = int(smaller<i64>(count - first(), Block));
#pragma unroll
      for (int k = 0; k < n; ++k) staged[threadIdx.x * (n | 1) + k] = item(k);
      __syncthreads();
#pragma unroll
      for (int k = 0; k < n; ++k) {
        const int at = k * Block + threadIdx.x;
        if (at < valid * n) stack[first() * n + at] = staged[padded<n>(at)];
      }
      __syncthreads();
    } else {
      sync();
      for (int k = rank(); k < n && !is_spare(); k += Threads) stack[matrix() * n + k] = item(k);
    }
  }

  // `failure` is null if nobody will look.
  __device__ void report(bool failed, Failure* failure) const {
    if (!failed || !failure || rank()) return;
    if (atomicMin(&failure->first, u64(matrix())) == ~0ull) *failure->alarm = 1;
  }

 private:
  template <int N>
  __device__ static u32 padded(u32 at) {
    return N % 2 ? at : at + at / N;
  }
};

}  // namespace gl
