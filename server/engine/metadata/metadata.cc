#include "engine/metadata/metadata.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <utf8_validity.h>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/metadata/dictionary_check.h"
#include "engine/metadata/ocr_dictionary.h"

namespace p2o {
namespace {

constexpr const char* kDictionaryKey = "character";  // Where RapidOCR looks.

// With `is_overridden` only the decoder's name is wanted, and a broken file does no harm.
OcrDictionary ReadConfig(Model& model, const FileSet& files, const std::string& name, bool is_overridden) {
  try {
    if (const SharedBytes file = files.Find(name)) return ReadOcrDictionary(*file);
  } catch (const Error& error) {
    if (is_overridden && error.kind() == ErrorKind::kLimitExceeded) return {};
    if (error.kind() != ErrorKind::kInvalidInput) throw;
    if (is_overridden) return {};
    if (error.reason() == Reason::kInvalidDictionary)
      throw InvalidDictionary(Format("the dictionary in {} is broken: {}", Quoted(name), error.what()));
    model.Warn(nullptr, Reason::kSideFileIgnored, Format("{} was not used: {}", Quoted(name), error.what()),
               Format("If the model recognises text, repair the file or give the dictionary with {}.",
                      Mention(Option::kMetadata, "character", "@FILE")));
  }
  return {};
}

// A caller of the API may pass a file's text as it was saved.
std::string AsUnixText(std::string_view text) {
  return absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"), {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace

void ValidateMetadata(const v1::ConvertOptions& options) {
  for (const auto& [key, value] : options.metadata()) {
    if (!key.empty() && utf8_range::IsStructurallyValid(key) && utf8_range::IsStructurallyValid(value))
      continue;
    throw InvalidOption(
        key.empty() ? "a metadata key is empty" : Format("the metadata {} is not UTF-8", Quoted(key)),
        "Give each entry a key and a value in UTF-8.");
  }
}

void AddMetadata(Model& model, const v1::ConvertOptions& options, const FileSet& files,
                 std::string_view graph_file, std::span<const paddle::Variable> declared_outputs) {
  for (const auto& [key, value] : options.metadata()) model.metadata[key] = value;
  const auto given = model.metadata.extract(kDictionaryKey);
  if (given && given.mapped().empty()) return;
  const std::string config = InferenceConfigName(graph_file);
  OcrDictionary dictionary = ReadConfig(model, files, config, !given.empty());
  if (given) dictionary.lines = AsUnixText(given.mapped());
  if (dictionary.lines.empty()) return;
  const Classes classes = options.outputs().empty() ? ClassesOf(model.graph()) : ClassesOf(declared_outputs);
  RequireDictionaryFits(dictionary.lines, dictionary.decoder, classes,
                        given ? Format("from {}", Mention(Option::kMetadata)) : "in " + Quoted(config));
  model.metadata[kDictionaryKey] = std::move(dictionary.lines);
}

}  // namespace p2o
