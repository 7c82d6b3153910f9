#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// The earlier axis gives the rows, whichever is named first.
void SortsAxes(Operation& operation, Release writer) {
  if (writer < kPaddle31) operation.Set("sorts_axes", int64_t{1});
}

void TraceAxes(Operation& operation) {
  // Paddle 1.8 named them dim1 and dim2. Defaults have filled in the other spelling, after the file's own.
  if (operation.FindAttribute("axis1") < operation.FindAttribute("dim1")) return;
  operation.Set("axis1", operation.Take("dim1"));
  operation.Set("axis2", operation.Take("dim2"));
}

// Later releases give no residuals for "gelsy".
void ResidualsForAnyDriver(Operation& operation, Release writer) {
  if (writer < kPaddle311) operation.Set("residuals_for_any_driver", int64_t{1});
}

// Later releases give int64, whatever the file declares.
void NarrowRank(Operation& operation, Release writer) {
  if (writer < kPaddle31) operation.Set("dtype", CodeOf(DType::kInt32));
}

// For a single matrix, later releases give a scalar.
void InfoHasAnAxis(Operation& operation, Release writer) {
  if (writer < kPaddle30Beta) operation.Set("info_has_an_axis", int64_t{1});
}

void TransposesVectors(Operation& operation, Release writer) {
  if (writer < kPaddle30Beta) operation.Set("transposes_vectors", int64_t{1});
}

constexpr std::string_view kShapeTensors = "ShapeTensor:shape ShapeTensorList:shape";

constexpr auto kRows = std::to_array<LegacyRow>({
    // Products.
    {"addmm", "", "Alpha:alpha Beta:beta"},
    {"baddbmm", "", "Alpha:alpha Beta:beta"},
    {"bilinear_tensor_product", "bilinear"},
    {"bmm"},
    {"cross", "", "dim:axis"},
    {"dot"},
    {"einsum", "", "Operands:x"},
    {"fc"},
    {"fsp", "legacy.fsp"},
    {"kron"},
    {"matmul", "legacy_matmul", "transpose_X:transpose_x transpose_Y:transpose_y", "", nullptr,
     TransposesVectors},
    {"matmul_v2", "matmul", "trans_x:transpose_x trans_y:transpose_y"},
    {"mul", "matmul_with_flatten"},
    {"multi_dot"},
    {"mv"},
    {"trace", "", "Input:x", "", TraceAxes, SortsAxes},
    // Norms.
    {"clip_by_norm"},
    {"cos_sim", "legacy.cos_sim", "", "Out XNorm YNorm"},
    {"dist"},
    {"frobenius_norm", "", "dim:axis"},
    {"l1_norm"},
    {"norm"},
    {"p_norm"},
    {"renorm"},
    {"squared_l2_distance", "legacy.squared_l2_distance"},
    {"squared_l2_norm"},
    // Factorisations and solvers.
    {"cholesky"},
    {"cholesky_solve"},
    {"determinant", "det", "Input:x"},
    {"inverse", "", "Input:x"},
    {"eigh", "", "", "Eigenvalues Eigenvectors"},
    {"eigvalsh", "", "UPLO:uplo", "Eigenvalues Eigenvectors"},
    {"lstsq", "", "", "Solution Residuals Rank SingularValues", nullptr, ResidualsForAnyDriver},
    {"lu", "", "pivots:pivot", "Out Pivots Infos", nullptr, InfoHasAnAxis},
    {"lu_unpack", "", "Pivots:y", "Pmat L U"},
    {"matrix_power"},
    {"matrix_rank", "", "TolTensor:atol_tensor", "", nullptr, NarrowRank},
    {"matrix_rank_atol_rtol", "", "", "out", nullptr, NarrowRank},
    {"qr", "", "", "Q R"},
    {"slogdeterminant", "slogdet", "Input:x"},
    {"solve"},
    {"svd", "", "", "U S VH"},
    {"triangular_solve"},
    // Complex numbers and spectra.
    {"angle"},
    {"as_complex"},
    {"as_real"},
    {"complex", "", "X:real Y:imag"},
    {"conj"},
    {"fft_c2c"},
    {"fft_c2r"},
    {"fft_r2c"},
    {"frame"},
    {"imag"},
    {"overlap_add"},
    {"real"},
    {"stft"},
    // Random numbers.
    {"bernoulli"},
    {"binomial"},
    {"class_center_sample", "", "", "RemappedLabel SampledLocalClassCenter"},
    {"dirichlet"},
    {"exponential", "", "lambda:lam"},
    {"gaussian_inplace"},
    {"gaussian_random", "gaussian", kShapeTensors},
    {"gaussian_random_batch_size_like", "gaussian"},
    {"multinomial"},
    {"nce", "", "", "Cost"},
    {"poisson"},
    {"randint", "", kShapeTensors},
    {"randperm"},
    {"sampling_id", "legacy.sampling_id"},
    {"standard_gamma"},
    {"truncated_gaussian_random"},
    {"uniform_random", "uniform", kShapeTensors},
    {"uniform_random_batch_size_like"},
    {"uniform_random_inplace", "uniform_inplace"},
});

}  // namespace

LegacyRows LinalgRows() { return kRows; }

}  // namespace p2o::paddle
