#include <utility>

#include "engine/base/invalid_option.h"
#include "engine/base/only_errors.h"
#include "engine/checkpoint/read.h"
#include "engine/consumers/choice.h"
#include "engine/graph/opsets.h"
#include "engine/metadata/metadata.h"
#include "engine/onnx/checker.h"
#include "engine/options/half_choices.h"
#include "engine/options/lowering_choices.h"
#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/translation.h"
#include "engine/precision/quantization/quantization.h"
#include "engine/report/artifacts.h"
#include "engine/report/messages.h"
#include "engine/report/stages.h"
#include "engine/sources/chosen_weights.h"

namespace p2o {
namespace {

class Conversion {
 public:
  Conversion(const v1::ConvertOptions& options, const JobControl& control)
      : options_(options), control_(control), profile_(ProfileOf(options)) {}

  v1::Report Run(const ModelSource& source, const OpenArtifact& open) && {
    const LegalModel legal = BuildModel(source);
    AddMetadata(*legal.model, options_, *source.files, graph_file_, declared_outputs_);
    const std::vector<const Value*> ranged = RangesToList(*legal.model, profile_.quantization);
    if (profile_.prepare_names) profile_.prepare_names(*legal.model, ranged);
    Names names(*legal.model);
    Skeleton skeleton;
    stages_.Run(v1::STAGE_CHECK, [&] {
      skeleton = BuildSkeleton(*legal.model, names, legal.opset, Version());
      if (!options_.no_check()) Check(skeleton, control_.stop);
    });
    report_.set_ir_version(skeleton.proto.ir_version());
    if (profile_.side_files)
      artifacts_.AddSideFiles(profile_.side_files(*legal.model, names, ranged), report_);
    Describe(legal, names);
    stages_.Run(v1::STAGE_WRITE, [&] {
      artifacts_.AddModel(std::move(skeleton), report_);
      artifacts_.Write(open, options_.sha256(), stages_, *report_.mutable_artifacts());
    });
    return std::move(report_);
  }

 private:
  LegalModel BuildModel(const ModelSource& source) {
    paddle::Program program;
    stages_.Run(v1::STAGE_READ, [&] {
      const FileSet& files = *source.files;
      const std::string& graph = graph_file_ = paddle::FindGraphFile(files, source.graph_file);
      program = paddle::ReadProgram(files, graph, control_.limits, CustomOperators(options_), control_.stop);
      const ChosenWeights weights = AttachChosenWeights(source, graph, options_, control_, program);
      checkpoint::VerifyChecksums(weights.checkpoint, control_.stop);
      report_.set_replaced_weight_count(weights.replaced);
      for (const Problem& warning : weights.checkpoint.warnings) *report_.add_warnings() = ToMessage(warning);
    });
    report_.set_format(ToMessage(program.format));
    for (const paddle::VariableId id : program.main.results)
      declared_outputs_.push_back(program.variables[id]);
    Model model(control_.limits, control_.stop);
    const SimplifyOptions simplify{.optimize = !options_.no_optimize(), .verify = control_.verify_graphs};
    Translation translation = Translate(program, options_, profile_, simplify, stages_, model);
    half_ = translation.half;
    return std::move(translation.legal);
  }

  void Describe(const LegalModel& legal, Names& names) {
    report_.set_converter_version(Version());
    *report_.mutable_options() = WithLoweringDefaults(options_);
    ResolveConsumerOptions(profile_, *report_.mutable_options());
    report_.mutable_options()->set_opset(legal.opset);
    if (half_) DescribeHalf(*half_, report_);
    Graph& graph = legal.model->graph();
    for (const Value* input : graph.inputs) *report_.add_inputs() = ToMessage(input, names);
    for (const Value* output : graph.outputs()) *report_.add_outputs() = ToMessage(output, names);
    ForEachNode(graph, [&](const Node& /*node*/) { report_.set_node_count(report_.node_count() + 1); });
    for (const Problem& warning : legal.model->warnings) *report_.add_warnings() = ToMessage(warning);
  }

  const v1::ConvertOptions& options_;
  const JobControl& control_;
  const Profile profile_;
  std::string graph_file_;
  std::vector<paddle::Variable> declared_outputs_;  // Before any cut.
  std::optional<HalfSummary> half_;
  Artifacts artifacts_;
  v1::Report report_;
  const Stages stages_{control_, *report_.mutable_stage_times()};
};

}  // namespace

void ValidateOptions(const v1::ConvertOptions& options) {
  if (options.has_opset() && (options.opset() < kMinOpset || options.opset() > kMaxOpset)) {
    throw InvalidOption(Format("opset {} is not supported", options.opset()),
                        Format("Choose an opset from {} to {}.", kMinOpset, kMaxOpset));
  }
  ValidateLoweringChoices(options);
  ProfileOf(options);
  ValidateHalfChoices(options);
  ValidateMetadata(options);
  ValidateExternalDataName(options.external_data_name());
}

v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options, const OpenArtifact& open,
                   const JobControl& control) {
  ValidateOptions(options);
  return OnlyErrors([&] { return Conversion(options, control).Run(source, open); });
}

}  // namespace p2o
