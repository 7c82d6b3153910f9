#include "tests/oracle/replay.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <set>
#include <stdexcept>

#include "engine/consumers/choice.h"
#include "engine/pipeline/pipeline.h"
#include "tests/oracle/expected_graph.h"
#include "tests/oracle/model_interface.h"
#include "tests/oracle/survey.h"
#include "tests/oracle/warnings.h"

namespace p2o::oracle {
namespace {

struct Conversion {
  std::string model;
  int opset;
  Excuses excuses;
};

class RefusedByBackend : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string Describe(const Error& error) {
  std::string text;
  for (const Problem& problem : error.problems()) {
    text += Format("\n  {} {}: {}", CodeOf(problem.reason), problem.op, problem.message);
  }
  return text;
}

bool LacksItsOperator(const Problem& problem) { return problem.count > 0 && problem.op.empty(); }

bool IsOfTheBackend(const Problem& problem) { return problem.reason == Reason::kBackendUnsupported; }

// The conversions to make, apart from their files.
std::vector<v1::ConvertOptions> Variants(v1::ConvertOptions options, const Recording& recording,
                                         const Job& job) {
  const bool is_exact = job.backend.empty();
  std::set<int> opsets(job.opsets.begin(), job.opsets.end());
  if (is_exact) {
    // Otherwise refusals alone would pass the case.
    if (*opsets.rbegin() < recording.min_opset) opsets.insert(recording.min_opset);
    // Another opset may have a spelling that needs no warning.
    if (!DeclaredExcuses(recording).empty()) opsets.insert(kDefaultOpset);
    if (!recording.becomes.empty()) opsets.insert(ExpectedGraph(recording.becomes).opset());
  } else {
    const bool is_for_another = options.backend() != v1::BACKEND_UNSPECIFIED || options.fuse_quantization() ||
                                !options.custom_ops().empty();
    if (is_for_another || !recording.refused.empty()) return {};
    v1::Backend backend{};
    if (!v1::Backend_Parse(job.backend, &backend)) throw std::invalid_argument("there is no " + job.backend);
    options.set_backend(backend);
  }
  const Between<int> read = ProfileOf(options).opsets;
  options.set_exact_opset(is_exact);
  std::vector<v1::ConvertOptions> variants;
  for (const int opset : opsets) {
    if (opset > job.max_opset || (is_exact && !read.Has(opset))) continue;
    options.set_opset(opset);
    // Users leave a runtime's optimiser on. But its folding can hide a missing kernel, so one variant has
    // none. That comes first, so that a failure with the optimisers on is theirs.
    if (job.unoptimized) variants.emplace_back(options).set_no_optimize(true);
    variants.push_back(options);
  }
  return variants;
}

// Returns nothing if the case allows the model to be refused, and it is.
std::optional<Conversion> ConvertModel(const FileSet& files, const v1::ConvertOptions& options,
                                       const Recording& recording) {
  try {
    StringSink sink;
    const v1::Report report =
        Convert({.files = &files}, options, [&](const v1::Artifact&) -> ByteSink& { return sink; },
                {.verify_graphs = true});
    std::vector<std::string> reasons;
    for (const v1::Problem& warning : report.warnings()) reasons.push_back(warning.reason());
    return Conversion{sink.bytes(), options.exact_opset() ? options.opset() : report.options().opset(),
                      ExcusesAmong(reasons)};
  } catch (const Error& error) {
    const std::string problems = Describe(error);
    if (error.kind() != ErrorKind::kUnsupported) throw Mismatch("the conversion failed:" + problems);
    if (!options.exact_opset() && std::ranges::any_of(error.problems(), IsOfTheBackend))
      throw RefusedByBackend(problems);
    if (std::ranges::any_of(error.problems(), LacksItsOperator))
      throw Mismatch("a refusal names no operator:" + problems);
    if (options.exact_opset() && options.opset() < recording.min_opset) return std::nullopt;
    if (recording.refused.empty()) throw Mismatch("the model was refused:" + problems);
    if (problems.contains(recording.refused)) return std::nullopt;
    throw Mismatch(Format("the refusal does not say {}:{}", Quoted(recording.refused), problems));
  }
}

void CheckModel(const Conversion& conversion, const v1::ConvertOptions& options, const Recording& recording,
                Judge& judge) {
  if (!recording.refused.empty()) throw Mismatch("the model was converted, but should be refused");
  const bool optimize = !options.no_optimize();
  const ModelInterface interface(conversion.model);
  interface.CheckAgainst(recording, conversion.opset);
  if (optimize && options.exact_opset() && !recording.becomes.empty()) {
    if (const ExpectedGraph graph(recording.becomes); graph.opset() == conversion.opset)
      graph.Check(interface);
  }
  judge.Check(conversion.model, interface.OutputNames(), optimize, recording,
              AllowanceOf(recording, conversion.excuses));
  for (const Run& run : recording.runs)
    interface.CheckShapes(run, conversion.excuses.contains("OUTPUT_RANK_VARIES"));
}

std::string Keep(const std::string& model, const std::filesystem::path& folder, std::string name) {
  std::ranges::replace(name, '/', '.');
  const std::string stem = folder / name;
  std::ofstream(stem + ".onnx", std::ios::binary) << model;
  std::ofstream(stem + ".txt") << ModelText(model);
  return Format("\nONNX (and .onnx): {}.txt", stem);
}

}  // namespace

Verdict Replayer::Replay(const std::string& name, const Recording& recording) {
  v1::ConvertOptions own_options;
  if (!google::protobuf::TextFormat::ParseFromString(recording.options, &own_options))
    return {"failed", "the case's options are not a ConvertOptions message"};
  const std::vector<v1::ConvertOptions> variants = Variants(own_options, recording, job_);
  const std::string drawn = recording.drawn.empty() ? "" : "\nDrawn: " + recording.drawn;
  std::optional<Excuses> given;  // Once a model has been run.
  for (const std::filesystem::path& folder : recording.models) {
    FileMap files;
    AddFiles(folder, files);
    for (const v1::ConvertOptions& options : variants) {
      std::optional<Conversion> conversion;
      try {
        conversion = ConvertModel(files, options, recording);
        if (!conversion) continue;
        CheckModel(*conversion, options, recording, judge_);
        if (!given) given.emplace();
        given->merge(conversion->excuses);
      } catch (const RefusedByBackend& refusal) {
        return {"refused", Format("opset {}:{}", options.opset(), refusal.what())};
      } catch (const Mismatch& mismatch) {
        const bool is_the_optimizers = job_.unoptimized && !options.no_optimize();
        return {"failed",
                Format("opset {}{}: {}{}\nPaddle model: {}{}", options.opset(),
                       is_the_optimizers ? ", only when optimised" : "", mismatch.what(), drawn,
                       folder.string(), conversion ? Keep(conversion->model, job_.failures, name) : "")};
      }
    }
  }
  if (variants.empty() || (!given && recording.refused.empty())) return {"skipped"};
  try {
    if (given && job_.check_warnings && !recording.is_drawn) CheckDeclared(recording, *given);
  } catch (const Mismatch& mismatch) {
    return {"failed", mismatch.what()};
  }
  return {"passed", job_.survey ? Survey(recording) : ""};
}

}  // namespace p2o::oracle
