#include "engine/sources/selection.h"

#include "engine/base/only_errors.h"
#include "engine/metadata/ocr_dictionary.h"
#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "engine/sources/checkpoint_contents.h"
#include "engine/sources/chosen_weights.h"

namespace p2o {

FileSelection SelectForInspect(const ModelSource& source) {
  return OnlyErrors([&] {
    if (auto location = CheckpointInPlaceOfModel(source))
      return FileSelection{.names = std::move(location->files)};
    const std::string graph = paddle::FindGraphFile(*source.files, source.graph_file);
    return FileSelection{.graph_file = graph, .names = {graph}};
  });
}

FileSelection SelectForConvert(const ModelSource& source, const v1::ConvertOptions& options) {
  return OnlyErrors([&] {
    const FileSet& files = *source.files;
    const std::string graph = paddle::FindGraphFile(files, source.graph_file);
    paddle::Program program = paddle::ReadProgram(files, graph, {});
    // Reading the headers is cheap, and saves an upload that could only be refused.
    const ChosenWeights weights = AttachChosenWeights(source, graph, options, {}, program);
    FileSelection selection{.graph_file = graph, .weights_file = weights.weights_file, .names = {graph}};
    if (HasInferenceConfig(files, graph)) selection.names.push_back(InferenceConfigName(graph));
    selection.names.append_range(weights.files);
    return selection;
  });
}

std::vector<std::string> SelectCheckpoint(const CheckpointSource& source) {
  return OnlyErrors([&] { return checkpoint::Locate(*source.files, source.path).files; });
}

}  // namespace p2o
