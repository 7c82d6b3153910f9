#include <array>
#include <charconv>
#include <utility>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

template <typename Number>
bool ParseWhole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

// `value` is only a float. `str_value`, where there is one, is exact for int64, and may be "-inf" or "nan".
void ExactValue(Operation& operation) {
  const AttributeValue exact = operation.Take("str_value");
  const auto* text = std::get_if<std::string>(&exact);
  if (!text || text->empty()) return;
  if (int64_t integer = 0; ParseWhole(*text, integer)) {
    operation.Set("value", integer);
  } else if (double real = 0; ParseWhole(*text, real)) {
    operation.Set("value", real);
  } else {
    operation.Set("str_value", *text);  // Unread, and so refused.
  }
}

// Older files have one list for each element type, all but one of them empty. Any further one stays unread,
// and so is refused.
void OneValueList(Operation& operation) {
  const auto is_filled = [](const AttributeValue& list) {
    return list != AttributeValue() && list != AttributeValue(std::vector<int64_t>());
  };
  for (const char* name :
       {"bool_values", "fp16_values", "fp32_values", "fp64_values", "int32_values", "int64_values"}) {
    AttributeValue list = operation.Take(name);
    const Attribute* earlier = operation.FindAttribute("values");
    if (is_filled(list))
      operation.Set(earlier && is_filled(earlier->value) ? name : "values", std::move(list));
  }
}

void OldSetValue(Operation& operation, Release writer) {
  if (writer < kPaddle30) operation.Set("minus_one_is_front", 1);
}

void OldStridedSlice(Operation& operation, Release writer) {
  if (writer >= kPaddle30) return;
  operation.Set("minus_one_is_front", 1);
  operation.Set(IsPaddle1(writer) ? "steps_from_lower_end" : "only_minus_one_is_front", 1);
}

// The gradient of a split is a concat that has kept them.
void WithoutSplitAttributes(Operation& operation) {
  for (const char* name : {"num", "sections"}) operation.Take(name);
}

void MainDiagonal(Operation& operation) {
  operation.Set("offset", 0);
  operation.Set("padding_value", 0);
}

void ChooseTriangle(Operation& operation) {
  if (operation.Take("lower") != AttributeValue(0)) operation.type = "tril";
}

void CopyingZeros(Operation& operation, Release writer) {
  if (writer < kPaddle30) operation.Set("zero_always_copies", 1);
}
void FillWithZeros(Operation& operation) { operation.Set("value", 0); }
void TruncatingMean(Operation& operation, Release writer) {
  if (writer < kPaddle33) operation.Set("mean_truncates", 1);
}

constexpr auto kRows = std::to_array<LegacyRow>({
    {"assign"},
    {"assign_value", "", "", "", OneValueList},
    {"broadcast_tensors", "", "X:input"},
    {"concat", "", "AxisTensor:axis", "", WithoutSplitAttributes},
    {"crop"},
    {"crop_tensor", "crop", "Shape:shape ShapeTensor:shape Offsets:offsets OffsetsTensor:offsets"},
    {"diag", "", "Diagonal:x", "", MainDiagonal},
    {"diag_embed"},
    {"diag_v2", "diag"},
    {"diagonal", "", "Input:x"},
    {"empty", "", "ShapeTensor:shape ShapeTensorList:shape"},
    {"expand", "tile", "ExpandTimes:repeat_times expand_times_tensor:repeat_times expand_times:repeat_times"},
    {"expand_as", "legacy.expand_as"},
    {"expand_as_v2", "expand_as"},
    {"expand_v2", "expand", "Shape:shape expand_shapes_tensor:shape"},
    {"eye"},
    {"fill_any_like", "full_like"},
    {"fill_constant", "full", "ShapeTensor:shape ShapeTensorList:shape ValueTensor:value", "", ExactValue},
    {"fill_constant_batch_size_like", "full_batch_size_like", "", "", ExactValue},
    {"fill_diagonal_tensor"},
    {"fill_zeros_like", "full_like", "", "", FillWithZeros},
    {"flatten", "legacy.flatten"},
    {"flatten2", "legacy.flatten"},
    {"flatten_contiguous_range", "flatten"},
    {"flip", "", "dims:axis"},
    {"gather"},
    {"gather_nd"},
    {"graph_send_recv", "send_u_recv", "Src_index:src_index Dst_index:dst_index Out_size:out_size"},
    {"index_add"},
    {"index_put"},
    {"index_sample"},
    {"index_select", "", "dim:axis"},
    {"is_empty"},
    {"linspace", "", "Num:number"},
    {"logspace"},
    {"lookup_table", "legacy.lookup_table", "Ids:x W:weight"},
    {"lookup_table_v2", "embedding", "Ids:x W:weight"},
    {"masked_fill"},
    {"masked_select"},
    {"memcpy"},
    {"meshgrid", "", "X:inputs"},
    {"multiplex", "", "X:inputs Ids:index"},
    {"one_hot", "legacy.one_hot", "depth_tensor:num_classes depth:num_classes"},
    {"one_hot_v2", "one_hot", "depth_tensor:num_classes depth:num_classes"},
    {"pad"},
    {"pad2d", "legacy.pad2d"},
    {"pad3d", "", "value:pad_value"},
    {"pad_constant_like", "legacy.pad_constant_like"},
    {"partial_concat"},
    {"partial_sum"},
    {"print"},
    {"put_along_axis", "",
     "Input:arr Index:indices Value:values Axis:axis Reduce:reduce Include_self:include_self", "", nullptr,
     TruncatingMean},
    {"range", "arange"},
    {"repeat_interleave", "", "RepeatsTensor:repeats Repeats:repeats dim:axis"},
    {"reshape", "", "ShapeTensor:shape Shape:shape", "", nullptr, CopyingZeros},
    {"reshape2", "reshape", "ShapeTensor:shape Shape:shape", "", nullptr, CopyingZeros},
    {"reverse"},
    {"roll", "", "ShiftsTensor:shifts dims:axis"},
    {"scatter", "", "Ids:index"},
    {"scatter_nd_add"},
    {"segment_pool"},
    {"sequence_mask", "", "MaxLenTensor:max_len maxlen:max_len"},
    {"set_value", "",
     "Input:x StartsTensorList:starts EndsTensorList:ends StepsTensorList:steps ValueTensor:values", "",
     OneValueList, OldSetValue},
    {"shape"},
    {"shard_index", "", "X:input"},
    {"share_data", "", "Input:x"},
    {"size", "numel", "Input:x"},
    {"slice", "", "StartsTensor:starts StartsTensorList:starts EndsTensor:ends EndsTensorList:ends"},
    {"split", "", "AxisTensor:axis SectionsTensorList:sections"},
    {"squeeze", "", "axes:axis"},
    {"squeeze2", "squeeze", "axes:axis"},
    {"stack"},
    {"strided_slice", "",
     "Input:x StartsTensor:starts StartsTensorList:starts EndsTensor:ends EndsTensorList:ends "
     "StridesTensor:strides StridesTensorList:strides",
     "", nullptr, OldStridedSlice},
    {"take_along_axis", "", "Input:arr Index:indices Axis:axis"},
    {"temporal_shift"},
    {"tile", "", "RepeatTimes:repeat_times repeat_times_tensor:repeat_times"},
    {"transpose", "", "axis:perm"},
    {"transpose2", "transpose", "axis:perm"},
    {"tril_indices"},
    {"tril_triu", "triu", "", "", ChooseTriangle},
    {"triu_indices"},
    {"unbind", "", "X:input"},
    {"unsqueeze", "", "AxesTensorList:axis AxesTensor:axis axes:axis"},
    {"unsqueeze2", "unsqueeze", "AxesTensorList:axis AxesTensor:axis axes:axis"},
    {"unstack"},
    {"where_index", "nonzero"},
});

}  // namespace

LegacyRows TensorRows() { return kRows; }

}  // namespace p2o::paddle
