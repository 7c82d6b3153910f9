#include "cli/paddle2onnx_command.h"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>
#include <stdexcept>

#include "cli/commands.h"
#include "cli/option_values.h"
#include "cli/paddle2onnx_flags.h"
#include "engine/base/invalid_option.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::cli {
namespace {

void RenameByPosition(const std::vector<std::string>& names, const v1::Inspection& graph,
                      v1::ConvertOptions& options) {
  if (std::ssize(names) != graph.outputs_size()) {
    throw InvalidOption(
        Format("--output_names lists {}, and the model has {}", names.size(), graph.outputs_size()),
        "Give one name for each output, or a dict from old names to new ones.");
  }
  for (int i = 0; i < graph.outputs_size(); ++i) {
    v1::Rename& rename = *options.add_renames();
    rename.set_old_name(graph.outputs(i).name());
    rename.set_new_name(names[i]);
  }
}

// "custom" is the domain that Paddle2ONNX gave these nodes.
void KeepUnsupportedOperators(const v1::Inspection& graph, v1::ConvertOptions& options) {
  std::set<std::string> names;
  for (const v1::Problem& problem : graph.problems()) {
    if (FindReason(problem.reason()) == Reason::kUnsupportedOperator ||
        FindReason(problem.reason()) == Reason::kUnsupportedUse)
      names.insert(problem.operator_());
  }
  names.erase("");
  for (const std::string& name : names) {
    v1::CustomOp& custom = *options.add_custom_ops();
    custom.set_operator_(name);
    custom.set_domain("custom");
    std::cerr << Format("note: {0} is kept as the node custom::{0}, for which the runtime needs a kernel\n",
                        Printable(name));
  }
}

bool IsQuantized(const v1::Inspection& graph) {
  return std::ranges::any_of(graph.operators(),
                             [](const auto& entry) { return entry.operator_().contains("quantize"); });
}

ExitCode Convert(const Paddle2OnnxRequest& request, const Arguments& arguments) {
  const v1::ConvertOptions& options = arguments.options;
  std::error_code ignored;
  // Scripts name the weights file even for a model that has none.
  const bool lacks_params = !arguments.params.empty() && !std::filesystem::exists(arguments.params, ignored);
  const bool may_calibrate = options.backend() == v1::BACKEND_TENSORRT &&
                             arguments.calibration_file.empty() && !request.calibration_file.empty();
  if (request.output_names.empty() && !request.paddle_fallback && !lacks_params && !may_calibrate)
    return Run(arguments);

  return Run(arguments, [&](const v1::Inspection& graph, Arguments& amended) {
    if (!request.output_names.empty()) RenameByPosition(request.output_names, graph, amended.options);
    if (request.paddle_fallback) KeepUnsupportedOperators(graph, amended.options);
    if (lacks_params && graph.weight_count() == 0) amended.params.clear();
    if (may_calibrate && IsQuantized(graph)) amended.calibration_file = request.calibration_file;
  });
}

}  // namespace

ExitCode RunPaddle2Onnx(std::span<char*> words) {
  Paddle2OnnxRequest request;
  try {
    request = TranslatePaddle2Onnx(words);
    if (!request.calibration_file.empty()) request.calibration_file = ToPath(request.calibration_file);
  } catch (const std::invalid_argument& mistake) {
    PrintUsageError(words, mistake.what(), "Run it again with --help for the options.");
    return ExitCode::kUsage;
  }
  if (request.action != Paddle2OnnxRequest::Action::kConvert) {
    const bool wants_help = request.action == Paddle2OnnxRequest::Action::kHelp;
    std::cout << (wants_help ? Paddle2OnnxHelp() : Format("p2o-client {}\n", Version()));
    return ExitCode::kDone;
  }

  std::vector<char*> ours = {words.front()};
  for (std::string& word : request.words) ours.push_back(word.data());
  auto arguments = ParseArguments(ours);
  if (!arguments) return arguments.error();
  arguments->dialect = Dialect::kPaddle2Onnx;
  for (const std::string& note : request.notes) std::cerr << "note: " << note << '\n';
  return Convert(request, *arguments);
}

}  // namespace p2o::cli
