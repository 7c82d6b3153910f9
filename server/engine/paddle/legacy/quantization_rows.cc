#include <array>
#include <utility>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// These list their stored statistics as outputs, though at inference they leave them as they are.
void KeepStatistics(Operation& operation) { operation.outputs.resize(1); }

// The range that training has left is in a weight that only the output names.
void ReadStoredScale(Operation& operation) {
  operation.inputs.push_back({"stored_scale", std::move(operation.outputs.at(1).variables)});
  KeepStatistics(operation);
}

void ChannelWise(Operation& operation) {
  if (!operation.FindAttribute("is_test")->is_default) ReadStoredScale(operation);
}

constexpr std::string_view kWithScale = "Out OutScale";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"dequantize_abs_max"},
    {"dequantize_linear", "", "", "Y", KeepStatistics},
    {"dequantize_log"},
    {"fake_channel_wise_dequantize_max_abs"},
    {"fake_channel_wise_quantize_abs_max", "", "", kWithScale, ChannelWise},
    {"fake_channel_wise_quantize_dequantize_abs_max", "", "", kWithScale},
    {"fake_dequantize_max_abs"},
    {"fake_quantize_abs_max", "", "", kWithScale},
    {"fake_quantize_dequantize_abs_max", "", "", kWithScale},
    {"fake_quantize_dequantize_moving_average_abs_max", "", "", "Out", KeepStatistics},
    {"fake_quantize_moving_average_abs_max", "", "", "Out", KeepStatistics},
    {"fake_quantize_range_abs_max", "", "", "Out", KeepStatistics},
    {"moving_average_abs_max_scale", "", "", kWithScale, ReadStoredScale},
    {"quantize_linear", "", "", "Y", KeepStatistics},
});

}  // namespace

LegacyRows QuantizationRows() { return kRows; }

}  // namespace p2o::paddle
