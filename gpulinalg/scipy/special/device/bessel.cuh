// Bessel functions of order 0 and 1. The ranges are those of polynomials.cuh.

namespace special {

// CUDA's own J and Y promise only an absolute error of 5e-12 from here on.
constexpr int kHankelFrom = 8;

// J + iY by Hankel's form. The phase is never subtracted from x, which would lose digits.
template <int Order, class T>
__device__ inline Complex<T> hankel(T x) {
  const T u = 1 / x, t = u * u, root = sqrt(x);
  const T p = Order ? hankel_p1(t) : hankel_p0(t), q = u * (Order ? hankel_q1(t) : hankel_q0(t));
  T s, c;
  sincos(x, &s, &c);
  const T along = Order ? s - c : s + c, across = Order ? -(s + c) : s - c;
  return {fma(p, along, -q * across) / root, fma(p, across, q * along) / root};
}

template <int Order, class T>
__device__ inline T bessel_j(T x) {
  if (fabs(x) < kHankelFrom) return Order ? j1(x) : j0(x);
  const T value = hankel<Order>(fabs(x)).re;
  return Order && x < 0 ? -value : value;
}

template <int Order, class T>
__device__ inline T bessel_y(T x) {
  if (x < 0) return quiet_nan<T>();
  return x < kHankelFrom ? Order ? y1(fabs(x)) : y0(fabs(x)) : hankel<Order>(x).im;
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
