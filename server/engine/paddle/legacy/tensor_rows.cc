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

// Older files have one list for each element type, all but one of them empty.
void OneValueList(Operation& operation) {
  for (const char* name :
       {"bool_values", "fp16_values", "fp32_values", "fp64_values", "int32_values", "int64_values"}) {
    AttributeValue list = operation.Take(name);
    if (list != AttributeValue() && list != AttributeValue(std::vector<int64_t>()))
      operation.Set("values", std::move(list));
  }
}

constexpr auto kRows = std::to_array<LegacyRow>({
    {"assign"},
    {"assign_value", "", "", "", OneValueList},
    {"concat", "", "AxisTensor:axis"},
    {"expand_v2", "expand", "Shape:shape expand_shapes_tensor:shape"},
    {"fill_any_like", "full_like"},
    {"fill_constant", "full", "ShapeTensor:shape ShapeTensorList:shape ValueTensor:value", "", ExactValue},
    {"fill_constant_batch_size_like", "full_batch_size_like", "", "", ExactValue},
    {"flatten2", "legacy.flatten"},
    {"flatten_contiguous_range", "flatten"},
    {"index_select", "", "dim:axis"},
    {"lookup_table_v2", "embedding", "Ids:x W:weight"},
    {"pad3d", "", "value:pad_value"},
    {"range", "arange"},
    {"reshape", "", "ShapeTensor:shape Shape:shape"},
    {"reshape2", "reshape", "ShapeTensor:shape Shape:shape"},
    {"roll", "", "ShiftsTensor:shifts"},
    {"set_value", "",
     "Input:x StartsTensorList:starts EndsTensorList:ends StepsTensorList:steps ValueTensor:values", "",
     OneValueList},
    {"shape"},
    {"slice", "", "StartsTensor:starts StartsTensorList:starts EndsTensor:ends EndsTensorList:ends"},
    {"split", "", "AxisTensor:axis SectionsTensorList:sections"},
    {"squeeze2", "squeeze", "axes:axis"},
    {"stack"},
    {"strided_slice", "",
     "Input:x StartsTensor:starts StartsTensorList:starts EndsTensor:ends EndsTensorList:ends "
     "StridesTensor:strides StridesTensorList:strides"},
    {"temporal_shift"},
    {"transpose2", "transpose", "axis:perm"},
    {"unsqueeze2", "unsqueeze", "AxesTensorList:axis AxesTensor:axis axes:axis"},
});

}  // namespace

LegacyRows TensorRows() { return kRows; }

}  // namespace p2o::paddle
