// Merging threads' partial results, always in the same order, so that a rerun gives the same bits.
#pragma once
#include "warp.cuh"

namespace gl {

// These three are also in kernel.py and schedule.py.
constexpr u32 kMaxBlock = 512;
constexpr u32 kTickets = 16384;
constexpr u32 kCellBytes = 32;

// The `size` threads of a block that work on the same results, `stride` apart. A block holds
// `teams` of them, and this thread is number `rank` of team `number`. All counts are powers of 2.
struct Team {
  u32 size, stride, rank, number, teams;

  __device__ static Team along_rows(int size_bits) {
    const u32 size = 1u << size_bits;
    return {size, 1, threadIdx.x & (size - 1), threadIdx.x >> size_bits, blockDim.x >> size_bits};
  }

  __device__ static Team down_columns(int size_bits) {
    const u32 teams = blockDim.x >> size_bits;
    return {1u << size_bits, teams, threadIdx.x / teams, threadIdx.x & (teams - 1), teams};
  }
};

// Several states of one reduction, which then share the barriers and waits of a merge.
template <class R, int Count>
struct Bundle {
  struct State {
    typename R::State at[Count];
  };

  __device__ static State identity() {
    State s;
#pragma unroll
    for (int k = 0; k < Count; ++k) s.at[k] = R::identity();
    return s;
  }

  __device__ static State combine(State a, State b) {
#pragma unroll
    for (int k = 0; k < Count; ++k) a.at[k] = R::combine(a.at[k], b.at[k]);
    return a;
  }
};

// One buffer for all states of up to a power of 2 in size, so that many reductions fit in a kernel.
template <int Size>
__device__ inline void* shared_states() {
  if constexpr (Size & (Size - 1)) {
    return shared_states<Size + 1>();
  } else {
    __shared__ Bytes<16, 16> buffer[kMaxBlock * Size / 16];
    return buffer;
  }
}

// Merges the lanes of a warp that are `stride` apart, within each run of `reach`.
template <class R>
__device__ inline typename R::State merge_lanes(typename R::State s, u32 stride, u32 reach, R r) {
  const u32 me = threadIdx.x;
#pragma unroll 1
  for (u32 bit = stride; bit < reach && bit < kWarp; bit *= 2) {
    const auto other = from_lane(s, (me ^ bit) % kWarp);
    s = r.combine(me & bit ? other : s, me & bit ? s : other);
  }
  return s;
}

// Gives every thread the merged state of its team. The whole block must call it. Only the general
// kernel's reduction is an object with contents.
template <class R>
__device__ __noinline__ typename R::State merge_team(typename R::State s, u32 stride, u32 size,
                                                     R r = {}) {
  const u32 me = threadIdx.x, reach = stride * size, step = stride > kWarp ? stride : kWarp;
  s = merge_lanes(s, stride, reach, r);
  if (reach <= step) return s;
  auto* states = (decltype(s)*)shared_states<sizeof s>();
  states[me] = s;
  __syncthreads();
  // The team's lanes in each warp share out the states of its warps.
  const u32 sharers = reach / step < step / stride ? reach / step : step / stride;
  const u32 share = reach / sharers, first = (me & ~(reach - step)) + me / stride % sharers * share;
  s = states[first];
#pragma unroll 1
  for (u32 k = step; k < share; k += step) s = r.combine(s, states[first + k]);
  __syncthreads();
  return merge_lanes(s, stride, stride * sharers, r);
}

// Where the blocks of one grid column leave their states for the last of them to merge.
struct Scratch {
  u32 tickets[kTickets];
  Bytes<kCellBytes, 16> cells[1];

  __device__ void* cell(Team team, u32 state, u32 split) {
    const u32 row = (state * gridDim.x + blockIdx.x) * team.teams + team.number;
    return cells + row * gridDim.y + split;
  }

  template <class State>
  __device__ void leave(Team team, u32 state, State s) {
    static_assert(sizeof(State) <= kCellBytes);
    if (team.rank == 0) *(State*)cell(team, state, blockIdx.y) = s;
  }

  // The count wraps to 0 at the last block, ready for the next launch.
  __device__ bool is_last_block() {
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) last = atomicInc(tickets + blockIdx.x, gridDim.y - 1) == gridDim.y - 1;
    __syncthreads();
    __threadfence();
    return last;
  }

  template <class R>
  __device__ __noinline__ typename R::State collect(Team team, u32 state, R r = {}) {
    auto s = r.identity();
    // One block does this while the device idles, so it keeps many loads in flight.
    constexpr int batch = sizeof s > 8 ? 4 : 8;
#pragma unroll 1
    for (u32 first = team.rank; first < gridDim.y; first += batch * team.size) {
      Words<decltype(s)> w[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const u32 split = first + k * team.size;
        const u32* words = (u32*)cell(team, state, split < gridDim.y ? split : first);
        // Read past this multiprocessor's cache, as other blocks wrote it.
        for (int i = 0; i < w->count; ++i) w[k].words[i] = __ldcg(words + i);
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (first + k * team.size < gridDim.y) s = r.combine(s, bit_cast<decltype(s)>(w[k]));
      }
    }
    return merge_team(s, team.stride, team.size, r);
  }
};

}  // namespace gl
