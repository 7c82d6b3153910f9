#include "cli/text_output.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/quoting.h"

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

std::string TensorText(const v1::TensorInfo& tensor) {
  std::vector<std::string> axes;
  for (const v1::Dimension& axis : tensor.shape()) {
    axes.push_back(axis.has_size()   ? std::to_string(axis.size())
                   : axis.has_name() ? Printable(axis.name())
                                     : "?");
  }
  return Format("{}: {} [{}]", Printable(tensor.name()), Printable(tensor.dtype()),
                absl::StrJoin(axes, ", "));
}

std::string TensorRows(std::string_view label,
                       const google::protobuf::RepeatedPtrField<v1::TensorInfo>& tensors) {
  std::string text;
  for (const v1::TensorInfo& tensor : tensors) text += Row(label, TensorText(tensor));
  return text;
}

std::string InnerTensorRows(const v1::Inspection& inspection) {
  if (inspection.tensors().empty()) return "";
  size_t width = 0;
  for (const v1::InnerTensor& inner : inspection.tensors())
    width = std::max(width, Printable(inner.operator_()).size());
  std::string text = "\nTensors\n";
  for (const v1::InnerTensor& inner : inspection.tensors())
    text += Format("  {:<{}}  {}\n", Printable(inner.operator_()), width, TensorText(inner.tensor()));
  return text;
}

std::string ArtifactRows(const v1::Artifact& artifact, const v1::Report& report, const SavedFiles& saved) {
  const v1::ArtifactKind kind = artifact.kind();
  const std::string size = SizeText(artifact.size());
  const char* label = kind == v1::ARTIFACT_KIND_EXTERNAL_DATA       ? "weights"
                      : kind == v1::ARTIFACT_KIND_CALIBRATION_CACHE ? "cache"
                                                                    : "ranges";
  const std::string row = kind == v1::ARTIFACT_KIND_MODEL
                              ? Row("size", Format("{}, {}", size, Counted(report.node_count(), "node")))
                              : Row(label, Format("{}, {}", Printable(saved.artifacts.at(kind)), size));
  return artifact.sha256().empty() ? row : row + Row("sha256", Printable(artifact.sha256()));
}

// `noun` is what stays float32: a node or a tensor.
std::string Fp16Row(const v1::Fp16Summary& fp16, const char* noun) {
  return Row("fp16", Format("{} flushed to zero, {} kept in float32",
                            Counted(fp16.flushed_elements(), "weight"), Counted(fp16.float32_nodes(), noun)));
}

std::string CheckpointOrigin(const v1::CheckpointContents& contents) {
  const v1::CheckpointFormat format = contents.format();
  const char* name = format == v1::CHECKPOINT_FORMAT_TENSORFLOW      ? "TensorFlow"
                     : format == v1::CHECKPOINT_FORMAT_PDPARAMS      ? "Paddle pickle"
                     : format == v1::CHECKPOINT_FORMAT_PADDLE_FOLDER ? "Paddle folder"
                                                                     : "safetensors";
  return contents.path().empty() ? name : Format("{} ({})", Printable(contents.path()), name);
}

// A row for each reason, with the first few names. The JSON has them all.
std::string DroppedRows(std::string_view label, const v1::CheckpointContents& contents) {
  constexpr size_t kMostShown = 3;
  std::map<v1::DropReason, std::vector<std::string>> by_reason;
  for (const v1::DroppedEntry& entry : contents.dropped())
    by_reason[entry.reason()].push_back(Printable(entry.name()));
  std::string text;
  for (const auto& [reason, names] : by_reason) {
    const char* why = reason == v1::DROP_REASON_OPTIMIZER_STATE
                          ? "of optimizer state, which --keep-optimizer keeps"
                      : reason == v1::DROP_REASON_NOT_NUMERIC  ? "of strings or variants"
                      : reason == v1::DROP_REASON_NOT_A_TENSOR ? "with no tensor"
                                                               : "not asked for";
    text += Row(label, Format("{} {}: {}{}", names.size(), why,
                              absl::StrJoin(std::span(names).first(std::min(names.size(), kMostShown)), ", "),
                              names.size() > kMostShown ? ", ..." : ""));
  }
  return text;
}

std::string CheckpointText(const v1::Inspection& inspection) {
  const v1::CheckpointContents& contents = inspection.checkpoint();
  std::string text = "Checkpoint\n" + Row("from", CheckpointOrigin(contents));
  text += Row("weights", Format("{}, {}", Counted(inspection.weight_count(), "tensor"),
                                SizeText(inspection.weight_bytes())));
  text += DroppedRows("other", contents) + "\nTensors\n";
  for (const v1::CheckpointTensor& tensor : contents.tensors())
    text += Format("  {}{}\n", TensorText(tensor.tensor()),
                   tensor.optimizer_state() ? "  (optimizer state)" : "");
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

std::string SummaryText(const v1::Report& report, const SavedFiles& saved, double seconds) {
  std::string text = Format("Wrote {}\n", Printable(saved.artifacts.at(v1::ARTIFACT_KIND_MODEL)));
  text += TensorRows("input", report.inputs()) + TensorRows("output", report.outputs());
  text += Row("opset", std::to_string(report.options().opset()));
  if (report.replaced_weight_count() > 0)
    text += Row("replaced", Counted(report.replaced_weight_count(), "weight") + ", from the checkpoint");
  if (report.has_fp16()) text += Fp16Row(report.fp16(), "node");
  for (const v1::Artifact& artifact : report.artifacts()) text += ArtifactRows(artifact, report, saved);
  for (const std::string& path : saved.side_files) text += Row("copied", Printable(path));
  text += Row("time", Format("{:.2f} s", seconds));
  if (report.trtexec_command().empty()) return text;
  return text + Format("\nTo build a TensorRT engine:\n  {}\n", Inert(report.trtexec_command()));
}

std::string SummaryText(const v1::CheckpointReport& report, const SavedFiles& saved, double seconds) {
  const v1::CheckpointContents& contents = report.contents();
  int64_t size = 0;
  for (const v1::Artifact& artifact : report.artifacts()) size += artifact.size();
  std::string text = Format("Wrote {}\n", Printable(saved.artifacts.at(v1::ARTIFACT_KIND_CHECKPOINT)));
  text += Row("from", CheckpointOrigin(contents));
  text += Row("size", Format("{}, {}", SizeText(size), Counted(contents.tensors_size(), "tensor")));
  text += DroppedRows("dropped", contents);
  if (report.has_fp16()) text += Fp16Row(report.fp16(), "tensor");
  if (saved.artifacts.contains(v1::ARTIFACT_KIND_CONFIG))
    text += Row("config", Printable(saved.artifacts.at(v1::ARTIFACT_KIND_CONFIG)));
  for (const v1::Artifact& artifact : report.artifacts()) {
    if (!artifact.sha256().empty())
      text += Row("sha256", Format("{}  {}", Printable(artifact.sha256()), Printable(artifact.name())));
  }
  return text + Row("time", Format("{:.2f} s", seconds));
}

std::string TrtexecCommand(const v1::Report& report, const SavedFiles& saved) {
  std::string command = report.trtexec_command();
  // Both flags come before any name of the model's. The later is first, so that no path is searched.
  for (const auto& [flag, kind] : {std::pair(" --calib=", v1::ARTIFACT_KIND_CALIBRATION_CACHE),
                                   std::pair(" --onnx=", v1::ARTIFACT_KIND_MODEL)}) {
    const size_t at = command.find(flag);
    if (at == std::string::npos || !saved.artifacts.contains(kind)) continue;
    const size_t label = command.find('=', at) + 1;
    command.replace(label, command.find(' ', label) - label, ShellWord(saved.artifacts.at(kind)));
  }
  return command;
}

std::string WarningsText(const google::protobuf::RepeatedPtrField<v1::Problem>& warnings) {
  std::string text;
  for (const v1::Problem& warning : warnings) {
    text += Format("warning: {}\n{}", Cause(warning), Remedy(warning));
  }
  return text;
}

std::string InspectionText(const v1::Inspection& inspection) {
  if (inspection.has_checkpoint()) return CheckpointText(inspection);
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
  text += InnerTensorRows(inspection);
  if (!inspection.warnings().empty()) text += "\n" + WarningsText(inspection.warnings());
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
