#include "engine/paddle/legacy/gradient_rows.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

namespace p2o::paddle {
namespace {

// Operators whose output ports have the same names.
struct Row {
  std::string_view names;
  // The ports in PIR's order, less "@GRAD". Bars divide the names that one port has had. Empty for a lone
  // port.
  std::string_view results;
  // If it is not the forward operator's with a suffix.
  std::string_view canonical;
};

constexpr std::string_view kSecondOfProduct = "X|DX Y|DY grad_out|DDOut";

constexpr auto kRows = std::to_array<Row>({
    {"abs_grad acos_grad acosh_grad argsort_grad asin_grad asinh_grad atan_grad atanh_grad brelu_grad "
     "ceil_grad "
     "celu_grad clip_grad concat_grad cos_grad cosh_grad cumsum_grad diagonal_grad dropout_grad einsum_grad "
     "elu_grad erf_grad erfinv_grad exp_grad expand_as_v2_grad expand_grad expand_v2_grad expm1_grad "
     "flatten_contiguous_range_grad floor_grad frobenius_norm_grad gather_grad gather_nd_grad gelu_grad "
     "graph_send_recv_grad hard_shrink_grad hard_sigmoid_grad hard_swish_grad index_sample_grad "
     "index_select_grad leaky_relu_grad log10_grad log1p_grad log2_grad log_grad log_softmax_grad logit_grad "
     "logsigmoid_grad logsumexp_grad lookup_table_v2_grad masked_select_grad mean_grad mish_grad "
     "p_norm_grad pad3d_grad pad_grad pow_grad reciprocal_grad reduce_amax_grad reduce_amin_grad "
     "reduce_max_grad reduce_mean_grad reduce_min_grad reduce_prod_grad reduce_sum_grad relu6_grad relu_grad "
     "repeat_interleave_grad reshape2_grad roll_grad round_grad rsqrt_grad segment_pool_grad selu_grad "
     "sigmoid_grad silu_grad sin_grad sinh_grad slice_grad softmax_grad softplus_grad softshrink_grad "
     "softsign_grad sqrt_grad square_grad squeeze2_grad stack_grad stanh_grad strided_slice_grad swish_grad "
     "take_along_axis_grad tan_grad tanh_grad tanh_shrink_grad thresholded_relu_grad tile_grad top_k_v2_grad "
     "trace_grad transpose2_grad tril_triu_grad trunc_grad unsqueeze2_grad unstack_grad"},
    {"broadcast_tensors_grad determinant_grad inverse_grad lgamma_grad"},
    {"cummax_grad cummin_grad cumprod_grad kthvalue_grad maxout_grad meshgrid_grad rrelu_grad"},
    {"flatten2_grad", "", "flatten_grad"},
    {"norm_grad", "", "legacy.norm_grad"},
    {"atan2_grad bmm_grad cross_grad dist_grad dot_grad elementwise_add_grad elementwise_div_grad "
     "elementwise_fmax_grad elementwise_fmin_grad elementwise_max_grad elementwise_min_grad "
     "elementwise_mul_grad elementwise_pow_grad elementwise_sub_grad lerp_grad matmul_v2_grad "
     "mv_grad where_grad",
     "X|X1 Y|X2|Vec"},
    {"index_add_grad prelu_grad put_along_axis_grad scatter_grad scatter_nd_add_grad set_value_grad",
     "X|Input AddValue|Alpha|Updates|Value|ValueTensor"},
    {"matmul_grad", "X Y", "matmul_grad"},
    {"graph_send_ue_recv_grad solve_grad", "X Y"},
    {"graph_send_uv_grad index_put_grad masked_fill_grad", "x y|value"},
    {"mul_grad", "X Y", "legacy.mul_grad"},
    {"addmm_grad", "Input X Y"},
    {"bilinear_tensor_product_grad", "X Y Weight Bias"},
    {"batch_norm_grad group_norm_grad instance_norm_grad layer_norm_grad", "X Scale Bias"},

    {"abs_double_grad clip_double_grad elementwise_add_grad_grad elementwise_sub_grad_grad "
     "leaky_relu_grad_grad pad3d_double_grad relu_grad_grad reshape2_grad_grad"},
    {"celu_grad_grad cos_double_grad elu_grad_grad log_grad_grad pow_double_grad rsqrt_grad_grad "
     "sigmoid_grad_grad sin_double_grad softplus_double_grad sqrt_grad_grad square_grad_grad tanh_grad_grad",
     "X|Out|DX|DOut|DOutNew grad_out|fwd_grad_out|DDOut"},
    {"elementwise_mul_grad_grad matmul_v2_grad_grad", kSecondOfProduct},
    {"matmul_grad_grad", kSecondOfProduct, "matmul_double_grad"},
    {"mul_grad_grad", kSecondOfProduct, "legacy.mul_double_grad"},
    {"elementwise_div_grad_grad", "Y DOut DDOut"},

    {"cos_triple_grad pow_triple_grad sigmoid_triple_grad sin_triple_grad tanh_triple_grad",
     "X|Out|D_OutNew grad_out|grad_out_forward|fwd_grad_out|D_DOut grad_grad_x|grad_x_grad_forward|D_DDx"},
    {"elementwise_add_triple_grad", "D_DDX D_DDY"},
    {"elementwise_mul_triple_grad matmul_v2_triple_grad",
     "X|D_X|D_X_out Y|D_Y|D_Y_out grad_out|D_DOut|D_DOut_out grad_grad_x|D_DDX|D_DDX_out "
     "grad_grad_y|D_DDY|D_DDY_out"},
});

struct Order {
  std::string_view suffix;
  std::string_view canonical_suffix;
  std::string_view renames;  // For input ports. In the others, "@GRAD" becomes "_grad".
};

constexpr std::string_view kSecondOperands =
    "DDX:grad_x_grad DDY:grad_y_grad DOut:grad_out Out@GRAD:grad_out DX:grad_x";

constexpr auto kOrders = std::to_array<Order>({
    {"_triple_grad", "_triple_grad",
     "DDX:grad_grad_x DDY:grad_grad_y DOut:grad_out D_DX:grad_x_grad D_DOut_New:grad_x_grad "
     "D_DY:grad_y_grad D_DDOut:grad_grad_out_grad"},
    {"_double_grad", "_double_grad", kSecondOperands},
    {"_grad_grad", "_double_grad", kSecondOperands},
    {"_grad", "_grad"},
});

constexpr std::string_view kMark = "@GRAD";

std::vector<std::string_view> Words(std::string_view text, char divider = ' ') {
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(text, divider)) words.emplace_back(word);
  return words;
}

const std::map<std::string_view, const Row*>& Rows() {
  static const auto kByName = [] {
    std::map<std::string_view, const Row*> rows;
    for (const Row& row : kRows) {
      for (const std::string_view name : Words(row.names)) rows.emplace(name, &row);
    }
    return rows;
  }();
  return kByName;
}

std::string_view Unmarked(std::string_view name) {
  return name.ends_with(kMark) ? name.substr(0, name.size() - kMark.size()) : name;
}

std::string OperandName(const std::string& name, const Order& order) {
  for (const std::string_view pair : Words(order.renames)) {
    if (pair.starts_with(name + ':')) return std::string(pair.substr(name.size() + 1));
  }
  if (!name.ends_with(kMark)) return name;
  return order.renames.empty() ? "out_grad" : std::string(Unmarked(name)) + "_grad";
}

std::vector<Port> InOrder(std::vector<Port> ports, std::string_view order) {
  std::erase_if(ports, [](const Port& port) { return port.variables.empty(); });
  std::vector<Port> ordered;
  for (const std::string_view names : Words(order)) {
    const auto found = std::ranges::find_if(ports, [&](const Port& port) {
      return std::ranges::contains(Words(names, '|'), Unmarked(port.name));
    });
    ordered.push_back(found == ports.end() ? Port() : std::move(*found));
    if (found != ports.end()) ports.erase(found);
  }
  ordered.append_range(ports);
  return ordered;
}

// The forward row adds attributes for the quirks of a kernel, and few of those concern the gradient's.
void ExcuseAddedAttributes(Operation& operation, const std::string& forward, Release writer) {
  Operation bare{.source_type = forward};
  TranslateLegacy(bare, writer);
  for (Attribute& attribute : operation.attributes) {
    const Attribute* added = bare.FindAttribute(attribute.name);
    attribute.is_default = attribute.is_default || (added && added->value == attribute.value);
  }
}

void AdaptToWriter(Operation& operation, Release writer) {
  constexpr auto kKinked =
      std::to_array<std::string_view>({"clip_double_grad", "clip_grad", "logit_grad", "max_grad",
                                       "maximum_grad", "min_grad", "minimum_grad"});
  if (writer < kPaddle31 && std::ranges::contains(kKinked, operation.type))
    operation.Set("has_old_kinks", int64_t{1});
  // The attribute has gone, and its default with it.
  if (operation.type == "gather_grad" && !IsKnownToPrecede(writer, kPaddle25)) operation.Take("overwrite");
}

}  // namespace

bool TranslateGradient(Operation& operation, Release writer) {
  if (!operation.source_type.ends_with("_grad")) return false;
  const auto found = Rows().find(operation.source_type);
  if (found == Rows().end()) return false;
  const auto [name, row] = *found;
  const Order& order =
      *std::ranges::find_if(kOrders, [&](const Order& each) { return name.ends_with(each.suffix); });
  const std::string forward(name.substr(0, name.size() - order.suffix.size()));

  for (Port& port : operation.inputs) port.name = OperandName(port.name, order);
  std::vector<Port> results = InOrder(std::exchange(operation.outputs, {}), row->results);
  operation.source_type = forward;
  TranslateLegacy(operation, writer);
  ExcuseAddedAttributes(operation, forward, writer);
  operation.source_type = name;
  operation.outputs = std::move(results);
  operation.type = row->canonical.empty() ? operation.type + std::string(order.canonical_suffix)
                                          : std::string(row->canonical);
  AdaptToWriter(operation, writer);
  return true;
}

std::vector<LegacyName> GradientNames() {
  static const auto kCanonical = [] {
    std::map<std::string_view, std::string> names;
    for (const auto& [name, row] : Rows()) {
      Operation operation{.source_type = std::string(name)};
      TranslateGradient(operation, kPaddle33);
      names.emplace(name, std::move(operation.type));
    }
    return names;
  }();
  std::vector<LegacyName> names;
  names.reserve(kCanonical.size());
  for (const auto& [name, canonical] : kCanonical) names.push_back({name, canonical});
  return names;
}

}  // namespace p2o::paddle
