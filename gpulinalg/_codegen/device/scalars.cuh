// Arithmetic that is the same for real and complex numbers, and exact scaling.
#pragma once
#include "thread_group.cuh"

namespace gl::small {

template <class R>
constexpr R kEpsilon = same<R, f32> ? 0x1p-23 : 0x1p-52;
template <class R>
constexpr R kTiny = same<R, f32> ? 0x1p-126 : 0x1p-1022;
// A sum of squares below this may have lost digits to underflow.
template <class R>
constexpr R kFloor = 256 * kTiny<R> / kEpsilon<R>;

template <class T>
__device__ inline Real<T> re(T x) {
  return cast<Real<T>>(x);
}

template <class T>
__device__ inline Real<T> im(T x) {
  if constexpr (is_complex<T>) return x.im;
  return 0;
}

template <class T>
__device__ inline T conj(T x) {
  if constexpr (is_complex<T>) x.im = -x.im;
  return x;
}

template <class T>
__device__ inline T times(T x, Real<T> factor) {
  if constexpr (is_complex<T>) {
    return {x.re * factor, x.im * factor};
  } else {
    return x * factor;
  }
}

// a * b + c.
template <class T>
__device__ inline T mad(T a, T b, T c) {
  if constexpr (is_complex<T>) {
    return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
  } else {
    return fma(a, b, c);
  }
}

template <class T>
__device__ inline Real<T> add_square(T x, Real<T> sum) {
  if constexpr (is_complex<T>) sum = fma(x.im, x.im, sum);
  return fma(re(x), re(x), sum);
}

template <class T>
__device__ inline Real<T> square(T x) {
  return is_complex<T> ? fma(re(x), re(x), im(x) * im(x)) : re(x) * re(x);
}

template <class T>
__device__ inline T reciprocal(T x) {
  return is_complex<T> ? times(conj(x), 1 / square(x)) : cast<T>(1 / re(x));
}

template <class R>
__device__ inline R inverse_root(R x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / sqrt(x);
#endif
}

// The larger of `peak` and the parts of x. NaN counts as infinity.
template <class T>
__device__ inline Real<T> raise_peak(T x, Real<T> peak) {
  if constexpr (is_complex<T>) peak = raise_peak(x.im, peak);
  return isnan(re(x)) ? infinity<Real<T>>() : fmax(peak, fabs(re(x)));
}

// A power of two, as two factors, since it may be out of range itself.
template <class R>
struct Scale {
  R first, second;

  __device__ static Scale of(int exponent) {
    const auto power = [](int e) {
      constexpr int bias = same<R, f32> ? 127 : 1023, fraction = same<R, f32> ? 23 : 52;
      return bit_cast<R>(Unsigned<sizeof(R)>(e + bias) << fraction);
    };
    return {power(exponent / 2), power(exponent - exponent / 2)};
  }

  template <class T>
  __device__ T operator()(T x) const {
    return times(times(x, first), second);
  }
};

template <class R>
__device__ inline int exponent_of(R x) {
  int exponent = 0;
  if (isfinite(x)) frexp(x, &exponent);
  return exponent;
}

template <class T>
__device__ inline bool is_zero(T x) {
  return re(x) == 0 && im(x) == 0;
}

template <class T>
__device__ inline void exchange(T& a, T& b, bool whether) {
  const T x = a, y = b;
  a = whether ? y : x, b = whether ? x : y;
}

}  // namespace gl::small
