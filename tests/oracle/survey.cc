#include "tests/oracle/survey.h"

#include "engine/graph/opsets.h"
#include "engine/ops/registry.h"
#include "engine/paddle/legacy/translate.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::oracle {
namespace {

std::string Line(const v1::Problem& problem) {
  return Format("problem\t{}\t{}\t{}\n", problem.reason(), problem.operator_(), problem.message());
}

// Unlike Inspect, a conversion names the operator that made it raise the opset.
std::string LowestOpset(const FileSet& files) {
  v1::ConvertOptions options;
  options.set_opset(kMinOpset);
  options.set_no_check(true);
  StringSink sink;
  std::string lines;
  try {
    const v1::Report report =
        Convert({.files = &files}, options, [&](const v1::Artifact&) -> ByteSink& { return sink; });
    lines = Format("opset\t{}\n", report.options().opset());
    for (const v1::Problem& warning : report.warnings()) {
      if (warning.reason() == "OPSET_RAISED") lines += Line(warning);
    }
  } catch (const Error& error) {
    for (const Problem& problem : error.problems()) lines += Line(ToMessage(problem));
  }
  return lines;
}

}  // namespace

std::string SurveyRegistry() {
  std::string lines;
  for (const std::string& name : SupportedOperators()) {
    if (FindLowering(name)) lines += Format("real\t{}\n", name);
    if (FindLowering("complex." + name)) lines += Format("complex\t{}\n", name);
  }
  for (const auto& [name, canonical] : paddle::LegacyNames()) {
    if (FindLowering(canonical) || FindLowering(Format("complex.{}", canonical)))
      lines += Format("old\t{}\t{}\n", name, canonical);
  }
  return lines;
}

std::string Survey(const Recording& recording) {
  FileMap files;
  AddFiles(recording.models.front(), files);
  std::string lines;
  try {
    const v1::Inspection inspection = Inspect({.files = &files});
    for (const v1::OperatorCount& count : inspection.operators())
      lines += Format("operator\t{}\n", count.operator_());
  } catch (const Error& error) {
    // A graph that is refused whole has no operators to list.
    if (error.kind() != ErrorKind::kUnsupported) throw;
  }
  return lines + LowestOpset(files);
}

}  // namespace p2o::oracle
