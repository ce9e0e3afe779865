// Enough of CUDA C++ for g++ to build the generated kernels. No standard header, for speed.
#pragma once

#define __device__
#define __global__
#define __noinline__
#define __launch_bounds__(...)
// Blocks run one after another, so one copy serves all.
#define __shared__ static

using size_t = __SIZE_TYPE__;

struct Dim {
  unsigned x, y, z;
};

extern "C" {
extern Dim threadIdx, blockIdx, blockDim, gridDim;
extern char shared_memory[];
void __syncthreads();
bool __syncthreads_or(bool vote);
unsigned __shfl_sync(unsigned mask, unsigned value, unsigned lane);
unsigned __ballot_sync(unsigned mask, bool vote);
void* memcpy(void*, const void*, __SIZE_TYPE__);
}

inline void __threadfence() {}
inline void __syncwarp() { __ballot_sync(~0u, false); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
template <class T>
T atomicAdd(T* p, T x) {
  const T old = *p;
  *p += x;
  return old;
}
template <class T>
T atomicMin(T* p, T x) {
  const T old = *p;
  if (x < old) *p = x;
  return old;
}
template <class T>
T atomicCAS(T* p, T expected, T x) {
  const T old = *p;
  if (old == expected) *p = x;
  return old;
}
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
template <class T>
T __ldcg(const T* p) {
  return *p;
}
inline unsigned atomicInc(unsigned* p, unsigned top) {
  const unsigned old = *p;
  *p = old >= top ? 0 : old + 1;
  return old;
}

// clang-format off
#define UNARY(name) \
  inline float name(float x) { return __builtin_##name##f(x); } \
  inline double name(double x) { return __builtin_##name(x); }
#define BINARY(name, Second) \
  inline float name(float x, Second(float) y) { return __builtin_##name##f(x, y); } \
  inline double name(double x, Second(double) y) { return __builtin_##name(x, y); }
#define TEST(name) template <class T> bool name(T x) { return __builtin_##name(x); }
#define SAME(T) T
#define INT(T) int
#define INT_POINTER(T) int*
UNARY(fabs) UNARY(sqrt) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2)
UNARY(log10) UNARY(log1p) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(rint)
UNARY(floor) UNARY(ceil) UNARY(trunc)
BINARY(fmod, SAME) BINARY(pow, SAME) BINARY(hypot, SAME) BINARY(atan2, SAME) BINARY(fmax, SAME)
BINARY(fmin, SAME) BINARY(copysign, SAME) BINARY(nextafter, SAME) BINARY(ldexp, INT)
BINARY(frexp, INT_POINTER)
TEST(isnan) TEST(isinf) TEST(isfinite) TEST(signbit)
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline void sincos(double x, double* s, double* c) { *s = sin(x), *c = cos(x); }
inline void sincos(float x, float* s, float* c) { *s = sin(x), *c = cos(x); }
inline void sincospi(double x, double* s, double* c) { sincos(x * 3.141592653589793, s, c); }
inline void __sincosf(float x, float* s, float* c) { *s = sin(x), *c = cos(x); }
UNARY(lgamma) UNARY(tgamma) UNARY(erf) UNARY(erfc) UNARY(exp10)
UNARY(j0) UNARY(j1) UNARY(y0) UNARY(y1)
// clang-format on

// CUDA's functions that the C library lacks, in long double, whose range holds every tail.
namespace long_double {
using Real = long double;
constexpr Real kPi = 3.14159265358979323846264L, kRootPi = 1.77245385090551602729817L;
constexpr Real kRootTwo = 1.41421356237309504880169L;

inline Real sinpi(Real x) {
  const Real whole = __builtin_rintl(x), sine = __builtin_sinl(kPi * (x - whole));
  return __builtin_fmodl(whole, 2) ? -sine : sine;
}
inline Real cospi(Real x) { return sinpi(0.5L - __builtin_fabsl(__builtin_fmodl(x, 2))); }
inline Real normcdf(Real x) { return __builtin_erfcl(-x / kRootTwo) / 2; }
inline Real erfcx(Real x) {
  if (!(x > 10)) return __builtin_expl(x * x) * __builtin_erfcl(x);
  Real fraction = x;
  for (int n = 20; n; --n) fraction = x + n / (2 * fraction);
  return 1 / (kRootPi * fraction);
}
// Newton's method, on a function that is concave.
inline Real erfcinv(Real y) {
  if (y > 1) return -erfcinv(2 - y);
  Real x = __builtin_sqrtl(0 - __builtin_logl(y));
  for (int n = 0; n < 9 && y > 0; ++n) {
    const Real miss = y > 0.5L ? __builtin_log1pl((1 - y - __builtin_erfl(x)) / y)
                               : __builtin_logl(__builtin_erfcl(x) / y);
    x += miss * erfcx(x) * kRootPi / 2;
  }
  return x;
}
inline Real erfinv(Real y) {
  if (y < 0) return -erfinv(-y);
  return y < 1e-3L ? kRootPi / 2 * y * (1 + kPi * y * y * (1 + 7 * kPi * y * y / 40) / 12)
                   : erfcinv(1 - y);
}
inline Real normcdfinv(Real p) { return -kRootTwo * erfcinv(2 * p); }
}  // namespace long_double

// clang-format off
#define STAND_IN(name) \
  inline float name(float x) { return long_double::name(x); } \
  inline double name(double x) { return long_double::name(x); }
STAND_IN(sinpi) STAND_IN(cospi) STAND_IN(normcdf) STAND_IN(normcdfinv)
STAND_IN(erfcx) STAND_IN(erfinv) STAND_IN(erfcinv)
// clang-format on

namespace gl {
inline float half_to_float(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
template <class T>
unsigned short to_half(T x) {
  return __builtin_bit_cast(unsigned short, _Float16(x));
}
}  // namespace gl

// Calls a kernel with the arguments in a buffer, laid out as the driver expects them.
struct Arguments {
  const char* buffer;
  unsigned long size, at = 0;

  template <class T>
  T next() {
    at = (at + alignof(T) - 1) / alignof(T) * alignof(T) + sizeof(T);
    T value;
    memcpy(&value, buffer + at - sizeof(T), sizeof(T));
    return value;
  }

  template <class... T>
  struct Call {
    Call(void (*kernel)(T...), T... values) { kernel(values...); }
  };

  template <class... T>
  void call(void (*kernel)(T...)) {
    Call<T...>{kernel, next<T>()...};  // braces evaluate left to right
    if (at != size) __builtin_trap();
  }
};
