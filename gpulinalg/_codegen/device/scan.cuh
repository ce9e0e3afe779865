// Running totals along the middle axis of a dense (outer, length, inner) array, in one pass.
// Totals are combined in a fixed order, so that a rerun gives the same bits.
#pragma once
#include "reduce.cuh"

namespace gl {

constexpr u32 kScanBlock = 256;
// Loads in flight for each thread that walks along a line.
constexpr int kScanBatch = 8;

// A state that one block leaves for others, in zeroed memory. Each word travels with its own mark,
// so neither side needs a fence.
template <class State>
struct Letter {
  volatile u64 marked[Words<State>::count];

  __device__ void post(State s) {
    Words<State> w = {};
    memcpy(&w, &s, sizeof s);
    for (int i = 0; i < w.count; ++i) marked[i] = 1ull << 32 | w.words[i];
  }

  __device__ State await() const {
    Words<State> w;
    for (u64 marks = 0; !marks;) {
      marks = 1ull << 32;
      for (int i = 0; i < w.count; ++i) {
        const u64 word = marked[i];
        w.words[i] = u32(word), marks &= word;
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
    for (u32 reach = stride; reach < kWarp; reach *= 2) {
      const State before = from_lane(x, (lane - reach) % kWarp);
      if (lane >= reach) x = R::combine(before, x);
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

  // Returns the merged states of the team's lower ranks, and sets `total` to those of all.
  __device__ static State across_team(State x, Team team, State& total) {
    State* warp_totals = (State*)shared_states<sizeof(State)>();
    const u32 lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
    const State through = across_warp(x, team.stride);
    State before = from_lane(through, (lane - team.stride) % kWarp);
    if (lane < team.stride) before = R::identity();
    if (lane + team.stride >= kWarp) warp_totals[warp * kWarp + team.number] = through;
    __syncthreads();
    total = warp_totals[team.number];
    for (u32 w = 1; w < kScanBlock / kWarp; ++w) {
      if (w == warp) before = R::combine(total, before);
      total = R::combine(total, warp_totals[w * kWarp + team.number]);
    }
    __syncthreads();
    return before;
  }

  // Returns the total of the line's earlier tiles, given this tile's.
  //
  // The tiles are the leaves of a tree, each node of which has a child for each rank of the team. A
  // tile posts the total of every node that it completes, and reads its elder siblings' at each
  // level. So no chain of waits is longer than the tree is high.
  __device__ static State look_back(State total, Team team, u32 tile, u32 tiles,
                                    Letter<State>* letters, u32 lines) {
    State before = R::identity();
    for (bool completes = true; tiles > 1; tile /= team.size, tiles = (tiles - 1) / team.size + 1) {
      const u32 elders = tile % team.size;
      if (completes && team.rank == 0) letters[u64(tile) * lines].post(total);
      completes &= elders == team.size - 1;
      State s = R::identity();
      if (team.rank < elders) s = letters[u64(tile - elders + team.rank) * lines].await();
      s = merge_team<R>(s, team.stride, team.size);
      before = R::combine(s, before), total = R::combine(s, total);
      letters += u64(tiles) * lines;
    }
    return before;
  }

  // A block for each tile of up to 32 neighbouring lines, with a team for each line. The tile goes
  // through shared memory, where each thread takes `run` successive elements. As that is odd, the
  // threads keep to different banks.
  //
  // `board` is zeroed memory for a count, and a letter for each of each line's `nodes`. A line of
  // one tile needs none.
  template <int MostRun>
  __device__ void by_tiles(u32 rank_bits, u32 run, u32 tiles, u32 groups, u64 nodes,
                           u64* board) const {
    __shared__ Out staged[kScanBlock * MostRun];
    __shared__ u32 ticket;
    // Tiles go to blocks in the order that these start, so that none waits for one yet to start.
    if (threadIdx.x == 0) ticket = tiles > 1 ? atomicAdd((u32*)board, 1u) : blockIdx.x;
    __syncthreads();
    const Team team = Team::down_columns(rank_bits);
    const u32 group = ticket % groups, tile = ticket / groups % tiles,
              slab = ticket / groups / tiles;
    const i64 column = i64(group) * team.teams + team.number;
    const i64 row = i64(tile) * run * team.size + team.rank;
    const i64 first = (slab * length + row) * inner + column, step = team.size * inner;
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
    auto* letters = (Letter<State>*)(board + 2) + slab * nodes * lines + column;
    running = R::combine(look_back(total, team, tile, tiles, letters, lines), running);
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
