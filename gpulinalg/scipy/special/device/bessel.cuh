// Bessel functions of order 0 and 1. The ranges are those of polynomials.cuh.

namespace special {

// J + iY by Hankel's form. The phase is never subtracted from x, which would lose digits.
template <int Order, class T>
__device__ inline Complex<T> hankel(T x, T root, T p, T q) {
  T s, c;
  sincos(x, &s, &c);
  const T along = Order ? s - c : s + c, across = Order ? -(s + c) : s - c;
  return {fma(p, along, -q * across) / root, fma(p, across, q * along) / root};
}

template <int Order, class T>
__device__ inline T bessel_j(T x) {
  // From 8 on, CUDA's own promise only an absolute error of 5e-12.
  const T size = fabs(x);
  if (size < 8) return Order ? j1(x) : j0(x);
  const T u = 1 / size, t = u * u;
  const T p = Order ? hankel_p1(t) : hankel_p0(t), q = u * (Order ? hankel_q1(t) : hankel_q0(t));
  const T value = hankel<Order>(size, sqrt(size), p, q).re;
  return Order && x < 0 ? -value : value;
}

// CUDA's own Y has four long branches below 8, and a warp would run them all.
template <int Order, class T>
__device__ inline T bessel_y(T x) {
  if (x <= 0) return x == 0 ? -infinity<T>() : quiet_nan<T>();
  if (x < 2) {
    const T t = x * x;
    return Order ? fma(log(x), x * j1_near(t), y1_near(t) / x)
                 : fma(log(x), j0_near(t), y0_near(t));
  }
  const T root = sqrt(x), u = 1 / root;
  const T p = Order ? wide_p1(u) : wide_p0(u), q = u * u * (Order ? wide_q1(u) : wide_q0(u));
  return hankel<Order>(x, root, p, q).im;
}

template <int Order, class T>
__device__ inline T near_i(T x) {
  return Order ? x * i1_near(x * x) : i0_near(x * x);
}

// I(x), or if Scaled, I(x) / exp(|x|).
template <int Order, bool Scaled, class T>
__device__ inline T bessel_i(T x) {
  const T size = fabs(x);
  if (size <= 10) return Scaled ? near_i<Order>(x) * exp(-size) : near_i<Order>(x);
  const T u = 1 / size, value = (Order ? copysign(i1_far(u), x) : i0_far(u)) / sqrt(size);
  return Scaled ? value : exp_times(size, value);
}

// K(x), or if Scaled, K(x) exp(x).
template <int Order, bool Scaled, class T>
__device__ inline T bessel_k(T x) {
  if (x == 0) return infinity<T>();
  if (x <= 1) {
    const T singular = log(x) * near_i<Order>(x);
    const T value = Order ? k1_near(x * x) / x + singular : k0_near(x * x) - singular;
    return Scaled ? value * exp(x) : value;
  }
  const T u = 1 / sqrt(x), value = u * (Order ? k1_far(u) : k0_far(u));
  return Scaled ? value : value * exp(-x);
}

}  // namespace special
