// Stable sorting of each row of a dense matrix.
#pragma once
#include "order.cuh"
#include "warp.cuh"

namespace gl {

// These are also in sort_kernel.py.
constexpr u32 kSortBlock = 256;
constexpr u32 kShortRow = 2048;
constexpr u32 kSortTile = 4096;
constexpr u32 kDigits = 256;
constexpr u32 kMostCounted = 8;

// A key and its column. The network below is not stable, so the column breaks ties; that also keeps
// the padding last.
template <class Key>
struct Entry {
  Key key;
  u32 column;

  __device__ bool operator<(Entry other) const {
    if constexpr (sizeof(Key) <= 4) {
      return (u64(key) << 32 | column) < (u64(other.key) << 32 | other.column);
    } else {
      return key < other.key || (key == other.key && column < other.column);
    }
  }
};

// Short rows: a bitonic network in shared memory, on rows padded to `1 << bits`. A thread takes 8
// entries whose places differ in three neighbouring bits, and does those bits' steps in registers.
template <class T>
__device__ inline void sort_short_rows(const T* in, T* out, i64* order, i64 rows, u32 length,
                                       u32 bits) {
  using Key = decltype(sort_key(T()));
  constexpr u32 kEach = 8, kHighestLow = 8;
  static_assert(kShortRow == kEach * kSortBlock && kSortBlock == 1 << kHighestLow);
  // A gap after each 8 entries keeps the threads of a warp in different banks.
  const auto spaced = [](u32 at) { return at + at / kEach; };
  __shared__ Key keys[kShortRow + kSortBlock];
  __shared__ u32 columns[kShortRow + kSortBlock];
  const u32 padded = 1u << bits, me = threadIdx.x;
  const i64 first_row = i64(blockIdx.x) * (kShortRow >> bits);
#pragma unroll
  for (u32 k = 0; k < kEach; ++k) {
    const u32 at = k * kSortBlock + me, column = columns[spaced(at)] = at & (padded - 1);
    const i64 row = first_row + (at >> bits);
    const bool is_inside = row < rows && column < length;
    keys[spaced(at)] = is_inside ? sort_key(in[row * length + column]) : ~Key(0);
  }
  __syncthreads();
  for (u32 run_bits = 1; run_bits <= bits; ++run_bits) {
    // Every other run is sorted descending, until a run is a row.
    const u32 descending = run_bits < bits ? 1u << run_bits : 0;
    for (u32 top = run_bits, low; top; top = low) {
      low = smaller((top - 1) / 3 * 3, kHighestLow);
      const u32 first = (me >> low << low) * kEach + (me & ((1u << low) - 1));
      const u32 start = spaced(first), step = spaced(1u << low);
      Entry<Key> own[kEach];
#pragma unroll
      for (u32 k = 0; k < kEach; ++k) own[k] = {keys[start + k * step], columns[start + k * step]};
#pragma unroll
      for (u32 gap = kEach / 2; gap; gap /= 2) {
        if (gap << low >> top) continue;
#pragma unroll
        for (u32 k = 0; k < kEach; ++k) {
          if (k & gap) continue;
          const Entry<Key> a = own[k], b = own[k + gap];
          const bool swaps = (b < a) != bool((first + (k << low)) & descending);
          own[k] = swaps ? b : a, own[k + gap] = swaps ? a : b;
        }
      }
#pragma unroll
      for (u32 k = 0; k < kEach; ++k)
        keys[start + k * step] = own[k].key, columns[start + k * step] = own[k].column;
      __syncthreads();
    }
  }
#pragma unroll
  for (u32 k = 0; k < kEach; ++k) {
    const u32 at = k * kSortBlock + me, column = at & (padded - 1), source = columns[spaced(at)];
    const i64 row = first_row + (at >> bits);
    if (row >= rows || column >= length) continue;
    if (out) out[row * length + column] = in[row * length + source];
    if (order) order[row * length + column] = source;
  }
}

// Long rows: one pass of a radix sort, a byte at a time from the lowest, in tiles.
// `count` makes each tile's histogram of digits, a scan kernel then turns those into running
// totals, and `scatter` moves the elements to their places.
template <class T>
struct RadixPass {
  static constexpr u32 kEach = kSortTile / kSortBlock, kWarps = kSortBlock / kWarp;
  static_assert(kDigits == kSortBlock, "one thread for each digit");

  const T* in;
  u32* counts;  // (rows, kDigits, tiles)
  u32 length, tiles, shift;

  __device__ i64 row() const { return blockIdx.x / tiles; }
  __device__ u32 start() const { return blockIdx.x % tiles * kSortTile; }
  __device__ u32 digit(T x) const { return u32(sort_key(x) >> shift) % kDigits; }
  __device__ u32* own_count() const {
    return counts + (row() * kDigits + threadIdx.x) * tiles + blockIdx.x % tiles;
  }

  // A block takes `1 << bits` neighbouring tiles, so that their counts of a digit are one write.
  __device__ void count(u32 bits) const {
    __shared__ u32 seen[kMostCounted][kDigits + kWarp / kMostCounted];
    const u32 me = threadIdx.x, groups = ((tiles - 1) >> bits) + 1;
    const u32 first = blockIdx.x % groups << bits, own = smaller(tiles - first, 1u << bits);
    const i64 own_row = blockIdx.x / groups;
    for (u32 tile = 0; tile < own; ++tile) seen[tile][me] = 0;
    __syncthreads();
    for (u32 tile = 0; tile < own; ++tile) {
      const u32 begin = (first + tile) * kSortTile, valid = length - begin;
      const T* source = in + own_row * length + begin;
      T items[kEach];
#pragma unroll
      for (u32 k = 0; k < kEach; ++k) items[k] = source[smaller(k * kSortBlock + me, valid - 1)];
#pragma unroll
      for (u32 k = 0; k < kEach; ++k) {
        if (k * kSortBlock + me < valid) atomicAdd(seen[tile] + digit(items[k]), 1u);
      }
    }
    __syncthreads();
    for (u32 at = me; at < kDigits << bits; at += kSortBlock) {
      const u32 d = at >> bits, tile = at - (d << bits);
      if (tile < own) counts[(own_row * kDigits + d) * tiles + first + tile] = seen[tile][d];
    }
  }

  // Returns the lanes whose digit has this bit as `d` has it. From C++, the compiler makes nearly
  // twice the instructions, which bound the pass.
  __device__ static u32 agreeing(u32 d, u32 bit) {
#ifdef __CUDA_ARCH__
    u32 lanes;
    asm volatile(
        "{.reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
        "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0;}"
        : "=r"(lanes)
        : "r"(d), "r"(bit));
    return lanes;
#else
    return __ballot_sync(~0u, d & bit) ^ (d & bit ? 0 : ~0u);
#endif
  }

  // Returns how many earlier elements of this warp have the digit, and counts this round's.
  __device__ static u32 rank_in_warp(u32 d, u32* seen) {
    u32 peers = ~0u;
#pragma unroll
    for (u32 bit = 1; bit < kDigits; bit *= 2) peers &= agreeing(d, bit);
    const u32 before = seen[d], lower = __popc(peers & ((1u << threadIdx.x % kWarp) - 1));
    __syncwarp();
    if (lower == 0) seen[d] = before + __popc(peers);
    __syncwarp();
    return before + lower;
  }

  // Turns each warp's digit counts into its first places in the sorted tile, and returns the first
  // place of this thread's digit.
  __device__ static u32 place_digits(u32 (*seen)[kDigits]) {
    __shared__ u32 warp_totals[kWarps];
    const u32 me = threadIdx.x, lane = me % kWarp;
    u32 total = 0;
    for (u32 w = 0; w < kWarps; ++w) total += seen[w][me];
    u32 inclusive = total;
    for (u32 distance = 1; distance < kWarp; distance *= 2) {
      const u32 before = from_lane(inclusive, (lane - distance) % kWarp);
      if (lane >= distance) inclusive += before;
    }
    if (lane == kWarp - 1) warp_totals[me / kWarp] = inclusive;
    __syncthreads();
    u32 first = inclusive - total;
    for (u32 w = 0; w < me / kWarp; ++w) first += warp_totals[w];
    for (u32 w = 0, place = first; w < kWarps; ++w) {
      const u32 count = seen[w][me];
      seen[w][me] = place;
      place += count;
    }
    return first;
  }

  // The tile is sorted in shared memory first, so that writes to each digit's run are contiguous.
  // Columns come from `columns_in`, or on the first pass from the position, and go to
  // `columns_out`, or on the last pass to `order`.
  template <bool WithColumns>
  __device__ void scatter(T* out, const u32* columns_in, u32* columns_out, i64* order) const {
    __shared__ u32 seen[kWarps][kDigits], shifts[kDigits];
    __shared__ union {
      T items[kSortTile];
      u32 columns[WithColumns ? kSortTile : 1];
    } staged;
    const u32 me = threadIdx.x, warp = me / kWarp, valid = length - start();
    const u32 mine = warp * kWarp * kEach + me % kWarp;
    const i64 origin = row() * length;
    T items[kEach];
    u32 places[kEach];
#pragma unroll
    for (u32 k = 0; k < kEach; ++k)
      items[k] = in[origin + start() + smaller(mine + k * kWarp, valid - 1)];
    const u32 earlier = me || start() ? own_count()[-1] : 0;
    for (u32 w = 0; w < kWarps; ++w) seen[w][me] = 0;
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < kEach; ++k) {
      // Past the row's end, elements take the last digit, and so the last places.
      const u32 d = mine + k * kWarp < valid ? digit(items[k]) : kDigits - 1;
      places[k] = rank_in_warp(d, seen[warp]) * kDigits + d;  // both in one register
    }
    __syncthreads();
    shifts[me] = earlier - place_digits(seen);
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < kEach; ++k) {
      places[k] = places[k] / kDigits + seen[warp][places[k] % kDigits];
      staged.items[places[k]] = items[k];
    }
    u32 columns[kEach], targets[kEach];
    if constexpr (WithColumns) {
#pragma unroll
      for (u32 k = 0; k < kEach; ++k) {
        const u32 column = start() + smaller(mine + k * kWarp, valid - 1);
        columns[k] = columns_in ? columns_in[origin + column] : column;
      }
    }
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < kEach; ++k) {
      const u32 place = k * kSortBlock + me;
      const T item = staged.items[place];
      targets[k] = shifts[digit(item)] + place;
      if (out && place < valid) out[origin + targets[k]] = item;
    }
    if constexpr (WithColumns) {
      __syncthreads();
#pragma unroll
      for (u32 k = 0; k < kEach; ++k) staged.columns[places[k]] = columns[k];
      __syncthreads();
#pragma unroll
      for (u32 k = 0; k < kEach; ++k) {
        const u32 place = k * kSortBlock + me;
        if (place >= valid) break;
        if (order) {
          order[origin + targets[k]] = staged.columns[place];
        } else {
          columns_out[origin + targets[k]] = staged.columns[place];
        }
      }
    }
  }
};

}  // namespace gl
