#include "tests/oracle/replay.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "engine/consumers/choice.h"
#include "engine/pipeline/pipeline.h"
#include "tests/oracle/comparison.h"
#include "tests/oracle/model_interface.h"
#include "tests/oracle/session.h"

namespace p2o::oracle {
namespace {

constexpr int kOpsetOfAllFusions = 21;

struct Variant {
  int opset;
  bool optimize;
};

std::string Describe(const Error& error) {
  std::string text;
  for (const Problem& problem : error.problems()) {
    text += Format("\n  {} {}: {}", CodeOf(problem.reason), problem.op, problem.message);
  }
  return text;
}

bool LacksItsOperator(const Problem& problem) { return problem.count > 0 && problem.op.empty(); }

// Returns nothing if the model is refused and may be.
std::optional<std::string> ConvertModel(const FileSet& files, const Recording& recording, Variant variant) {
  v1::ConvertOptions options;
  if (!google::protobuf::TextFormat::ParseFromString(recording.options, &options))
    throw Mismatch("the case's options are not a ConvertOptions message");
  if (!ProfileOf(options).opsets.Has(variant.opset)) return std::nullopt;
  options.set_opset(variant.opset);
  options.set_exact_opset(true);
  options.set_no_optimize(!variant.optimize);
  StringSink sink;
  try {
    Convert({.files = &files}, options, [&](const v1::Artifact&) -> ByteSink& { return sink; },
            {.verify_graphs = true});
  } catch (const Error& error) {
    const std::string problems = Describe(error);
    if (error.kind() != ErrorKind::kUnsupported) throw Mismatch("the conversion failed:" + problems);
    if (std::ranges::any_of(error.problems(), LacksItsOperator))
      throw Mismatch("a refusal names no operator:" + problems);
    if (variant.opset < recording.min_opset) return std::nullopt;
    if (recording.refused.empty()) throw Mismatch("the model was refused:" + problems);
    if (problems.contains(recording.refused)) return std::nullopt;
    throw Mismatch(Format("the refusal does not say {}:{}", Quoted(recording.refused), problems));
  }
  return sink.bytes();
}

void CheckModel(const std::string& model, const Recording& recording, Variant variant) {
  if (!recording.refused.empty()) throw Mismatch("the model was converted, but should be refused");
  const ModelInterface interface(model);
  interface.CheckAgainst(recording, variant.opset);
  if (variant.optimize && variant.opset == kOpsetOfAllFusions && !recording.becomes.empty() &&
      interface.operators() != recording.becomes) {
    throw Mismatch(Format("the graph is {}, and should be {}", interface.operators(), recording.becomes));
  }
  // Users leave ONNX Runtime's optimiser on. But its folding can hide a missing kernel, so one variant has
  // none.
  const auto results = RunInOnnxRuntime(model, recording.runs, variant.optimize);
  for (const auto& [run_index, run] : std::views::enumerate(recording.runs)) {
    for (const auto& [index, expected] : std::views::enumerate(run.outputs)) {
      try {
        CompareOutput(results[run_index][index], expected, recording);
      } catch (const Mismatch& mismatch) {
        throw Mismatch(Format("run {}, output {}: {}", run_index + 1, index + 1, mismatch.what()));
      }
    }
    // ONNX cannot declare a rank that varies, so the first run's stands.
    const auto rank = [](const Tensor& tensor) { return tensor.shape.size(); };
    if (std::ranges::equal(run.outputs, recording.runs.front().outputs, {}, rank, rank))
      interface.CheckShapes(run);
  }
}

std::string Keep(const std::string& model, const std::filesystem::path& stem) {
  std::filesystem::create_directories(stem.parent_path());
  std::ofstream(stem.string() + ".onnx", std::ios::binary) << model;
  std::ofstream(stem.string() + ".txt") << ModelText(model);
  return Format("\nONNX (and .onnx): {}.txt", stem.string());
}

}  // namespace

std::string Replay(const Recording& recording, std::vector<int> opsets,
                   const std::filesystem::path& keep_as) {
  // Otherwise refusals alone would pass the case.
  if (std::ranges::max(opsets) < recording.min_opset) opsets.push_back(recording.min_opset);
  if (!recording.becomes.empty()) opsets.push_back(kOpsetOfAllFusions);
  // Each layout of the weights should give the same bytes, which need only one run with each setting.
  std::set<std::pair<std::string, bool>> checked;
  for (const std::filesystem::path& folder : recording.models) {
    FileMap files;
    AddFiles(folder, files);
    for (const int opset : opsets) {
      // Unoptimised first, so that a failure with the optimisers on is theirs.
      for (const bool optimize : {false, true}) {
        std::optional<std::string> model;
        try {
          model = ConvertModel(files, recording, {opset, optimize});
          if (model && checked.emplace(*model, optimize).second)
            CheckModel(*model, recording, {opset, optimize});
        } catch (const Mismatch& mismatch) {
          return Format("opset {}{}: {}{}\nPaddle model: {}{}", opset,
                        optimize ? ", only when optimised" : "", mismatch.what(),
                        recording.drawn.empty() ? "" : "\nDrawn: " + recording.drawn, folder.string(),
                        model ? Keep(*model, keep_as) : "");
        }
      }
    }
  }
  return "";
}

}  // namespace p2o::oracle
