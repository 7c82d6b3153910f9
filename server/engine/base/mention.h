#pragma once

// How a problem's message or remedy names an option, so that each client can spell it in its own way.
//
// A mention is a piece of the text between two control characters. Printable() lets none through, so no name
// from a model can pose as one. Never pass a text that has mentions through Printable().

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace p2o {

// Fields of the API's options and headers.
enum class Option : uint8_t {
  kBackend,
  kBertConfig,
  kBertNames,
  kCheckpoint,
  kCustomOps,
  kExactOpset,
  kExplicitQuantization,
  kExternalData,
  kFp16,
  kFp16Io,
  kFuseQuantization,
  kInputShapes,
  kKeepFp32,
  kKeepOptimizer,
  kListTensors,
  kMetadata,
  kNms,
  kNoCheck,
  kNoOptimize,
  kOnly,
  kOnlyWeights,
  kOpset,
  kOutputs,
  kParamsFile,
  kRenames,
  kSameLayerOrder,
  kStripPrefix,
  kTensorrtVersion,
};

// The option alone: --opset.
std::string Mention(Option option);
// With a value, raw as the user would mean it: --opset 17, --nms none, --custom-op NAME.
std::string Mention(Option option, std::string_view value);
// With one entry of a mapping: --rename OLD=NEW, --input-shape NAME=1,3,640,640, --metadata KEY=VALUE.
std::string Mention(Option option, std::string_view key, std::string_view value);
// A name that is offered as the value of some option.
std::string MentionName(std::string_view name);

// Plain text, or else a mention.
struct TextPiece {
  std::string text;
  std::string option;  // The field's name. Empty for a MentionName.
  std::vector<std::string> values;

  bool is_mention() const { return !option.empty() || !values.empty(); }
};

std::vector<TextPiece> SplitAtMentions(std::string_view text);
// The inverse, for one piece.
std::string Joinable(const TextPiece& piece);

}  // namespace p2o
