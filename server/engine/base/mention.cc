#include "engine/base/mention.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <array>
#include <utility>

namespace p2o {
namespace {

// A mention is kMark, the option, a comma and hex digits for each value, and kMark again.
constexpr char kMark = '\x01';

// In the order of Option.
constexpr auto kFields = std::to_array<std::string_view>({"backend",
                                                          "bert_config",
                                                          "bert_names",
                                                          "checkpoint",
                                                          "custom_ops",
                                                          "exact_opset",
                                                          "explicit_quantization",
                                                          "external_data",
                                                          "fp16",
                                                          "fp16_io",
                                                          "fuse_quantization",
                                                          "input_shapes",
                                                          "keep_fp32",
                                                          "keep_optimizer",
                                                          "list_tensors",
                                                          "metadata",
                                                          "nms",
                                                          "no_check",
                                                          "no_optimize",
                                                          "only",
                                                          "only_weights",
                                                          "opset",
                                                          "outputs",
                                                          "params_file",
                                                          "renames",
                                                          "same_layer_order",
                                                          "strip_prefix",
                                                          "tensorrt_version"});
static_assert(kFields.size() == std::to_underlying(Option::kTensorrtVersion) + 1);

std::string Marked(Option option, std::vector<std::string> values) {
  return Joinable(
      {.option = std::string(kFields.at(std::to_underlying(option))), .values = std::move(values)});
}

}  // namespace

std::string Mention(Option option) { return Marked(option, {}); }

std::string Mention(Option option, std::string_view value) { return Marked(option, {std::string(value)}); }

std::string Mention(Option option, std::string_view key, std::string_view value) {
  return Marked(option, {std::string(key), std::string(value)});
}

std::string MentionName(std::string_view name) { return Joinable({.values = {std::string(name)}}); }

std::vector<TextPiece> SplitAtMentions(std::string_view text) {
  std::vector<TextPiece> pieces;
  for (const std::string_view part : absl::StrSplit(text, kMark)) {
    TextPiece& piece = pieces.emplace_back();
    if (pieces.size() % 2 == 1) {
      piece.text = part;
      continue;
    }
    const std::vector<std::string_view> fields = absl::StrSplit(part, ',');
    piece.option = fields.front();
    for (size_t i = 1; i < fields.size(); ++i) {
      if (std::string value; absl::HexStringToBytes(fields[i], &value))
        piece.values.push_back(std::move(value));
    }
  }
  return pieces;
}

std::string Joinable(const TextPiece& piece) {
  if (!piece.is_mention()) return piece.text;
  std::string marked = kMark + piece.option;
  for (const std::string& value : piece.values) marked += ',' + absl::BytesToHexString(value);
  return marked + kMark;
}

}  // namespace p2o
