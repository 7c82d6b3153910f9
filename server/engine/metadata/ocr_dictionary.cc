#include "engine/metadata/ocr_dictionary.h"

#include <utf8_validity.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "engine/base/abridged_yaml.h"
#include "engine/base/error.h"
#include "engine/base/mention.h"
#include "engine/metadata/bounded_yaml.h"

namespace p2o {
namespace {

// Those of Python's splitlines, with which RapidOCR reads the entries.
constexpr auto kLineBreaks = std::to_array<std::string_view>(
    {"\n", "\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\xC2\x85", "\u2028", "\u2029"});

// Follows the parser's events, as a tree of the document would take a hundred times the file's size.
class DictionaryFinder final : public YAML::EventHandler {
 public:
  OcrDictionary dictionary;
  std::deque<AbridgedYaml::Run> runs;  // Those that are still to be found.

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& text) override {
    if (InDictionary()) AddEntry(mark, text);
    if (InDictionary() && !runs.empty() && runs.front().line == mark.line && runs.front().first == text) {
      for (const std::string_view entry : runs.front().omitted) AddEntry(mark, std::string(entry));
      runs.pop_front();
    }
    if (open_.size() == 2 && IsUnder("name")) dictionary.decoder = text;
    NodeEnded(text);
  }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    RefuseAsEntry(mark);
    NodeEnded();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    if (IsUnder("character_dict") && (open_.size() == 2 || InDictionary()))
      throw InvalidDictionary(Format("the dictionary has an alias in line {}", mark.line + 1));
    NodeEnded();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    RefuseAsEntry(mark);
    open_.push_back({.is_map = false});
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    RefuseAsEntry(mark);
    open_.push_back({.is_map = true});
  }

  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Collection {
    bool is_map;
    std::optional<std::string> key;  // Set while its value is being read.
  };

  bool IsUnder(std::string_view key) const {
    return open_.size() >= 2 && open_[0].key == "PostProcess" && open_[1].key == key;
  }
  bool InDictionary() const { return open_.size() == 3 && IsUnder("character_dict") && !open_[2].is_map; }

  void RefuseAsEntry(const YAML::Mark& mark) const {
    if (InDictionary())
      throw InvalidDictionary(Format("entry {} of the dictionary, near line {}, is not text",
                                     dictionary.entries + 1, mark.line + 1));
  }

  void AddEntry(const YAML::Mark& mark, std::string text) {
    // yaml-cpp gives the escapes \_ and \N in Latin-1.
    if (text.size() == 1 && (text[0] == '\xA0' || text[0] == '\x85')) text.insert(0, "\xC2");
    if (!utf8_range::IsStructurallyValid(text))
      throw InvalidDictionary(Format("line {} is not UTF-8", mark.line + 1));
    if (HasLineBreak(text))
      throw InvalidDictionary(Format("the entry in line {} holds a line break", mark.line + 1));
    if (dictionary.entries++ > 0) dictionary.lines += '\n';
    dictionary.lines += text;
  }

  void Close() {
    open_.pop_back();
    NodeEnded();
  }

  // In a map, keys and values alternate.
  void NodeEnded(const std::string& text = "") {
    if (open_.empty() || !open_.back().is_map) return;
    std::optional<std::string>& key = open_.back().key;
    key = key ? std::nullopt : std::optional(text);
  }

  std::vector<Collection> open_;
};

// Unset if the text is broken, or has a run that is no part of the dictionary.
std::optional<OcrDictionary> ReadAbridged(AbridgedYaml yaml) {
  DictionaryFinder finder;
  finder.runs = std::move(yaml.runs);
  try {
    ParseYaml(yaml.text, finder);
  } catch (const YAML::Exception&) {
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kLimitExceeded) throw;
    return std::nullopt;
  }
  return finder.runs.empty() ? std::optional(std::move(finder.dictionary)) : std::nullopt;
}

}  // namespace

bool HasLineBreak(std::string_view text) {
  const auto may_start_one = [](unsigned char c) { return c < ' ' || c == 0xC2 || c == 0xE2; };
  return std::ranges::any_of(text, may_start_one) &&
         std::ranges::any_of(kLineBreaks, [&](std::string_view end) { return text.contains(end); });
}

std::string DictionaryRemedy() {
  return Format(
      "Give the dictionary that the model was trained with, one entry a line, as {}, or store none with {}.",
      Mention(Option::kMetadata, "character", "@FILE"), Mention(Option::kMetadata, "character", ""));
}

Error InvalidDictionary(std::string message) {
  return {Reason::kInvalidDictionary, std::move(message), DictionaryRemedy()};
}

std::string InferenceConfigName(std::string_view graph_file) {
  return Format("{}inference.yml", graph_file.substr(0, graph_file.rfind('/') + 1));
}

bool HasInferenceConfig(const FileSet& files, std::string_view graph_file) {
  try {
    return files.Find(InferenceConfigName(graph_file)) != nullptr;
  } catch (const Error&) {
    return false;
  }
}

OcrDictionary ReadOcrDictionary(const ByteSource& config) {
  const std::string text = ReadYaml(config);
  if (std::optional<OcrDictionary> quick = ReadAbridged(Abridge(text))) return *std::move(quick);
  DictionaryFinder finder;
  try {
    ParseYaml(text, finder);
  } catch (const YAML::Exception& error) {
    const std::string fault =
        Format("line {} is not valid YAML ({})", error.mark.line + 1, Printable(error.msg));
    if (text.contains("character_dict:")) throw InvalidDictionary(fault);
    throw Error(Reason::kSideFileIgnored, fault, "");
  }
  return std::move(finder.dictionary);
}

}  // namespace p2o
