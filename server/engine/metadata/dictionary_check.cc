#include "engine/metadata/dictionary_check.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/metadata/ocr_dictionary.h"

namespace p2o {
namespace {

// How many more classes than entries a model has: its decoder's marks, and perhaps a space.
struct Decoder {
  std::string_view name;  // A part of PaddleOCR's, which may start with "Distillation".
  int64_t fewest;
  int64_t most;
};

constexpr Decoder kCtc{"CTCLabelDecode", 1, 2};
constexpr Decoder kAnyDecoder{"", 0, 6};
constexpr auto kDecoders = std::to_array<Decoder>({
    kCtc,
    {"AttnLabelDecode", 2, 3},
    {"SRNLabelDecode", 2, 3},
    {"SARLabelDecode", 2, 4},    // Its head may leave out the padding.
    {"NRTRLabelDecode", 4, 6},   // Its head may have a spare class.
    {"TableLabelDecode", 1, 3},  // Both may add <td></td> and remove <td>.
    {"TableMasterLabelDecode", 3, 5},
});

Decoder DecoderOf(std::string_view name, const Classes& classes) {
  if (name.empty()) return classes.is_decoded_stepwise ? kAnyDecoder : kCtc;
  const auto* const found =
      std::ranges::find_if(kDecoders, [&](const Decoder& each) { return name.ends_with(each.name); });
  return found == kDecoders.end() ? kAnyDecoder : *found;
}

std::optional<int64_t> LastLength(const Value* value) {
  const std::optional<Shape>& shape = value->type.shape;
  return shape && !shape->empty() && shape->back().is_number() ? std::optional(shape->back().value())
                                                               : std::nullopt;
}

// An entry is a character, or a token such as ` colspan="2"`. The result completes "it ...", or is empty.
std::string WhyNoDictionary(std::span<const std::string_view> entries) {
  constexpr size_t kLongestEntry = 64;
  const std::string_view first = absl::StripLeadingAsciiWhitespace(entries.front());
  if (absl::StartsWithIgnoreCase(first, "<!doctype") || absl::StartsWithIgnoreCase(first, "<html"))
    return "is a web page";
  if (first.starts_with("version https://git-lfs")) return "is a Git LFS pointer";
  size_t phrases = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (HasLineBreak(entries[i])) return Format("has a second kind of line break in line {}", i + 1);
    if (entries[i].size() > kLongestEntry) return Format("has {} bytes in line {}", entries[i].size(), i + 1);
    const std::string_view entry = absl::StripAsciiWhitespace(entries[i]);
    phrases += entry.find_first_of(" \t") != std::string_view::npos || entry.ends_with("\",");
  }
  if (2 * std::unordered_set(entries.begin(), entries.end()).size() < entries.size())
    return "repeats most of its lines, or they are empty";
  return 2 * phrases > entries.size() ? "has more than a character on most of its lines" : "";
}

}  // namespace

Classes ClassesOf(Graph& graph) {
  Classes classes;
  bool hides_classes = false;
  for (const Value* output : graph.outputs()) {
    const std::optional<int64_t> length = IsFloat(output->dtype()) ? LastLength(output) : std::nullopt;
    if (length) classes.counts.push_back(*length);
    hides_classes |= !length;
  }
  // A model that returns the chosen characters still has a layer with a result for each class.
  ForEachNode(graph, [&](const Node& node) {
    classes.is_decoded_stepwise |= node.Is("ArgMax") || node.Is("TopK");
    if (!hides_classes || !(node.Is("MatMul") || node.Is("Gemm"))) return;
    if (const std::optional<int64_t> length = LastLength(node.output())) classes.counts.push_back(*length);
  });
  return classes;
}

Classes ClassesOf(std::span<const paddle::Variable> declared_outputs) {
  Classes classes{.is_decoded_stepwise = true};  // For all that is known.
  for (const paddle::Variable& output : declared_outputs) {
    if (!IsFloat(output.dtype) || !output.shape || output.shape->empty() || output.shape->back() < 0)
      return {};
    classes.counts.push_back(output.shape->back());
  }
  return classes;
}

void RequireDictionaryFits(std::string_view lines, std::string_view decoder, const Classes& classes,
                           std::string_view source) {
  const std::vector<std::string_view> entries = absl::StrSplit(absl::StripSuffix(lines, "\n"), '\n');
  if (const std::string fault = WhyNoDictionary(entries); !fault.empty())
    throw InvalidDictionary(Format("the dictionary {} is not one: it {}", source, fault));
  const auto [name, fewest, most] = DecoderOf(decoder, classes);
  if (classes.counts.empty()) return;
  const int64_t count = std::ranges::max(classes.counts);
  const auto fits = [&](int64_t length) {
    const bool is_box = length != count && (length == 4 || length == 8);  // A table's other output.
    const int64_t added = length - std::ssize(entries);
    return !is_box && added >= fewest && added <= most;
  };
  if (std::ranges::any_of(classes.counts, fits)) return;
  std::string remedy = Format("Text would be decoded wrongly. {}", DictionaryRemedy());
  if (decoder.empty() && !classes.is_decoded_stepwise)
    remedy += " If the decoder is not CTC, put its name under PostProcess.name in an inference.yml.";
  throw Error(
      Reason::kDictionaryMismatch,
      Format("the dictionary {} has {} entries, and the model's {} classes need {} to {}", source,
             entries.size(), count, std::max<int64_t>(count - most, 0), std::max<int64_t>(count - fewest, 0)),
      remedy);
}

}  // namespace p2o
