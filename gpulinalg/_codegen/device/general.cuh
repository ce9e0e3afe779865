// The general kernel, which reads its program as data. general/assembler.py writes the programs,
// and general/instructions.py adds an instruction for each row of the op and reduction tables.
//
// It gives the bits of a program's own kernel. Both call the same functions, and both fold and
// merge a reduction's elements in the same order.
#pragma once
#include "reduce.cuh"
#include "shift.cuh"
#include "tile.cuh"

namespace gl::general {

// These are also in instructions.py.
constexpr u32 kWords = 511;
constexpr u32 kCells = 64;
constexpr u32 kAxes = 6;
constexpr u32 kMaxLength = 1024;
constexpr u32 kFirstWide = 2048;
// `BUILT_IN` has these in the same order. Every thread takes those up to kElect, at work or not.
enum Opcode {
  kAlign,
  kLoop,
  kRepeat,
  kMerge,
  kLeave,
  kLastBlock,
  kCollect,
  kElect,
  kPosition,
  kLoad,
  kLookUp,
  kStore,
  kScatter
};

// Its result goes to one of the thread's cells. An operand is a cell, or from kCells up a word of
// the statement. A value of over 8 bytes is wide, and takes several neighbours.
struct Instruction {
  u64 bits;

  __device__ u32 opcode() const { return bits & 0xfff; }
  __device__ u32 result() const { return bits >> 12 & 0x7f; }
  __device__ u32 operand(int n) const { return bits >> (19 + 9 * n) & 0x1ff; }
};

// A statement's words are this, its slots and its numbers. Kept axes come first, and the innermost
// of each kind first.
struct Header {
  const u64* code;
  u16 length, words;
  u8 kept, axes, size_bits, along_rows;
  u32 results, blocks, extents[kAxes];
};

// The kernel's argument: statements that run in order. Several need a grid of one block.
struct Queue {
  u64 count, words[kWords];
};

template <class T>
__device__ inline T from_word(u64 word) {
  return bit_cast<T>(Unsigned<sizeof(T)>(word));
}

template <class T>
__device__ inline u64 to_word(T x) {
  return bit_cast<Unsigned<sizeof(T)>>(x);
}

template <class T>
__device__ inline T read(const u64* words) {
  if constexpr (sizeof(T) <= 8) {
    return from_word<T>(*words);
  } else {
    return bit_cast<T>(*(const Bytes<sizeof(T), 8>*)words);
  }
}

template <class T>
__device__ inline void write(u64* words, T x) {
  if constexpr (sizeof(T) <= 8) {
    *words = to_word(x);
  } else {
    *(Bytes<sizeof(T), 8>*)words = bit_cast<Bytes<sizeof(T), 8>>(x);
  }
}

// The generated text defines these two. The first takes the opcodes below kFirstWide.
__device__ u64 apply(u32 opcode, u64 x0, u64 x1, u64 x2);
__device__ void apply_wide(u32 opcode, u64* result, const u64* x0, const u64* x1, const u64* x2,
                           const u64* x3, const u64* x4);

// A reduction of any kind, given the opcode of its identity. The next opcode combines two states.
struct AnyReduction {
  using State = Bytes<kCellBytes, 8>;
  u32 opcode;

  __device__ State identity() const { return applied(opcode, {}, {}); }
  __device__ State combine(State a, State b) const { return applied(opcode + 1, a, b); }

  __device__ __noinline__ static State applied(u32 opcode, State a, State b) {
    if (opcode < kFirstWide) return {apply(opcode, a.words[0], b.words[0], 0)};
    State both[] = {a, b};
    apply_wide(opcode, both->words, both->words, both[1].words, nullptr, nullptr, nullptr);
    return *both;
  }
};

// The numbers of a loop over the reduced axes, from its `Schedule`.
struct Loop {
  u64 turns, items, groups, lane_bits, vector_bits, tile_bits;
};

// One thread's work on one result, or on one element if the program has no long reduction.
struct Machine {
  const u64* words;
  u64* cells;
  u32 index[kAxes];

  __device__ const Header& header() const { return *(const Header*)words; }
  __device__ const u64* word(u32 operand) const { return words + (operand - kCells); }
  __device__ const u64* at(u32 operand) const {
    return operand < kCells ? cells + operand : word(operand);
  }
  __device__ u64 fetch(u32 operand) const {
    if (operand < kCells) return cells[operand];
    return *word(operand);
  }

  __device__ u64 dot_index(const u64* strides) const {
    u64 sum = 0;
#pragma unroll
    for (int k = 0; k < kAxes; ++k) {
      if (k == header().axes) break;
      sum += strides[k] * index[k];
    }
    return sum;
  }

  // Sets the indices of the axes from `first` up to `stop` to the digits of a number.
  __device__ void place(u32 first, u32 stop, Digits<u32> number) {
#pragma unroll
    for (int k = 0; k < kAxes; ++k) {
      if (k < first || k >= stop) continue;
      index[k] = k + 1 == stop ? number.rest : number.take(header().extents[k]);
    }
  }

  // Moves to the element that a `Cursor` gives the thread on this turn. Says whether there is one.
  __device__ bool place_in_row(const Loop& loop, Team team, u32 turn, bool aligned) {
    const u32 lanes = 1 << loop.lane_bits, tile = 1 << loop.tile_bits;
    const u32 item = ((turn >> loop.tile_bits) * gridDim.y + blockIdx.y) * team.size + team.rank;
    const u32 inner = header().kept, extent = header().extents[inner];
    Digits<u32> number{item};
    const u32 lane = number.take_bits(loop.lane_bits);
    const u32 start =
        lanes * tile * (inner + 1 == header().axes ? number.rest : number.take(loop.groups));
    const u32 vector = 1 << loop.vector_bits, e = turn % tile, within = e % vector;
    const bool vectors = aligned && start + lanes * tile <= extent;
    const u32 i =
        start + (e - within) * lanes + (vectors ? lane * vector + within : lane + within * lanes);
    place(inner + 1, header().axes, number);
    place(inner, inner + 1, {i});
    return item < loop.items && i < extent;
  }

  // Loads or stores an element. The operands are an address, then an offset with strides or a
  // guard, then a value to store and the element's size.
  __device__ void move(Instruction now, u64 address, u64 second, u64 value) {
    const u32 opcode = now.opcode(), size = now.operand(3);
    u64* const result = cells + now.result();
    if (opcode <= kLoad || opcode == kStore) {
      address += second + dot_index(word(now.operand(1)) + 1);
    } else if (!u8(second)) {
      if (opcode == kLookUp) result[0] = result[size / 16] = 0;
      return;
    }
    if (opcode == kPosition) {
      *result = address;
    } else if (opcode < kStore) {
      if (size >= 8)
        *result = *(u64*)address;
      else if (size == 4)
        *result = *(u32*)address;
      else if (size == 2)
        *result = *(u16*)address;
      else
        *result = *(u8*)address;
      if (size == 16) result[1] = ((u64*)address)[1];
    } else {
      if (size == 16)
        *(Vector<u64, 2>*)address = {value, fetch(now.operand(2) + 1)};
      else if (size == 8)
        *(u64*)address = value;
      else if (size == 4)
        *(u32*)address = value;
      else if (size == 2)
        *(u16*)address = value;
      else
        *(u8*)address = value;
    }
  }

  // A merge moves states of the largest size. The last operand has the words that this one needs.
  __device__ void keep(Instruction now, AnyReduction::State state) {
#pragma unroll
    for (u32 k = 0; k < kCellBytes / 8; ++k) {
      if (k < now.operand(4)) cells[now.result() + k] = state.words[k];
    }
  }

  // All threads go through the same instructions, so that they meet at the barriers of a merge.
  // Those with nothing to do are not `active`.
  __device__ void run(const u64* code, Team team, bool wanted) {
    using State = AnyReduction::State;
    bool active = wanted, aligned = true;
    u32 turn = 0, loop_start = 0;
    u64 next = code[0];
#pragma unroll 1
    for (u32 counter = 1; counter <= header().length; ++counter) {
      const Instruction now{next};
      next = code[counter];
      const u32 opcode = now.opcode();
      if (!active && opcode > kElect) continue;
      const u64 x0 = fetch(now.operand(0)), x1 = fetch(now.operand(1)), x2 = fetch(now.operand(2));
      u64* const result = cells + now.result();
      if (opcode > kScatter && opcode < kFirstWide) {
        *result = apply(opcode, x0, x1, x2);
      } else if (opcode > kElect && opcode <= kScatter) {
        move(now, x0, x1, x2);
      } else if (opcode >= kFirstWide) {
        apply_wide(opcode, result, at(now.operand(0)), at(now.operand(1)), at(now.operand(2)),
                   at(now.operand(3)), at(now.operand(4)));
      } else if (opcode == kRepeat && ++turn == x0) {
        turn = 0, active = wanted;
      } else if (opcode == kLoop || opcode == kRepeat) {
        if (opcode == kLoop) loop_start = counter;
        next = code[counter = loop_start];
        active = place_in_row(*(const Loop*)word(now.operand(0)), team, turn, aligned) && wanted;
      } else if (opcode == kMerge) {
        const AnyReduction reduction{u32(x0)};
        keep(now, merge_team(read<State>(result), team.stride, team.size, reduction));
      } else if (opcode == kElect) {
        active = wanted && team.rank == 0;
      } else if (opcode == kAlign) {
        aligned &= !((x0 + x1) & x2);
      } else if (gridDim.y > 1) {
        Scratch& scratch = *(Scratch*)x1;
        if (opcode == kLeave) scratch.leave(team, now.operand(3), read<State>(result));
        if (opcode == kLastBlock && !scratch.is_last_block()) return;
        if (opcode == kCollect)
          keep(now, scratch.collect(team, now.operand(3), AnyReduction{u32(x0)}));
      }
    }
  }
};

__device__ inline void run_queue(const Queue& queue) {
  __shared__ u64 code[kMaxLength + 1];
  u64 cells[kCells + kCellBytes / 8];
  const u64* words = queue.words;
#pragma unroll 1
  for (u32 number = 0; number < queue.count; ++number) {
    const Header& header = *(const Header*)words;
    if (number) __syncthreads();
    for (u32 k = threadIdx.x; k < header.length; k += blockDim.x) code[k] = header.code[k];
    __syncthreads();
    const Team team = header.along_rows ? Team::along_rows(header.size_bits)
                                        : Team::down_columns(header.size_bits);
#pragma unroll 1
    for (u32 block = blockIdx.x; block < header.blocks; block += gridDim.x) {
      const u32 result = block * team.teams + team.number;
      if (result >= header.results && header.kept == header.axes) break;
      Machine machine{words, cells};
      machine.place(0, header.kept, {result});
      machine.run(code, team, result < header.results);
    }
    words += header.words;
  }
}

}  // namespace gl::general
