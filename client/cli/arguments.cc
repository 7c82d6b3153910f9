#include "cli/arguments.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "cli/json_output.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  p2o-client convert ch_PP-OCRv4_det_infer -o det.onnx
  p2o-client convert model/inference.json -o out/ --opset 13 --server localhost:50051
  p2o-client inspect model/inference.pdmodel

Exit codes: 0 done, 1 refused, 2 wrong usage, 3 no verdict on the model.)";

constexpr const char* kConvertFooter = R"(Examples:
  p2o-client convert model/ -o model.onnx
  p2o-client convert model/inference -o out/ --opset 11 --exact-opset
  p2o-client convert model/__model__ --params weights/__params__ -o model.onnx
  p2o-client convert model/ -o model.onnx --server localhost:50051 --json --sha256)";

constexpr const char* kInspectFooter = R"(Examples:
  p2o-client inspect model/
  p2o-client inspect model/inference.json --json)";

// A shell leaves the tilde of `--output=~/x` as it is.
std::string ToPath(std::string path) {
  if (path.empty()) throw CLI::ValidationError("the path is empty");
  if (path == "-") throw CLI::ValidationError("give a path; standard input and output cannot hold a model");
  const char* home = std::getenv("HOME");
  if (path.starts_with("~/") && home != nullptr) path.replace(0, 1, home);
  return path;
}

// Takes the address as it is often pasted, too. Left alone, gRPC would take a missing port for 443.
std::string ToAddress(const std::string& typed) {
  std::string_view address = absl::StripAsciiWhitespace(typed);
  if (address.empty()) return "";
  for (const std::string_view scheme : {"http://", "grpc://", "tcp://", "dns:///"}) {
    if (absl::StartsWithIgnoreCase(address, scheme)) address.remove_prefix(scheme.size());
  }
  address = absl::StripSuffix(address, "/");
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || colon == 0 || address.contains('/') ||
      !absl::SimpleAtoi(address.substr(colon + 1), &port) || port == 0 || port > UINT16_MAX) {
    throw CLI::ValidationError("--server or P2O_SERVER",
                               Quoted(typed) + " is not HOST:PORT, such as localhost:50051");
  }
  return std::string(address);
}

// CLI11 alone would read "011" as octal.
std::string ToDecimal(const std::string& typed) {
  int number = 0;
  if (!absl::SimpleAtoi(typed, &number)) throw CLI::ValidationError(Quoted(typed) + " is not a whole number");
  return std::to_string(number);
}

std::string CheckSeconds(const std::string& typed) {
  double seconds = 0;
  const bool valid = absl::SimpleAtod(typed, &seconds) && seconds > 0 && seconds <= 1e9;
  return valid ? "" : Quoted(typed) + " is not a positive number of seconds";
}

v1::NmsMode ToNmsMode(const std::string& typed) {
  const std::string name = "NMS_MODE_" + absl::AsciiStrToUpper(absl::StripAsciiWhitespace(typed));
  v1::NmsMode mode{};
  if (!v1::NmsMode_Parse(name, &mode) || mode == v1::NMS_MODE_UNSPECIFIED)
    throw CLI::ValidationError("--nms", Quoted(typed) + " is neither paddle nor padded");
  return mode;
}

v1::CustomOp ToCustomOp(const std::string& typed) {
  std::vector<std::string> parts = absl::StrSplit(typed, absl::MaxSplits('=', 1));
  const bool names_node = parts.size() == 2;
  if (names_node) {
    const std::vector<std::string> node = absl::StrSplit(parts.back(), "::");
    parts.pop_back();
    parts.append_range(node);
  }
  for (std::string& part : parts) absl::StripAsciiWhitespace(&part);
  if ((names_node && parts.size() != 3) || std::ranges::contains(parts, "")) {
    throw CLI::ValidationError("--custom-op",
                               Quoted(typed) + " is neither PADDLE_OP nor PADDLE_OP=DOMAIN::NAME");
  }
  parts.resize(3);
  v1::CustomOp custom;
  custom.set_operator_(parts[0]);
  custom.set_domain(parts[1]);
  custom.set_name(parts[2]);
  return custom;
}

CLI::App& AddCommand(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help)->ignore_case();
  command
      .add_option("MODEL", arguments.model, "A folder, a graph file, or a graph's path without its extension")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->transform(ToPath)
      ->type_name("");
  return command;
}

void AddSharedOptions(CLI::App& command, Arguments& arguments) {
  v1::ConvertOptions* options = &arguments.options;
  command
      .add_option_function<std::string>(
          "--nms", [options](const std::string& typed) { options->set_nms(ToNmsMode(typed)); },
          "A detector's boxes: paddle's [-1, 6] table (default), or padded to [batch, K, 6] with counts")
      ->type_name("paddle|padded");
  command
      .add_option_function<std::vector<std::string>>(
          "--custom-op",
          [options](const std::vector<std::string>& all) {
            for (const std::string& typed : all) *options->add_custom_ops() = ToCustomOp(typed);
          },
          "Keep this operator as one node, by default in the domain paddle; may be repeated")
      ->allow_extra_args(false)
      ->take_all()
      ->delimiter(',')
      ->type_name("PADDLE_OP[=DOMAIN::NAME]");
  command.add_flag("--json", arguments.json, "Print the result, or the failure, as JSON on standard output");
  command.add_option("--server", arguments.server, "Use this p2o-server instead of working in this process")
      ->envname("P2O_SERVER")
      ->type_name("HOST:PORT");
  command.add_option("--timeout", arguments.timeout_seconds, "Give up after this long, retries included")
      ->check(CheckSeconds)
      ->type_name("SECONDS");
}

void AddConvertOptions(CLI::App& command, Arguments& arguments) {
  command
      .add_option("-o,--output", arguments.output, "The ONNX file; DIR/ or a folder gives DIR/inference.onnx")
      ->required()
      ->transform(ToPath)
      ->type_name("PATH");
  command
      .add_option("--params", arguments.params, "The weights file, if it is elsewhere or not the only one")
      ->transform(ToPath)
      ->type_name("FILE");
  v1::ConvertOptions* options = &arguments.options;
  command
      .add_option_function<int>(
          "--opset", [options](int opset) { options->set_opset(opset); },
          "ONNX opset: 17 by default, raised with a warning if need be")
      ->transform(ToDecimal)
      ->type_name("N");
  command.add_flag_callback(
      "--exact-opset", [options] { options->set_exact_opset(true); }, "Refuse rather than raise the opset");
  command.add_flag_callback(
      "--no-optimize", [options] { options->set_no_optimize(true); }, "Do not simplify the graph");
  command.add_flag_callback(
      "--no-check", [options] { options->set_no_check(true); }, "Do not run the ONNX checker");
  command.add_flag_callback(
      "--sha256", [options] { options->set_sha256(true); }, "Report the output's SHA-256");
}

void PrintMistake(const CLI::App& app, std::span<char*> words, const CLI::ParseError& error) {
  std::string message = error.what();
  std::string help = "p2o-client --help";
  if (!app.get_subcommands().empty()) {
    help = Format("p2o-client {} --help", app.get_subcommands().front()->get_name());
  } else {
    message = Format("{}; the commands are convert and inspect",
                     words.size() > 1 ? Quoted(words[1]) + " is not a command" : "no command was given");
  }
  const std::string remedy = Format("Run `{}` for the options and examples.", help);
  std::cerr << "error: " << message << '\n' << remedy << '\n';
  if (std::ranges::contains(words, std::string_view("--json"))) {
    const v1::Problem problem = ToMessage({.reason = "USAGE", .message = message, .remedy = remedy});
    std::cout << FailureJson({&problem, 1}, 0);
  }
}

}  // namespace

std::expected<Arguments, ExitCode> ParseArguments(std::span<char*> words) {
  Arguments arguments;
  CLI::App app("Converts PaddlePaddle models to ONNX.", "p2o-client");
  app.footer(kFooter);
  app.get_formatter()->enable_footer_formatting(false);
  app.option_defaults()->take_last();
  app.set_version_flag("--version", Format("p2o-client {}", Version()));
  app.require_subcommand(1);

  CLI::App& convert = AddCommand(app, "convert", "Convert a Paddle inference model to ONNX", arguments);
  AddConvertOptions(convert, arguments);
  AddSharedOptions(convert, arguments);
  convert.footer(kConvertFooter);

  CLI::App& inspect =
      AddCommand(app, "inspect", "Show a model's inputs, outputs, operators and problems", arguments);
  AddSharedOptions(inspect, arguments);
  inspect.footer(kInspectFooter);

  try {
    app.parse(static_cast<int>(words.size()), words.data());
    // Not a validator, since CLI11 would pass over a P2O_SERVER that failed it.
    arguments.server = ToAddress(arguments.server);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::unexpected(ExitCode::kDone);
  } catch (const CLI::ParseError& error) {
    PrintMistake(app, words, error);
    return std::unexpected(ExitCode::kUsage);
  }
  arguments.command = inspect.parsed() ? Command::kInspect : Command::kConvert;
  return arguments;
}

}  // namespace p2o::cli
