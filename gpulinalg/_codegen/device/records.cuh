// Records too large for registers. A thread holds their addresses, and a loop copies them.
#pragma once
#include "types.cuh"

namespace gl {

// A null address stands for a record of zeros.
struct Reference {
  const void* address = nullptr;

  Reference() = default;
  template <int Size, int Alignment>
  __device__ Reference(const Bytes<Size, Alignment>& record) : address(&record) {}
};

// Nothing is copied to a null address.
struct Copy {
  void* to;
  Reference from;
  i64 bytes;
};

// One copy's source may be another's target, as in a swap. So all load a word before any stores it.
template <int Alignment, int Count>
__device__ inline void copy_records(const Copy (&copies)[Count], i64 most_bytes) {
  using Word = Bytes<Alignment, Alignment>;
#pragma unroll 1
  for (i64 at = 0; at < most_bytes; at += Alignment) {
    Word words[Count] = {};
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      const char* from = (const char*)copies[n].from.address;
      if (from && at < copies[n].bytes) words[n] = *(const Word*)(from + at);
    }
#pragma unroll
    for (int n = 0; n < Count; ++n) {
      char* to = (char*)copies[n].to;
      if (to && at < copies[n].bytes) *(Word*)(to + at) = words[n];
    }
  }
}

}  // namespace gl
