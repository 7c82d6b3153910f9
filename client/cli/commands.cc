#include "cli/commands.h"

#include <chrono>
#include <exception>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <system_error>
#include <vector>

#include "cli/converter.h"
#include "cli/interrupt.h"
#include "cli/json_output.h"
#include "cli/model_files.h"
#include "cli/progress_bar.h"
#include "cli/staged_file.h"
#include "cli/text_output.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

// `bar` may be null.
std::unique_ptr<Converter> MakeConverter(const Arguments& arguments, ProgressBar* bar) {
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
  return arguments.server.empty() ? MakeLocalConverter(std::move(control))
                                  : MakeRemoteConverter(arguments.server, std::move(control));
}

fs::path OutputPath(const fs::path& typed) {
  std::error_code ignored;
  return !typed.has_filename() || fs::is_directory(typed, ignored) ? typed / "inference.onnx" : typed;
}

void RequireNotAnInput(const fs::path& output, const ModelFiles& files) {
  if (!files.Offers(output)) return;  // Selecting reads the whole graph.
  for (const std::string& name : SelectForConvert(files.source()).names) {
    if (std::error_code ignored; fs::equivalent(output, files.PathOf(name), ignored)) {
      throw Error(ErrorKind::kInvalidInput, "OUTPUT_IS_INPUT",
                  Format("the output {} is one of the model's own files", Quoted(output.native())),
                  "Give -o another path, such as -o model.onnx.");
    }
  }
}

v1::Report ConvertTo(const fs::path& path, const Arguments& arguments, const ModelFiles& files) {
  StagedFile output(path);
  RequireNotAnInput(path, files);
  ProgressBar bar(!arguments.server.empty());
  const InterruptGuard guard([&] {
    output.Abandon();
    bar.Erase();
  });
  const OpenArtifact open = [&](const v1::Artifact& artifact) -> ByteSink& {
    if (artifact.kind() == v1::ARTIFACT_KIND_MODEL) return output.Open();
    throw Error(ErrorKind::kInternal, "UNKNOWN_ARTIFACT",
                Format("the result includes {}, a kind of file that this client does not know",
                       Quoted(artifact.name())),
                "Use a client of the server's version.");
  };
  v1::Report report = MakeConverter(arguments, &bar)->Convert(files.source(), arguments.options, open);
  output.Commit();
  return report;
}

ExitCode RunConvert(const Arguments& arguments, const ModelFiles& files) {
  const auto start = std::chrono::steady_clock::now();
  const fs::path path = OutputPath(arguments.output);
  const v1::Report report = ConvertTo(path, arguments, files);
  const Seconds elapsed = std::chrono::steady_clock::now() - start;
  std::cerr << WarningsText(report);
  std::cout << (arguments.json ? ToJson(report) : SummaryText(report, path.native(), elapsed.count()));
  return ExitCode::kDone;
}

ExitCode RunInspect(const Arguments& arguments, const ModelFiles& files) {
  const v1::Inspection inspection =
      MakeConverter(arguments, nullptr)->Inspect(files.source(), {arguments.options});
  std::cout << (arguments.json ? ToJson(inspection) : InspectionText(inspection));
  return inspection.problems().empty() ? ExitCode::kDone : ExitCode::kRefused;
}

ExitCode Fail(const Arguments& arguments, const std::optional<ModelFiles>& files, const Error& error,
              int64_t omitted = 0) {
  std::vector<v1::Problem> problems;
  // The engine never saw these files, and they may be why it found something missing.
  const std::string& reason = error.problems().front().reason;
  if (files && (reason == "NO_MODEL" || reason == "MISSING_WEIGHTS")) {
    for (const Problem& problem : files->unreadable()) problems.push_back(ToMessage(problem));
  }
  for (const Problem& problem : error.problems()) problems.push_back(ToMessage(problem));

  const char* verb = arguments.command == Command::kConvert ? "convert" : "inspect";
  std::cerr << FailureText(Format("{} {}", verb, Printable(arguments.model)), problems, omitted);
  if (arguments.json) std::cout << FailureJson(problems, omitted);
  const bool refused = error.kind() == ErrorKind::kInvalidInput || error.kind() == ErrorKind::kUnsupported ||
                       error.kind() == ErrorKind::kLimitExceeded;
  return refused ? ExitCode::kRefused : ExitCode::kNoVerdict;
}

}  // namespace

ExitCode Run(const Arguments& arguments) {
  std::optional<ModelFiles> files;
  try {
    files.emplace(arguments.model, arguments.params);
    return arguments.command == Command::kConvert ? RunConvert(arguments, *files)
                                                  : RunInspect(arguments, *files);
  } catch (const RemoteError& error) {
    return Fail(arguments, files, error, error.omitted());
  } catch (const Error& error) {
    return Fail(arguments, files, error);
  } catch (const std::system_error& error) {
    return Fail(
        arguments, files,
        {ErrorKind::kIo, "IO_ERROR", Printable(error.what()), "Check the paths and their permissions."});
  } catch (const std::exception& error) {
    return Fail(arguments, files, InternalError(Printable(error.what())));
  }
}

}  // namespace p2o::cli
