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

// The index of the first matrix that failed. `host_flag` is in mapped host memory and is set on any
// failure, so the host needs no copy from the device when nothing failed.
struct Failure {
  u64 first;
  u64* host_flag;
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

// The Threads threads that work together on one matrix of a stack of `count`, in a block of Block
// threads.
//
// A group of one thread keeps its matrices in registers, so it must index them with constants. A
// larger group, which is part of a warp or else the whole block, keeps them in shared memory, or if
// they are too large for that (InGlobal), in its part of `workspace`.
// Groups in the same warp share its barriers and shuffles, so they must call `sync` and
// `all_reduce` equally often. They use `any` to agree on when to leave a loop.
template <int Threads, int Block, bool InGlobal = false>
struct ThreadGroup {
  static constexpr int size = Threads, per_block = Block / Threads;
  static_assert(Threads <= kWarp || Threads == Block);
  static_assert(!InGlobal || Threads == Block);

  i64 count;
  char* workspace;

  __device__ int rank() const { return threadIdx.x % Threads; }
  __device__ int index() const { return threadIdx.x / Threads; }
  __device__ i64 first() const { return i64(blockIdx.x) * per_block; }
  // Groups past the end of the stack redo its last matrix, since every thread must reach the
  // barriers.
  __device__ bool is_past_end() const { return first() + index() >= count; }
  __device__ i64 matrix() const { return is_past_end() ? count - 1 : first() + index(); }

  __device__ void sync() const {
    if constexpr (Threads > kWarp) {
      __syncthreads();
    } else if constexpr (Threads > 1) {
      __syncwarp();
    }
  }

  // Whether x is true in any thread that this one synchronises with.
  __device__ bool any(bool x) const {
    if constexpr (Threads > kWarp) {
      return __syncthreads_or(x);
    } else if constexpr (Threads > 1) {
      return __ballot_sync(~0u, x);
    } else {
      return x;
    }
  }

  // A butterfly reduction of x over each aligned run of Width lanes. All of them get the result.
  template <int Width, class T, class Merge>
  __device__ static T all_reduce(T x, Merge merge) {
#pragma unroll
    for (u32 bit = 1; bit < Width; bit *= 2) {
      const T other = from_lane(x, (threadIdx.x ^ bit) % kWarp);
      x = threadIdx.x & bit ? merge(other, x) : merge(x, other);
    }
    return x;
  }

  template <int Width>
  __device__ static u32 all_reduce_max(u32 x) {
#if __CUDA_ARCH__ >= 800
    if constexpr (Width == kWarp) return __reduce_max_sync(~0u, x);
#endif
    return all_reduce<Width>(x, [](u32 a, u32 b) { return larger(a, b); });
  }

  // Calls body(work), where Work is a struct of the matrices that this group works on.
  template <class Work, class Body>
  __device__ void with_workspace(Body body) const {
    if constexpr (Threads == 1) {
      Work work;
      body(work);
    } else if constexpr (InGlobal) {
      body(((Work*)workspace)[blockIdx.x]);
    } else {
      body(((Work*)shared_memory)[index()]);
    }
  }

  // Calls put(row, column, value) for each element of this group's matrix in a stack.
  template <int Rows, int Columns, class T, class Put>
  __device__ void load(const T* stack, Put put) const {
    constexpr int n = Rows * Columns;
    if constexpr (Threads == 1) {
      // To coalesce the loads, the block copies all its matrices to shared memory, and each thread
      // then takes its own from there.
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
      const T* own = staged + smaller<int>(threadIdx.x, valid - 1) * (n | 1);
#pragma unroll
      for (int k = 0; k < n; ++k) put(k / Columns, k % Columns, own[k]);
      __syncthreads();
    } else {
#pragma unroll 8
      for (int k = rank(); k < n; k += Threads)
        put(k / Columns, k % Columns, stack[matrix() * n + k]);
      sync();
    }
  }

  // Writes get(row, column), or NaN if the group failed, over this group's matrix in a stack.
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
      for (int k = rank(); k < n && !is_past_end(); k += Threads) stack[matrix() * n + k] = item(k);
    }
  }

  // Records that this matrix failed. `failure` is null if the host will not check.
  __device__ void report(bool failed, Failure* failure) const {
    if (!failed || !failure || rank()) return;
    if (atomicMin(&failure->first, u64(matrix())) == ~0ull) *failure->host_flag = 1;
  }

 private:
  // Where element `at` is staged: matrices of N elements are an odd distance apart, to avoid bank
  // conflicts.
  template <int N>
  __device__ static u32 padded(u32 at) {
    return N % 2 ? at : at + at / N;
  }
};

}  // namespace gl
