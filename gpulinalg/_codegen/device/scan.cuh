// Running totals along the middle axis of a dense (outer, length, inner) array, in one pass.
// Totals are combined in a fixed order, so that a rerun gives the same bits.
#pragma once
#include "reduce.cuh"

namespace gl {

constexpr u32 kScanBlock = 256;
// A line is the `length` elements that are scanned together. A thread that walks along one keeps
// this many loads in flight.
constexpr int kScanBatch = 8;

// A partial total that one block publishes for later blocks, in zeroed global memory. Each 32-bit
// word is stored with a ready flag in one 64-bit write, so neither side needs a fence.
template <class State>
struct PublishedTotal {
  volatile u64 flagged[Words<State>::count];

  __device__ void publish(State s) {
    Words<State> w = {};
    memcpy(&w, &s, sizeof s);
    for (int i = 0; i < w.count; ++i) flagged[i] = 1ull << 32 | w.words[i];
  }

  __device__ State wait() const {
    Words<State> w;
    for (u64 ready = 0; !ready;) {
      ready = 1ull << 32;
      for (int i = 0; i < w.count; ++i) {
        const u64 word = flagged[i];
        w.words[i] = u32(word), ready &= word;
      }
    }
    return bit_cast<State>(w);
  }
};

template <class R, class In, class Out>
struct Scan {
  using State = typename R::State;
  const In* in;
  Out* out;
  i64 outer, length, inner;

  __device__ State read(i64 at) const { return cast<State>(cast<Out>(in[at])); }

  // A thread for each line.
  __device__ void by_threads() const {
    const i64 id = i64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (id >= outer * inner) return;
    const i64 start = id / inner * length * inner + id % inner;
    State total;
    for (i64 done = 0; done < length; done += kScanBatch) {
      State x[kScanBatch];
#pragma unroll
      for (int k = 0; k < kScanBatch; ++k) {
        if (done + k < length) x[k] = read(start + (done + k) * inner);
      }
#pragma unroll
      for (int k = 0; k < kScanBatch; ++k) {
        if (done + k >= length) break;
        total = done + k ? R::combine(total, x[k]) : x[k];
        out[start + (done + k) * inner] = cast<Out>(total);
      }
    }
  }

  // Scans the lanes of a warp that are `stride` apart.
  __device__ static State across_warp(State x, u32 stride) {
    const u32 lane = threadIdx.x % kWarp;
    for (u32 distance = stride; distance < kWarp; distance *= 2) {
      const State before = from_lane(x, (lane - distance) % kWarp);
      if (lane >= distance) x = R::combine(before, x);
    }
    return x;
  }

  // A warp for each line, where inner is 1.
  __device__ void by_warps() const {
    const i64 id = (i64(blockIdx.x) * blockDim.x + threadIdx.x) / kWarp, start = id * length;
    if (id >= outer) return;
    const u32 lane = threadIdx.x % kWarp;
    State total;
    for (i64 done = 0; done < length; done += kScanBatch * kWarp) {
      State x[kScanBatch];
#pragma unroll
      for (int k = 0; k < kScanBatch; ++k) {
        const i64 at = done + k * kWarp + lane;
        x[k] = at < length ? read(start + at) : R::identity();
      }
#pragma unroll
      for (int k = 0; k < kScanBatch; ++k) {
        const i64 first = done + k * kWarp;
        if (first >= length) break;
        State running = across_warp(x[k], 1);
        if (first) running = R::combine(total, running);
        if (first + lane < length) out[start + first + lane] = cast<Out>(running);
        total = from_lane(running, kWarp - 1);
      }
    }
  }

  // An exclusive scan over the threads that share a line (see reduce.cuh). Also sets `total` to the
  // total of them all.
  __device__ static State across_team(State x, Team team, State& total) {
    State* warp_totals = (State*)shared_states<sizeof(State)>();
    const u32 lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
    const State inclusive = across_warp(x, team.stride);
    State before = from_lane(inclusive, (lane - team.stride) % kWarp);
    if (lane < team.stride) before = R::identity();
    if (lane + team.stride >= kWarp) warp_totals[warp * kWarp + team.number] = inclusive;
    __syncthreads();
    total = warp_totals[team.number];
    for (u32 w = 1; w < kScanBlock / kWarp; ++w) {
      if (w == warp) before = R::combine(total, before);
      total = R::combine(total, warp_totals[w * kWarp + team.number]);
    }
    __syncthreads();
    return before;
  }

  // Decoupled look-back: returns the total of the line's earlier tiles, given this tile's.
  //
  // The tiles are the leaves of a tree whose nodes have `team.size` children. A tile publishes the
  // total of every node whose last leaf it is. At each level it reads the totals of the earlier
  // siblings, one for each thread. So no chain of waits is longer than the tree is high.
  __device__ static State look_back(State total, Team team, u32 tile, u32 tiles,
                                    PublishedTotal<State>* published, u32 lines) {
    State before = R::identity();
    for (bool completes = true; tiles > 1; tile /= team.size, tiles = (tiles - 1) / team.size + 1) {
      const u32 earlier_siblings = tile % team.size;
      if (completes && team.rank == 0) published[u64(tile) * lines].publish(total);
      completes &= earlier_siblings == team.size - 1;
      State s = R::identity();
      if (team.rank < earlier_siblings)
        s = published[u64(tile - earlier_siblings + team.rank) * lines].wait();
      s = merge_team<R>(s, team.stride, team.size);
      before = R::combine(s, before), total = R::combine(s, total);
      published += u64(tiles) * lines;
    }
    return before;
  }

  // A block for each tile of up to 32 neighbouring lines, with a team for each line. The tile goes
  // through shared memory, where each thread takes `run` successive elements. As that is odd, the
  // threads keep to different banks.
  //
  // `totals` is zeroed memory: 16 bytes for a counter of started blocks, then a PublishedTotal for
  // each of the `nodes` in each line's look-back tree. It is unused if a line is one tile.
  template <int MostRun>
  __device__ void by_tiles(u32 rank_bits, u32 run, u32 tiles, u32 groups, u64 nodes,
                           u64* totals) const {
    __shared__ Out staged[kScanBlock * MostRun];
    __shared__ u32 block_order;
    // Tiles go to blocks in the order that these start, so that none waits for one yet to start.
    if (threadIdx.x == 0) block_order = tiles > 1 ? atomicAdd((u32*)totals, 1u) : blockIdx.x;
    __syncthreads();
    const Team team = Team::down_columns(rank_bits);
    const u32 group = block_order % groups, tile = block_order / groups % tiles,
              outer_index = block_order / groups / tiles;
    const i64 column = i64(group) * team.teams + team.number;
    const i64 row = i64(tile) * run * team.size + team.rank;
    const i64 first = (outer_index * length + row) * inner + column, step = team.size * inner;
    const int count =
        column < inner ? smaller<i64>((length - row + team.size - 1) >> rank_bits, run) : 0;

    In loaded[MostRun] = {};
#pragma unroll
    for (int k = 0; k < MostRun; ++k) {
      if (k < count) loaded[k] = in[first + k * step];
    }
#pragma unroll
    for (int k = 0; k < MostRun; ++k) staged[k * kScanBlock + threadIdx.x] = cast<Out>(loaded[k]);
    __syncthreads();

    Out* const mine = staged + team.rank * run * team.stride + team.number;
    State own = cast<State>(mine[0]), total;
#pragma unroll 6
    for (u32 k = 1; k < run; ++k) own = R::combine(own, cast<State>(mine[k * team.stride]));
    State running = across_team(own, team, total);
    const u32 lines = groups * team.teams;
    auto* published = (PublishedTotal<State>*)(totals + 2) + outer_index * nodes * lines + column;
    running = R::combine(look_back(total, team, tile, tiles, published, lines), running);
    running = row ? R::combine(running, cast<State>(mine[0])) : cast<State>(mine[0]);
    mine[0] = cast<Out>(running);
#pragma unroll 6
    for (u32 k = 1; k < run; ++k) {
      running = R::combine(running, cast<State>(mine[k * team.stride]));
      mine[k * team.stride] = cast<Out>(running);
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < MostRun; ++k) {
      if (k < count) out[first + k * step] = staged[k * kScanBlock + threadIdx.x];
    }
  }
};

}  // namespace gl
