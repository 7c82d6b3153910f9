#include "engine/pipeline/metadata.h"

#include <utf8_validity.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/base/invalid_option.h"
#include "engine/pipeline/ocr_dictionary.h"

namespace p2o {
namespace {

constexpr const char* kDictionaryKey = "character";  // Where RapidOCR looks.

void WarnUnlessItFits(const OcrDictionary& dictionary, std::string_view file, Model& model) {
  // CTC adds a blank and perhaps a space. PaddleOCR's other decoders add up to four marks and the space.
  const bool is_ctc = dictionary.decoder == "CTCLabelDecode";
  const auto fits = [&](int64_t classes) {
    const int64_t added = classes - dictionary.entries;
    return is_ctc ? added == 1 || added == 2 : added >= 0 && added <= 5;
  };
  std::vector<int64_t> classes;
  for (const Value* output : model.graph().outputs()) {
    if (output->rank() > 0 && output->dim(output->rank() - 1).is_number())
      classes.push_back(output->dim(output->rank() - 1).value());
  }
  if (classes.empty() || std::ranges::any_of(classes, fits)) return;
  model.Warn(
      nullptr, "DICTIONARY_MISMATCH",
      Format("the dictionary in {} has {} entries, which do not fit the model's {} classes", Quoted(file),
             dictionary.entries, std::ranges::max(classes)),
      "Text would be decoded wrongly. Use the inference.yml that was exported with this model, or give the "
      "right dictionary with --metadata character=@FILE.");
}

void AddDictionary(Model& model, const FileSet& files, const std::string& name, bool ends_at_classes) {
  std::optional<OcrDictionary> dictionary;
  try {
    if (const SharedBytes file = files.Find(name)) dictionary = ReadOcrDictionary(*file);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kInvalidInput) throw;
    model.Warn(nullptr, "SIDE_FILE_IGNORED", Format("{} was not used: {}", Quoted(name), error.what()),
               "If the model recognises text, repair the file or give the dictionary with --metadata "
               "character=@FILE.");
  }
  if (!dictionary) return;
  if (ends_at_classes) WarnUnlessItFits(*dictionary, name, model);
  model.metadata[kDictionaryKey] = std::move(dictionary->lines);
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
                 std::string_view graph_file) {
  if (!options.metadata().contains(kDictionaryKey))
    AddDictionary(model, files, InferenceConfigName(graph_file), options.outputs().empty());
  for (const auto& [key, value] : options.metadata()) model.metadata[key] = value;
}

}  // namespace p2o
