#include "cli/commands.h"

#include <chrono>
#include <exception>
#include <iostream>
#include <memory>
#include <optional>
#include <system_error>
#include <vector>

#include "cli/checkpoint_outputs.h"
#include "cli/converter.h"
#include "cli/flag_spelling.h"
#include "cli/interrupt.h"
#include "cli/json_output.h"
#include "cli/model_input.h"
#include "cli/outputs.h"
#include "cli/progress_bar.h"
#include "cli/text_output.h"
#include "engine/base/file_names.h"
#include "engine/base/reason_table.h"
#include "verify/verify.h"

namespace p2o::cli {
namespace {

using Seconds = std::chrono::duration<double>;

// Starts the time that --timeout allows. `bar` may be null.
ConverterControl MakeControl(const Arguments& arguments, ProgressBar* bar) {
  ConverterControl control;
  control.on_progress = [bar](const v1::Progress& progress) {
    if (bar != nullptr) bar->Show(progress);
  };
  control.on_transfer = [bar](Transfer transfer, int64_t done_bytes, int64_t total_bytes) {
    if (bar != nullptr) bar->Show(transfer, done_bytes, total_bytes);
  };
  if (arguments.timeout_seconds) {
    control.deadline = std::chrono::system_clock::now() +
                       std::chrono::ceil<std::chrono::microseconds>(Seconds(*arguments.timeout_seconds));
  }
  return control;
}

std::unique_ptr<Converter> MakeConverter(const Arguments& arguments, ConverterControl control) {
  return arguments.server.address.empty() ? MakeLocalConverter(std::move(control))
                                          : MakeRemoteConverter(arguments.server, std::move(control));
}

template <typename Problems>
void SpellForUser(Problems& problems, const Arguments& arguments) {
  for (v1::Problem& problem : problems) SpellAsFlags(problem, arguments.dialect);
}

struct Converted {
  v1::Report report;
  SavedFiles saved;
};

Converted ConvertAndSave(const Arguments& arguments, ModelInput& input) {
  Outputs outputs(arguments, input);
  ProgressBar bar(!arguments.server.address.empty());
  const InterruptGuard guard([&] {
    outputs.Abandon();
    bar.Erase();
  });
  v1::ConvertOptions options = arguments.options;
  options.set_external_data_name(outputs.external_data_name());
  const OpenArtifact open = [&](const v1::Artifact& artifact) -> ByteSink& { return outputs.Open(artifact); };
  const ConverterControl control = MakeControl(arguments, &bar);
  input.Unpack(control);
  outputs.CopySideFiles();
  v1::Report report = MakeConverter(arguments, control)->Convert(input.source(), options, open);
  if (input.archive()) input.archive()->AddTime(report);
  SavedFiles saved = outputs.Commit(report);
  return {.report = std::move(report), .saved = std::move(saved)};
}

ExitCode RunConvert(const Arguments& arguments, ModelInput& input) {
  const auto start = std::chrono::steady_clock::now();
  auto [report, saved] = ConvertAndSave(arguments, input);
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  report.set_trtexec_command(TrtexecCommand(report, saved));
  if (!arguments.calibration_file.empty() && !saved.artifacts.contains(v1::ARTIFACT_KIND_CALIBRATION_CACHE) &&
      !saved.artifacts.contains(v1::ARTIFACT_KIND_TENSOR_RANGES)) {
    *report.add_warnings() =
        ToMessage({.reason = Reason::kOptionUnused,
                   .message = Format("there is nothing to write to {}", Quoted(arguments.calibration_file)),
                   .remedy = Format(
                       "Only a quantized model has ranges, with {} or with tensorrt's implicit quantization.",
                       Mention(Option::kBackend, "others"))});
  }
  SpellForUser(*report.mutable_warnings(), arguments);
  std::cerr << WarningsText(report.warnings());
  std::cout << (arguments.json ? ToJson(report) : SummaryText(report, saved, elapsed.count()));
  return ExitCode::kDone;
}

std::pair<v1::CheckpointReport, SavedFiles> ConvertCheckpointAndSave(const Arguments& arguments) {
  const CheckpointFiles input(arguments.model);
  CheckpointOutputs outputs(arguments, input);
  ProgressBar bar(!arguments.server.address.empty());
  const InterruptGuard guard([&] {
    outputs.Abandon();
    bar.Erase();
  });
  const OpenArtifact open = [&](const v1::Artifact& artifact) -> ByteSink& { return outputs.Open(artifact); };
  v1::CheckpointReport report = MakeConverter(arguments, MakeControl(arguments, &bar))
                                    ->ConvertCheckpoint(input.source(), arguments.checkpoint_options, open);
  return {std::move(report), outputs.Commit()};
}

ExitCode RunCheckpoint(const Arguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  auto [report, saved] = ConvertCheckpointAndSave(arguments);
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  SpellForUser(*report.mutable_warnings(), arguments);
  std::cerr << WarningsText(report.warnings());
  std::cout << (arguments.json ? ToJson(report) : SummaryText(report, saved, elapsed.count()));
  return ExitCode::kDone;
}

v1::Inspection InspectInput(const Arguments& arguments, ModelInput& input) {
  const ConverterControl control = MakeControl(arguments, nullptr);
  input.Unpack(control);
  return MakeConverter(arguments, control)
      ->Inspect(input.SourceToInspect(), {arguments.options, arguments.list_tensors});
}

ExitCode RunInspect(const Arguments& arguments, ModelInput& input) {
  v1::Inspection inspection = InspectInput(arguments, input);
  SpellForUser(*inspection.mutable_problems(), arguments);
  SpellForUser(*inspection.mutable_warnings(), arguments);
  std::cout << (arguments.json ? ToJson(inspection) : InspectionText(inspection));
  return inspection.problems().empty() ? ExitCode::kDone : ExitCode::kRefused;
}

ExitCode RunVerify(const Arguments& arguments) {
  const verify::Verification verification =
      verify::Verify({arguments.model, arguments.against, arguments.half, arguments.tolerance});
  std::cout << (arguments.json ? ToJson(verification) : verify::ToText(verification));
  return verification.match() ? ExitCode::kDone : ExitCode::kRefused;
}

ExitCode Fail(const Arguments& arguments, const std::optional<ModelInput>& input, const Error& error) {
  std::vector<v1::Problem> problems;
  // The engine never saw these files, and they may be why it found something missing.
  if (input && (error.reason() == Reason::kNoModel || error.reason() == Reason::kMissingWeights)) {
    for (const Problem& problem : input->unreadable()) problems.push_back(ToMessage(problem));
  }
  const auto* remote = dynamic_cast<const RemoteError*>(&error);
  const int64_t omitted = remote ? remote->omitted() : 0;
  if (remote) {
    problems.append_range(remote->received());
  } else {
    for (const Problem& problem : error.problems()) problems.push_back(ToMessage(problem));
  }
  for (v1::Problem& problem : problems) {
    if (!input || FindReason(problem.reason()) != Reason::kNoModel) continue;
    if (const std::vector<std::string> subfolders = input->SubfoldersWithModels(); !subfolders.empty()) {
      problem.set_remedy(Format("Give a subfolder that holds a model: {}.", Listed(subfolders)));
      problem.clear_remedy_mentions();
    }
  }
  SpellForUser(problems, arguments);

  const char* verb = arguments.command == Command::kVerify    ? "verify"
                     : arguments.command == Command::kInspect ? "inspect"
                                                              : "convert";
  std::cerr << FailureText(Format("{} {}", verb, Printable(arguments.model)), problems, omitted);
  if (arguments.json) std::cout << FailureJson(problems, omitted, error.kind());
  return static_cast<ExitCode>(ExitCodeOf(error.reason()));
}

}  // namespace

ExitCode Run(Arguments arguments, const Amend& amend) {
  std::optional<ModelInput> input;
  try {
    if (amend) {
      const v1::Inspection inspection = InspectInput(arguments, input.emplace(arguments.model, ""));
      if (!inspection.has_checkpoint()) amend(inspection, arguments);
    }
    if (arguments.command == Command::kCheckpoint) return RunCheckpoint(arguments);
    if (arguments.command == Command::kVerify) return RunVerify(arguments);
    input.emplace(arguments.model, arguments.params, arguments.weights);
    return arguments.command == Command::kConvert ? RunConvert(arguments, *input)
                                                  : RunInspect(arguments, *input);
  } catch (const Error& error) {
    return Fail(arguments, input, error);
  } catch (const std::system_error& error) {
    return Fail(arguments, input,
                {Reason::kIoError, Printable(error.what()), "Check the paths and their permissions."});
  } catch (const std::exception& error) {
    return Fail(arguments, input, InternalError(Printable(error.what())));
  }
}

}  // namespace p2o::cli
