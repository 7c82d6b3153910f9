#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "engine/paddle/weights.h"
#include "engine/pipeline/ocr_dictionary.h"
#include "engine/pipeline/only_errors.h"
#include "engine/pipeline/pipeline.h"

namespace p2o {

FileSelection SelectForInspect(const ModelSource& source) {
  return OnlyErrors([&] {
    const std::string graph = paddle::FindGraphFile(*source.files, source.graph_file);
    return FileSelection{.graph_file = graph, .names = {graph}};
  });
}

FileSelection SelectForConvert(const ModelSource& source) {
  FileSelection selection = SelectForInspect(source);
  OnlyErrors([&] {
    const FileSet& files = *source.files;
    paddle::Program program = paddle::ReadProgram(files, selection.graph_file, {});
    selection.weights_file =
        paddle::FindWeightsFile(files, selection.graph_file, program, source.weights_file);
    // Reading the headers is cheap, and saves an upload that could only be refused.
    paddle::AttachWeights(program, files, selection.graph_file, selection.weights_file);
    if (HasInferenceConfig(files, selection.graph_file))
      selection.names.push_back(InferenceConfigName(selection.graph_file));
    if (!selection.weights_file.empty()) {
      selection.names.push_back(selection.weights_file);
      return;
    }
    for (const paddle::VariableId id : program.weights) {
      selection.names.push_back(paddle::WeightFileName(selection.graph_file, program.variables[id]));
    }
  });
  return selection;
}

}  // namespace p2o
