#include "cli/text_output.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "engine/base/error.h"

namespace p2o::cli {
namespace {

std::string Counted(int64_t count, std::string_view noun) {
  return Format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string SizeText(int64_t bytes) {
  if (bytes < 1000) return Counted(bytes, "byte");
  auto size = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"kB", "MB"}) {
    if (size < 999.95) return Format("{:.1f} {}", size, unit);
    size /= 1000;
  }
  return Format("{:.1f} GB", size);
}

// The engine has already escaped what a message quotes, and Printable would escape that again. This is for
// what a server sends: it blanks the C0 and C1 control characters.
std::string Inert(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte < 0x20 || byte == 0x7F) text[i] = ' ';
    if (byte == 0xC2 && static_cast<unsigned char>(text[i + 1]) < 0xA0) text.replace(i, 2, " ");
  }
  return text;
}

std::string Row(std::string_view label, std::string_view value) {
  return Format("  {:<10} {}\n", label, value);
}

std::string TensorRows(std::string_view label,
                       const google::protobuf::RepeatedPtrField<v1::TensorInfo>& tensors) {
  std::string text;
  for (const v1::TensorInfo& tensor : tensors) {
    std::vector<std::string> axes;
    for (const v1::Dimension& axis : tensor.shape()) {
      axes.push_back(axis.has_size()   ? std::to_string(axis.size())
                     : axis.has_name() ? Printable(axis.name())
                                       : "?");
    }
    text += Row(label, Format("{}: {} [{}]", Printable(tensor.name()), Printable(tensor.dtype()),
                              absl::StrJoin(axes, ", ")));
  }
  return text;
}

std::string Cause(const v1::Problem& problem) {
  std::string text = Inert(problem.message());
  if (problem.location().empty()) {
    return problem.count() > 1 ? Format("{} ({} uses)", text, problem.count()) : text;
  }
  const std::string place = Inert(problem.location());
  if (problem.count() <= 1) return Format("{} (1 use, which produces \"{}\")", text, place);
  return Format("{} ({} uses; the first produces \"{}\")", text, problem.count(), place);
}

std::string Remedy(const v1::Problem& problem) {
  return problem.remedy().empty() ? "" : Format("    {}\n", Inert(problem.remedy()));
}

template <typename Problems>
std::string ProblemList(const Problems& problems) {
  std::string text;
  for (const v1::Problem& problem : problems) text += Format("  {}\n{}", Cause(problem), Remedy(problem));
  return text;
}

}  // namespace

std::string SummaryText(const v1::Report& report, std::string_view output, double seconds) {
  std::string text = Format("Wrote {}\n", Printable(output));
  text += TensorRows("input", report.inputs()) + TensorRows("output", report.outputs());
  text += Row("opset", std::to_string(report.options().opset()));
  for (const v1::Artifact& artifact : report.artifacts()) {
    text += Row("size", Format("{}, {}", SizeText(artifact.size()), Counted(report.node_count(), "node")));
    if (!artifact.sha256().empty()) text += Row("sha256", Printable(artifact.sha256()));
  }
  return text + Row("time", Format("{:.2f} s", seconds));
}

std::string WarningsText(const v1::Report& report) {
  std::string text;
  for (const v1::Problem& warning : report.warnings()) {
    text += Format("warning: {}\n{}", Cause(warning), Remedy(warning));
  }
  return text;
}

std::string InspectionText(const v1::Inspection& inspection) {
  std::string text = inspection.format() == v1::MODEL_FORMAT_PIR
                         ? "Paddle model, in the PIR format of Paddle 3\n"
                         : "Paddle model, in the protobuf format\n";
  text += TensorRows("input", inspection.inputs()) + TensorRows("output", inspection.outputs());
  text += Row("weights", Format("{}, {}", Counted(inspection.weight_count(), "tensor"),
                                SizeText(inspection.weight_bytes())));
  text += "\nOperators\n";
  for (const v1::OperatorCount& entry : inspection.operators()) {
    text += Format("  {:>6}  {}\n", entry.count(), Printable(entry.operator_()));
  }
  if (inspection.problems().empty()) {
    return text + Format("\nIt converts, at opset {} or higher.\n", inspection.lowest_opset());
  }
  return text + Format("\nIt does not convert: {}\n\n{}", Counted(inspection.problems_size(), "problem"),
                       ProblemList(inspection.problems()));
}

std::string FailureText(std::string_view action, std::span<const v1::Problem> problems, int64_t omitted) {
  std::string text = Format("error: cannot {}: {}\n\n{}", action,
                            Counted(std::ssize(problems) + omitted, "problem"), ProblemList(problems));
  if (omitted > 0) {
    text += Format("  and {} more, for which the server's reply had no room\n", omitted);
    text += "    p2o-client inspect lists all of a graph's problems, as does converting without a server.\n";
  }
  return text;
}

}  // namespace p2o::cli
