// The Eigen peers. Takes the arguments that src/lib.rs describes, checks the result, and prints the
// time of one call as it describes, or nothing if Eigen has no side of the case.

#include <Eigen/Dense>
#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <unsupported/Eigen/CXX11/Tensor>
#include <vector>

using namespace Eigen;
using C32 = std::complex<float>;
template <class T, int Size = Dynamic>
using Rows = Matrix<T, Size, Size, RowMajor>;

static std::filesystem::path directory;
static double tolerance;
static char** dims;

template <class T>
static T* buffer(size_t len) {
  T* values = new (std::align_val_t(64)) T[len];
  std::fill_n(values, len, T());
  return values;
}

template <class T>
static Map<Vector<T, Dynamic>, Aligned64> read(const std::string& file) {
  size_t bytes = std::filesystem::file_size(directory / file);
  T* values = buffer<T>(bytes / sizeof(T));
  std::ifstream(directory / file, std::ios::binary).read(reinterpret_cast<char*>(values), bytes);
  return {values, Index(bytes / sizeof(T))};
}

template <class T = float>
static auto vector(int input) {
  return read<T>(std::to_string(input));
}

template <class T = float>
static Map<Rows<T>, Aligned64> matrix(int input) {
  auto values = vector<T>(input);
  Index rows = std::atol(dims[input]);
  return {values.data(), rows, values.size() / rows};
}

template <class T = float>
static Map<Rows<T>, Aligned64> output(Index rows, Index columns) {
  return {buffer<T>(rows * columns), rows, columns};
}

template <class T = float>
static Map<Vector<T, Dynamic>, Aligned64> output(Index len) {
  return {buffer<T>(len), len};
}

template <class T>
static void check(const T* result, Index len) {
  auto expected = read<double>("expected");
  using Real = typename NumTraits<T>::Real;
  Map<const Array<Real, Dynamic, 1>> parts(reinterpret_cast<const Real*>(result),
                                           len * sizeof(T) / sizeof(Real));
  if (parts.size() != expected.size() ||
      !((parts.template cast<double>() - expected.array()).abs() <= tolerance).all()) {
    std::cerr << "Eigen gave a wrong result\n";
    std::exit(1);
  }
}

// The median of ten samples, or of three slow ones, like the harness in src/lib.rs.
static void measure(auto run) {
  if (std::getenv("CHECK_ONLY")) {
    std::cout << "Eigen = 0\n";
    return;
  }
  auto seconds_per_call = [&](long calls) {
    auto start = std::chrono::steady_clock::now();
    for (long call = 0; call < calls; ++call) {
      run();
      asm volatile("" : : "r"(&run) : "memory");
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  long calls = 1;
  double estimate;
  while ((estimate = seconds_per_call(calls)) * calls < 0.015) calls *= 2;
  std::vector<double> samples(estimate > 0.08 ? 3 : 10);
  for (double& sample : samples) sample = seconds_per_call(1 + long(0.006 / estimate));
  std::ranges::sort(samples);
  size_t count = samples.size();
  std::cout << "Eigen = " << (samples[(count - 1) / 2] + samples[count / 2]) / 2 << '\n';
}

static void time(auto out, auto run) {
  run(out);
  check(out.data(), out.size());
  measure([&] { run(out); });
}

static void time_scalar(auto run) {
  time(output(1), [&](auto& out) { out[0] = run(); });
}

static void loops(const std::string& kernel) {
  if (kernel == "fused" || kernel == "fused-new") {
    auto a = vector(0), b = vector(1), c = vector(2), d = vector(3), e = vector(4);
    auto fused = [&] { return a.cwiseProduct(b) + c.cwiseProduct(d) - e; };
    if (kernel == "fused") time(output(a.size()), [&](auto& out) { out = fused(); });
    else time(VectorXf(), [&](auto& out) { out = VectorXf(fused()); });
  } else if (kernel == "rev-rotate") {
    auto a = vector(0), b = vector(1);
    Index count = a.size() / 3, split = a.size() - count;
    time(output(a.size()), [&](auto& out) {
      out.head(split) = a.tail(split).reverse() + b.tail(split);
      out.tail(count) = a.head(count).reverse() + b.head(count);
    });
  } else if (kernel == "stencil") {
    auto a = matrix(0);
    Index n = a.rows() - 2;
    auto at = [&](Index row, Index column) { return a.block(row, column, n, n); };
    time(output(n, n),
         [&](auto& out) { out = at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4 * at(1, 1); });
  } else if (kernel == "add-transposed") {
    auto a = matrix(0), b = matrix(1);
    time(output(a.rows(), a.cols()), [&](auto& out) { out = a + b.transpose(); });
  } else if (kernel == "permute") {
    using Cube = TensorMap<Tensor<float, 4, RowMajor>>;
    auto a = matrix(0);
    Index n = a.rows();
    time(output(a.size()), [&](auto& out) {
      Cube(out.data(), n, n, n, n) = Cube(a.data(), n, n, n, n).shuffle(std::array{3, 1, 0, 2});
    });
  } else if (kernel == "sum") {
    time_scalar([a = vector(0)] { return a.sum(); });
  } else if (kernel == "dot") {
    time_scalar([a = vector(0), b = vector(1)] { return a.dot(b); });
  } else if (kernel == "max") {
    time_scalar([a = vector(0)] { return a.maxCoeff(); });
  } else if (kernel == "squared-differences") {
    time_scalar([a = vector(0), b = vector(1)] { return (a - b).squaredNorm(); });
  } else if (kernel == "sum-axis-0") {
    auto a = matrix(0);
    time(output(a.cols()), [&](auto& out) { out.transpose() = a.colwise().sum(); });
  } else if (kernel == "sum-axis-1") {
    auto a = matrix(0);
    time(output(a.rows()), [&](auto& out) { out = a.rowwise().sum(); });
  } else if (kernel == "exp-sin") {
    auto a = vector(0), b = vector(1);
    time(output(a.size()), [&](auto& out) { out = a.array().exp() * b.array().sin(); });
  }
}

template <class T>
static void product(const std::string& layouts) {
  auto a = matrix<T>(0), b = matrix<T>(1);
  auto multiply = [&](const auto& left, const auto& right) {
    time(output<T>(left.rows(), right.cols()), [&](auto& out) { out.noalias() = left * right; });
  };
  if (layouts == "nn") multiply(a, b);
  // Each layout is slow to compile, so only those of the cases are here.
  if constexpr (std::is_floating_point_v<T>) {
    if (layouts == "nt") multiply(a, b.transpose());
  }
  if constexpr (std::is_same_v<T, float>) {
    if (layouts == "tn") multiply(a.transpose(), b);
    if (layouts == "tt") multiply(a.transpose(), b.transpose());
  }
  if constexpr (std::is_same_v<T, C32>) {
    if (layouts == "hn") multiply(a.adjoint(), b);
  }
}

template <int Size>
static void constant_products() {
  using Square = Map<Rows<float, Size>, Aligned64>;
  auto a = vector(0), b = vector(1);
  auto multiply = [&](auto& out, Index at) {
    Square(&out[at]).noalias() = Square(&a[at]).lazyProduct(Square(&b[at]));
  };
  if (a.size() == Size * Size) return time(output(a.size()), [&](auto& out) { multiply(out, 0); });
  time(output(a.size()), [&](auto& out) {
    for (Index at = 0; at < a.size(); at += Size * Size) multiply(out, at);
  });
}

static void products(const std::string& kernel) {
  std::string layouts = kernel.substr(kernel.size() - 2);
  if (kernel.starts_with("product/f32")) product<float>(layouts);
  else if (kernel.starts_with("product/f64")) product<double>(layouts);
  else if (kernel.starts_with("product/c32")) product<C32>(layouts);
  else if (kernel.starts_with("product/i32")) product<int>(layouts);
  else if (kernel == "constant-product" || kernel == "batched-product") {
    std::string(dims[0]).ends_with("4x4") ? constant_products<4>() : constant_products<8>();
  } else if (kernel == "min-plus") {
    auto a = matrix(0), b = matrix(1);
    time(output(a.rows(), b.cols()), [&](auto& out) {
      out.setConstant(INFINITY);
#pragma omp parallel for
      for (Index i = 0; i < a.rows(); ++i)
        for (Index k = 0; k < a.cols(); ++k)
          out.row(i) = out.row(i).array().min(b.row(k).array() + a(i, k));
    });
  } else if (kernel.starts_with("chain")) {
    auto a = matrix<C32>(0), b = matrix<C32>(1), c = matrix<C32>(2);
    auto out = output<C32>(a.rows(), c.cols());
    Rows<C32> first;
    if (kernel == "chain/written") {
      time(out, [&](auto& out) { out.noalias() = a * (first.noalias() = b.adjoint() * c); });
    } else {
      time(out, [&](auto& out) { out.noalias() = (first.noalias() = a * b.adjoint()) * c; });
    }
  } else if (kernel == "kron-apply") {
    auto a = matrix(0), b = matrix(1), c = matrix(2);
    auto x = vector(3), scratch = output(x.size());
    auto apply = [](auto& to, auto& from, const auto& factor) {
      Index n = factor.rows(), rest = from.size() / n;
      Map<Rows<float>>(to.data(), rest, n).noalias() =
          Map<Rows<float>>(from.data(), n, rest).transpose() * factor.transpose();
    };
    time(output(x.size()), [&](auto& out) {
      apply(out, x, a);
      apply(scratch, out, b);
      apply(out, scratch, c);
    });
  }
}

// Tap by tap over blocks of outputs that stay in the first-level cache.
template <class T>
static void fir() {
  auto x = vector<T>(0), taps = vector<T>(1);
  Index last = taps.size() - 1, block = 2048;
  time(output<T>(x.size() - last), [&](auto& out) {
    for (Index at = 0; at < out.size(); at += block) {
      Index len = std::min(block, out.size() - at);
      out.segment(at, len) = taps[last] * x.segment(at, len);
      for (Index k = 1; k <= last; ++k)
        out.segment(at, len) += taps[last - k] * x.segment(at + k, len);
    }
  });
}

static void signals(const std::string& kernel) {
  if (kernel == "fir/f32") fir<float>();
  else if (kernel == "fir/c32") fir<C32>();
  else if (kernel == "convolve-2d") {
    auto a = matrix(0), taps = matrix(1);
    Index last = taps.rows() - 1, n = a.rows() - last;
    time(output(n, n), [&](auto& out) {
#pragma omp parallel for
      for (Index row = 0; row < n; ++row) {
        out.row(row).setZero();
        for (Index i = 0; i <= last; ++i)
          for (Index j = 0; j <= last; ++j)
            out.row(row) += taps(last - i, last - j) * a.row(row + i).segment(j, n);
      }
    });
  } else if (kernel == "qr") {
    MatrixXcf a = matrix<C32>(0);
    HouseholderQR<MatrixXcf> qr(a);
    Rows<float> moduli = qr.matrixQR().topRows(a.cols()).cwiseAbs().triangularView<Upper>();
    check(moduli.data(), moduli.size());
    measure([&] { qr.compute(a); });
  }
}

int main(int count, char** arguments) {
  if (count < 6) {
    std::cerr << "no case was given: run the benchmarks with scripts/bench\n";
    return 1;
  }
  directory = arguments[1];
  tolerance = std::atof(arguments[3]);
  dims = arguments + 5;
  loops(arguments[2]);
  products(arguments[2]);
  signals(arguments[2]);
}
