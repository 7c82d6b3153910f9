#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include "cli/input_shapes.h"
#include "cli/json_output.h"
#include "cli/option_values.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  p2o-client convert ch_PP-OCRv4_det_infer.tar -o det.onnx
  p2o-client convert model/inference.json -o out/ --opset 13 --server localhost:50051
  p2o-client inspect model/inference.pdmodel
  p2o-client checkpoint best.pdparams -o model.safetensors
  p2o-client --model_dir model --save_file model.onnx      (Paddle2ONNX's flags, all of them)

Exit codes: 0 done, 1 refused or a mismatch, 2 wrong usage, 3 no verdict on the model.)";

constexpr const char* kConvertFooter = R"(Examples:
  p2o-client convert model/ -o model.onnx
  p2o-client convert models.zip/det -o det.onnx
  p2o-client convert model/inference -o out/ --opset 11 --exact-opset
  p2o-client convert model/__model__ --params weights/__params__ -o model.onnx
  p2o-client convert rec/ -o rec.onnx --input-shape x=1,3,48,width --metadata character=@keys.txt
  p2o-client convert ppyoloe/ -o det.onnx --nms none --rename image=images --fp16
  p2o-client convert model/ -o backbone.onnx --outputs pool2d_0.tmp_0
  p2o-client convert model/ -o model.onnx --weights epoch_12.pdparams
  p2o-client convert quantized/ -o model.onnx --backend tensorrt --calibration-file model.cache
  p2o-client convert model/ -o model.onnx --server localhost:50051 --json --sha256)";

constexpr const char* kInspectFooter = R"(Examples:
  p2o-client inspect model/
  p2o-client inspect model/inference.json --json
  p2o-client inspect model/ --tensors
  p2o-client inspect model/ --input-shape x=1,3,640,640
  p2o-client inspect model/ --backend openvino
  p2o-client inspect best.pdparams)";

constexpr const char* kCheckpointFooter = R"(Examples:
  p2o-client checkpoint best.pdparams -o model.safetensors --fp16
  p2o-client checkpoint checkpoints/ -o embedding.pt --only '*/Embedding_0.w_0'
  p2o-client checkpoint model.safetensors -o variables/ --strip-prefix backbone.
  p2o-client checkpoint bert_model.ckpt -o bert/model.safetensors --bert-config bert_config.json
  p2o-client --tf_checkpoint_path bert_model.ckpt --bert_config_file bert_config.json \
             --pytorch_dump_path pytorch_model.bin      (the flags of the well-known BERT script))";

constexpr const char* kVerifyFooter = R"(Examples:
  p2o-client verify model.onnx --against io.npz
  p2o-client verify model.onnx --against io.npz --half

To record: numpy.savez("io.npz", **{"input/x": x, "output/y": y, "tensor/conv2d_0.tmp_0": t}))";

using Options = v1::ConvertOptions;
using Take = std::function<void(const std::string&)>;

// Makes a mistake in a value a usage error that names the flag.
void Apply(const std::string& flag, const Take& take, const std::string& typed) {
  try {
    take(typed);
  } catch (const std::invalid_argument& mistake) {
    throw CLI::ValidationError(flag, mistake.what());
  }
}

// One heading of a command's help.
class Group {
 public:
  Group(CLI::App& command, const char* title) : command_(command), title_(title) {}

  // If it is repeated, the last counts.
  CLI::Option* Value(const std::string& flag, const char* type, const char* help, const Take& take) const {
    const auto take_all = [flag, take](const CLI::results_t& all) {
      for (const std::string& typed : all) Apply(flag.substr(flag.find(',') + 1), take, typed);
      return true;
    };
    return command_.add_option(flag, take_all, help)->type_name(type)->group(title_);
  }

  void Values(const std::string& flag, const char* type, const char* help, const Take& take) const {
    Value(flag, type, help, take)->take_all();
  }

  CLI::Option* Path(const std::string& flag, const char* type, const char* help, std::string& path) const {
    return Value(flag, type, help, [&path](const std::string& typed) { path = ToPath(typed); });
  }

  template <typename Message>
  void Switch(const char* flag, const char* help, Message& options, void (Message::*set)(bool)) const {
    command_.add_flag_callback(flag, [&options, set] { (options.*set)(true); }, help)->group(title_);
  }

 private:
  CLI::App& command_;
  const char* title_;
};

CLI::App& AddCommand(CLI::App& app, const char* name, const char* help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help)->ignore_case();
  Group(command, "POSITIONALS")
      .Path("MODEL", "",
            "A folder, a graph file, a graph's path without its extension, or a .tar, .tar.gz or .zip",
            arguments.model)
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  return command;
}

void AddForce(CLI::App& command, Arguments& arguments) {
  command.add_flag("--force", arguments.force, "Replace side files that are not the old output's own")
      ->group("FILES");
}

void AddFileOptions(CLI::App& command, Arguments& arguments) {
  const Group group(command, "FILES");
  Options& options = arguments.options;
  group
      .Path("-o,--output", "PATH",
            "The ONNX file; DIR/ gives DIR/inference.onnx, with the model's side files", arguments.output)
      ->required();
  AddForce(command, arguments);
  group.Path("--params", "FILE", "The weights file, if it is elsewhere or not the only one",
             arguments.params);
  group.Path("--weights", "CHECKPOINT", "Take the weights from this checkpoint, not from the export",
             arguments.weights);
  group.Values("--only", "GLOB", "With --weights, replace only these tensors; may be repeated",
               [&](const std::string& typed) { options.add_only_weights(ToName(typed)); });
  group.Switch("--same-layer-order", "With --weights: training and export built their layers in one order",
               options, &Options::set_same_layer_order);
  group.Switch("--external-data", "Put the weights in a second file, as happens anyway past 2 GiB", options,
               &Options::set_external_data);
  group.Value("--external-data-name", "NAME", "That file's name; default: the ONNX file's plus .data",
              [&](const std::string& typed) { options.set_external_data_name(ToName(typed)); });
  group.Switch("--sha256", "Report each file's SHA-256", options, &Options::set_sha256);
}

// What the model takes and returns. These affect an inspection too.
Group AddInterfaceOptions(CLI::App& command, Options& options) {
  const Group group(command, "SHAPES AND EDITS");
  group.Values("--input-shape", "NAME=1,3,height,-1",
               "Fix, name or free (-1) an input's axes; may be repeated",
               [&](const std::string& typed) { AddInputShapes(typed, options); });
  group.Values("--outputs", "A,B", "End the model at these tensors, which inspect --tensors lists",
               [&](const std::string& typed) {
                 for (const std::string& name : ToNames(typed)) options.add_outputs(name);
               });
  group.Value("--nms", "paddle|padded|none",
              "A detector's result: Paddle's [-1, 6] table (default), that padded to [batch, K, 6], or all "
              "boxes and scores",
              [&](const std::string& typed) { options.set_nms(ToNmsMode(typed)); });
  group.Values("--custom-op", "PADDLE_OP[=DOMAIN::NAME]",
               "Keep this operator as one node, by default in the domain paddle; may be repeated",
               [&](const std::string& typed) { AddCustomOps(typed, options); });
  return group;
}

void AddEditOptions(CLI::App& command, Arguments& arguments) {
  const Group group = AddInterfaceOptions(command, arguments.options);
  group.Values("--rename", "OLD=NEW", "Rename an input or output; may be repeated",
               [&](const std::string& typed) { AddRenames(typed, *arguments.options.mutable_renames()); });
  group.Values("--metadata", "KEY=VALUE|KEY=@FILE", "Add to the model's metadata; may be repeated",
               [&](const std::string& typed) {
                 const std::string file = AddMetadata(typed, arguments.options);
                 if (!file.empty()) arguments.metadata_files.push_back(file);
               });
}

// These affect an inspection too.
Group AddTargetOptions(CLI::App& command, Options& options) {
  const Group group(command, "TARGET");
  group.Value("--opset", "N", "ONNX opset: 17 by default, raised with a warning if need be",
              [&](const std::string& typed) { options.set_opset(ToInteger(typed)); });
  group.Switch("--exact-opset", "Refuse rather than raise the opset", options, &Options::set_exact_opset);
  group.Value("--backend", "NAME",
              "What will run the model: onnxruntime (default), openvino, opencv, tensorrt, rknn or others",
              [&](const std::string& typed) { options.set_backend(ToBackend(typed)); });
  group.Value("--tensorrt-version", "X.Y",
              "Sets the highest opset and the calibration cache's header; default: 8.6",
              [&](const std::string& typed) { options.set_tensorrt_version(ToName(typed)); });
  return group;
}

void AddStageOptions(CLI::App& command, Options& options) {
  const Group group = AddTargetOptions(command, options);
  group.Switch("--no-optimize", "Do not simplify the graph", options, &Options::set_no_optimize);
  group.Switch("--no-check", "Do not run the ONNX checker", options, &Options::set_no_check);
}

void AddPrecisionOptions(CLI::App& command, Arguments& arguments) {
  const Group group(command, "PRECISION");
  Options& options = arguments.options;
  group.Switch("--fp16", "Store and compute in float16; inputs and outputs stay float32", options,
               &Options::set_fp16);
  group.Switch("--fp16-io", "As --fp16, with float16 inputs and outputs", options, &Options::set_fp16_io);
  group.Values("--keep-fp32", "OP_OR_NODE", "Keep this operator or node in float32; may be repeated",
               [&](const std::string& typed) {
                 for (const std::string& name : ToNames(typed)) options.add_keep_fp32(name);
               });
  group.Switch("--fuse-quantization", "For onnxruntime: quantize outputs too, so that int8 kernels run",
               options, &Options::set_fuse_quantization);
  group.Switch("--explicit-quantization", "For tensorrt: write Q/DQ nodes, not a calibration cache", options,
               &Options::set_explicit_quantization);
  group.Path(
      "--calibration-file", "FILE",
      "Where tensorrt's cache or the ranges for others go; default: beside the ONNX file, and named after it",
      arguments.calibration_file);
}

void AddServerOptions(CLI::App& command, ServerChoice& server) {
  constexpr const char* kTitle = "SERVER";
  const Group group(command, kTitle);
  command.add_option("--server", server.address, "Use this p2o-server instead of working in this process")
      ->envname("P2O_SERVER")
      ->type_name("HOST:PORT")
      ->group(kTitle);
  group.Path("--token-file", "FILE", "Send the bearer token in this file", server.token_file);
  command.add_flag("--tls", server.tls, "Connect with TLS; each --tls- option implies it")->group(kTitle);
  group.Path("--tls-ca", "FILE", "Trust these PEM authorities, not the system's", server.tls_ca);
  CLI::Option* certificate =
      group.Path("--tls-cert", "FILE", "This client's PEM certificate, for mutual TLS", server.tls_cert);
  CLI::Option* key = group.Path("--tls-key", "FILE", "Its PEM private key", server.tls_key);
  certificate->needs(key);
  key->needs(certificate);
  command.add_flag("--insecure", server.insecure, "Send the token without TLS, even beyond loopback")
      ->group(kTitle);
}

void AddRunOptions(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print the result, or the failure, as JSON on standard output");
  Group(command, "OPTIONS")
      .Value("--timeout", "SECONDS", "Give up after this long, retries included",
             [&](const std::string& typed) { arguments.timeout_seconds = ToSeconds(typed); });
  AddServerOptions(command, arguments.server);
}

CLI::App& AddVerify(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      AddCommand(app, "verify", "Run an ONNX file against recorded inputs and outputs", arguments);
  command.get_option("MODEL")->description("An ONNX file, or a folder with inference.onnx");
  const Group group(command, "OPTIONS");
  group
      .Path("--against", "IO.npz", "The inputs, the outputs and any intermediate tensors, by name",
            arguments.against)
      ->required();
  command.add_flag("--half", arguments.half, "Round to float16 after every node, and find what overflows");
  group.Value("--tolerance", "X", "The largest error that matches; default: 0.001, or 0.05 with float16",
              [&](const std::string& typed) { arguments.tolerance = ToTolerance(typed); });
  command.add_flag("--json", arguments.json, "Print the result, or the failure, as JSON on standard output");
  return *command.footer(kVerifyFooter);
}

CLI::App& AddCheckpoint(CLI::App& app, Arguments& arguments) {
  using Options = v1::CheckpointOptions;
  Options& options = arguments.checkpoint_options;
  CLI::App& command =
      *app.add_subcommand("checkpoint", "Convert a training checkpoint to another format")->ignore_case();
  CLI::Option* source =
      Group(command, "POSITIONALS")
          .Path("SOURCE", "", "A .pdparams, .pdopt or .safetensors file, a TensorFlow prefix, or a folder",
                arguments.model)
          ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  AddRunOptions(command, arguments);

  const Group files(command, "FILES");
  CLI::Option* output =
      files.Value("-o,--output", "PATH",
                  "NAME.safetensors, .pt, .pth, .bin or .pdparams, or a new FOLDER/ of Paddle variables",
                  [&](const std::string& typed) {
                    options.set_format(ToCheckpointFormat(arguments.output = ToPath(typed)));
                  });
  AddForce(command, arguments);
  files.Switch("--sha256", "Report each file's SHA-256", options, &Options::set_sha256);

  const Group tensors(command, "TENSORS");
  tensors.Switch("--keep-optimizer", "Keep optimizer state and step counters", options,
                 &Options::set_keep_optimizer);
  tensors.Values("--only", "GLOB", "Keep only these tensors; may be repeated",
                 [&](const std::string& typed) { options.add_only(ToName(typed)); });
  tensors.Value("--strip-prefix", "TEXT", "Take this off the names that start with it",
                [&](const std::string& typed) { options.set_strip_prefix(ToName(typed)); });
  tensors.Values("--rename", "OLD=NEW", "Rename a tensor; may be repeated",
                 [&](const std::string& typed) { AddRenames(typed, *options.mutable_renames()); });
  tensors.Switch("--fp16", "Narrow float32 tensors to float16", options, &Options::set_fp16);

  const Group bert(command, "BERT");
  bert.Value("--bert-config,--bert_config_file", "FILE",
             "Google's bert_config.json: map that BERT's names, and write config.json",
             [&](const std::string& typed) {
               options.set_bert_config(ReadText(arguments.bert_config_file = ToPath(typed)));
             });
  bert.Value("--bert-names", "NAMES",
             "Whose names to write: transformers (default), paddlenlp or bare-encoder",
             [&](const std::string& typed) { options.set_bert_names(ToBertNames(typed)); });
  bert.Path("--tf_checkpoint_path", "PREFIX", "As SOURCE", arguments.model)->excludes(source);
  bert.Value("--pytorch_dump_path", "FILE", "As -o, for a PyTorch file with --bert-names bare-encoder",
             [&](const std::string& typed) {
               arguments.output = ToPath(typed);
               options.set_format(v1::CHECKPOINT_FORMAT_PYTORCH);
               if (options.bert_names() == v1::BERT_NAMES_UNSPECIFIED)
                 options.set_bert_names(v1::BERT_NAMES_BARE_ENCODER);
             })
      ->excludes(output)
      ->needs("--bert-config");
  command.final_callback([&arguments] {
    if (arguments.model.empty()) throw CLI::RequiredError("SOURCE");
    if (arguments.output.empty()) throw CLI::RequiredError("--output");
  });
  return *command.footer(kCheckpointFooter);
}

void PrintMistake(const CLI::App& app, std::span<char*> words, const CLI::ParseError& error) {
  std::string message = error.what();
  std::string help = "p2o-client --help";
  if (!app.get_subcommands().empty()) {
    help = Format("p2o-client {} --help", app.get_subcommands().front()->get_name());
  } else {
    message = Format("{}; the commands are convert, inspect, verify and checkpoint",
                     words.size() > 1 ? Quoted(words[1]) + " is not a command" : "no command was given");
  }
  PrintUsageError(words, message, Format("Run `{}` for the options and examples.", help));
}

}  // namespace

void PrintUsageError(std::span<char*> words, const std::string& message, const std::string& remedy) {
  std::cerr << "error: " << message << '\n' << remedy << '\n';
  if (std::ranges::contains(words, std::string_view("--json"))) {
    const v1::Problem problem = ToMessage({.reason = Reason::kUsage, .message = message, .remedy = remedy});
    std::cout << FailureJson({&problem, 1}, 0);
  }
}

std::expected<Arguments, ExitCode> ParseArguments(std::span<char*> words) {
  Arguments arguments;
  CLI::App app("Converts PaddlePaddle models to ONNX.", "p2o-client");
  app.footer(kFooter);
  app.get_formatter()->enable_footer_formatting(false);
  app.option_defaults()->take_last();
  app.set_version_flag("--version", Format("p2o-client {}", Version()));
  app.require_subcommand(1);

  CLI::App& convert = AddCommand(app, "convert", "Convert a Paddle inference model to ONNX", arguments);
  AddRunOptions(convert, arguments);
  AddFileOptions(convert, arguments);
  AddEditOptions(convert, arguments);
  AddStageOptions(convert, arguments.options);
  AddPrecisionOptions(convert, arguments);
  convert.footer(kConvertFooter);

  CLI::App& inspect = AddCommand(
      app, "inspect", "Show a model's inputs, outputs, operators and problems, or a checkpoint's tensors",
      arguments);
  inspect.add_flag("--tensors", arguments.list_tensors,
                   "List the tensors at which --outputs can end the model");
  AddRunOptions(inspect, arguments);
  AddInterfaceOptions(inspect, arguments.options);
  AddTargetOptions(inspect, arguments.options);
  inspect.footer(kInspectFooter);

  const CLI::App& verify = AddVerify(app, arguments);
  const CLI::App& checkpoint = AddCheckpoint(app, arguments);

  try {
    if (words.size() == 1) throw CLI::CallForHelp();
    app.parse(static_cast<int>(words.size()), words.data());
    // Not a validator, since CLI11 would pass over a P2O_SERVER that failed it.
    ServerChoice& server = arguments.server;
    server.tls |= AsksForTls(server.address);
    Apply(
        "--server or P2O_SERVER", [&](const std::string& typed) { server.address = ToAddress(typed); },
        server.address);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::unexpected(ExitCode::kDone);
  } catch (const CLI::ParseError& error) {
    PrintMistake(app, words, error);
    return std::unexpected(ExitCode::kUsage);
  }
  arguments.command = inspect.parsed() ? Command::kInspect : Command::kConvert;
  if (verify.parsed()) arguments.command = Command::kVerify;
  if (checkpoint.parsed()) arguments.command = Command::kCheckpoint;
  return arguments;
}

}  // namespace p2o::cli
