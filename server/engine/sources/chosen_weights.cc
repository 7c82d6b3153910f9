#include "engine/sources/chosen_weights.h"

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/checkpoint/pdparams.h"
#include "engine/checkpoint/read.h"
#include "engine/checkpoint/refit.h"
#include "engine/paddle/model_files.h"
#include "engine/paddle/weights.h"

namespace p2o {
namespace {

void AttachExported(const ModelSource& source, const std::string& graph_file, paddle::Program& program,
                    ChosenWeights& chosen) {
  paddle::RequireReadableWeights(program);
  chosen.weights_file = paddle::FindWeightsFile(*source.files, graph_file, program, source.weights_file);
  paddle::AttachWeights(program, *source.files, graph_file, chosen.weights_file);
  if (!chosen.weights_file.empty()) {
    chosen.files.push_back(chosen.weights_file);
    return;
  }
  for (const paddle::VariableId id : program.weights)
    chosen.files.push_back(paddle::WeightFileName(graph_file, program.variables[id]));
}

}  // namespace

ChosenWeights AttachChosenWeights(const ModelSource& source, const std::string& graph_file,
                                  const v1::ConvertOptions& options, const JobControl& control,
                                  paddle::Program& program) {
  ChosenWeights chosen;
  if (source.checkpoint.files == nullptr) {
    if (!options.only_weights().empty()) {
      throw InvalidOption(
          Format("{} has no effect without {}", Mention(Option::kOnlyWeights), Mention(Option::kCheckpoint)),
          Format("Add {}. To convert part of a graph, use {}.", Mention(Option::kCheckpoint, "CHECKPOINT"),
                 Mention(Option::kOutputs)));
    }
    if (options.same_layer_order()) {
      throw InvalidOption(Format("{} has no effect without {}", Mention(Option::kSameLayerOrder),
                                 Mention(Option::kCheckpoint)),
                          Format("Add {}, or leave it out.", Mention(Option::kCheckpoint, "CHECKPOINT")));
    }
    AttachExported(source, graph_file, program, chosen);
    return chosen;
  }

  const auto& [files, path] = source.checkpoint;
  chosen.checkpoint =
      checkpoint::Read(*files, checkpoint::Locate(*files, path), control.limits, control.stop);
  checkpoint::StructuredNames structured_names;
  const std::string info = paddle::ParameterInfoName(graph_file);
  if (const SharedBytes file = source.files->Find(info)) {
    structured_names = checkpoint::ReadStructuredNames(info, file, control.limits, control.stop);
    chosen.files.push_back(info);
  }
  const checkpoint::RefitOptions choice{{options.only_weights().begin(), options.only_weights().end()},
                                        options.same_layer_order()};
  const checkpoint::Refit refit =
      MatchWeights(program, chosen.checkpoint, structured_names, choice, control.stop);
  if (!refit.is_complete) AttachExported(source, graph_file, program, chosen);
  RequireNoStaleWeights(program, refit.leftovers, control.stop);
  for (const auto& [id, tensor] : refit.weights) program.variables[id].data = tensor;
  chosen.replaced = std::ssize(refit.weights);
  chosen.checkpoint.warnings.append_range(refit.warnings);
  return chosen;
}

}  // namespace p2o
