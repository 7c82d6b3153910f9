#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/consumers/quirk.h"
#include "engine/graph/opsets.h"

namespace p2o {

class Names;

// What Paddle's quantization becomes. docs/quantization.md compares them.
enum class QuantizationForm : uint8_t {
  kExact,        // Q/DQ just where Paddle has them.
  kFused,        // The pairs that a CPU runtime turns into integer kernels.
  kLayerInputs,  // Plain int8 pairs on the inputs of layers.
  kEverywhere,   // int8 pairs on every tensor.
  kRangesOnly,   // A float graph, whose values carry their ranges.
};

struct Quantization {
  QuantizationForm form = QuantizationForm::kExact;
  bool has_pairs = true;              // If not, activations are rounded by float arithmetic, as in Paddle.
  bool stores_float_weights = false;  // Each goes through a pair, as the consumer takes no int8 constants.
  std::string_view without_range;     // What becomes of a convolution that has none. It completes "so ...".
};

// The values that a side file lists, each with its Value::range.
using Ranged = std::span<const Value* const>;

// What a consumer gets beside the model. Each may be empty.
struct SideFiles {
  std::string calibration_cache;
  std::string ranges;
  std::string build_command;
};

// The names by which a report, and so a build command, knows the files.
inline constexpr std::string_view kModelLabel = "model.onnx";
inline constexpr std::string_view kCacheLabel = "calibration.cache";

// Attention, RMSNormalization, RotaryEmbedding or DeformConv, and the opsets at which a consumer runs it
// well.
struct LargeOperator {
  std::string_view op;
  Between<int> opsets;
};

// All that the engine knows of the consumer that a model is written for.
struct Profile {
  std::string name;                           // For messages.
  Between<Release> versions = {{}, kNewest};  // The file must serve each of them.
  Between<int> opsets = {kMinOpset, kMaxOpset};

  std::vector<Quirk> quirks;                   // The first whose cure changes a node wins.
  std::vector<LargeOperator> large_operators;  // It gets the others written out.
  // Whether it computes an operand in this type. If not, the node is widened, between casts.
  bool (*has_kernel)(const Node&, size_t slot, DType, int opset) = nullptr;
  // Guards that need the whole graph. They run once it has been simplified for the last time.
  std::vector<void (*)(Model&)> graph_guards;
  // What it rejects is a warning rather than a refusal, as its users have plugins and can cut the graph.
  bool only_warns = false;
  // Refuses what only the whole graph shows, before any cure has changed it.
  void (*screen)(Model&, const Profile&) = nullptr;
  // Warns of what concerns no single node.
  void (*review)(Model&, const Profile&) = nullptr;

  Quantization quantization;

  // Either may be empty. The first runs before the model's Names are made, and the second once they are
  // final.
  std::function<void(Model&, Ranged)> prepare_names;
  std::function<SideFiles(Model&, Names&, Ranged)> side_files;

  bool RunsLargeOperator(std::string_view op, int opset) const;
  // Appends the rows that some of `versions` have.
  void Add(std::span<const Quirk> rows);
  // Appends a row that rejects each operator, if some of `versions` lack them.
  void Lacks(std::span<const std::string_view> ops, Between<Release> lacking = {{}, kNewest});
};

}  // namespace p2o
