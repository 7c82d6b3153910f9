#include "cli/paddle2onnx_flags.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "cli/python_literal.h"
#include "engine/base/error.h"
#include "engine/base/quoting.h"

namespace p2o::cli {
namespace {

namespace fs = std::filesystem;
using Kind = PythonLiteral::Kind;
using Action = Paddle2OnnxRequest::Action;

struct Flag {
  std::string_view name;
  std::string_view short_name;
  std::string_view value;  // Empty for a switch.
  std::string_view help;
  bool is_idle = false;  // It has nothing left to do, and `help` says why.
};

constexpr auto kFlags = std::to_array<Flag>({
    {"--model_dir", "-m", "DIR", "The model's folder"},
    {"--model_filename", "-mf", "NAME", "The graph file in it; default: found by content"},
    {"--params_filename", "-pf", "NAME", "The weights file in it; default: found by content"},
    {"--save_file", "-s", "FILE", "The ONNX file"},
    {"--opset_version", "-ov", "N", "Default: 9"},
    {"--enable_auto_update_opset", "", "True|False", "Raise the opset if need be; default: True"},
    {"--enable_onnx_checker", "", "True|False", "Default: True"},
    {"--enable_optimization", "", "True|False", "Simplify the graph; default: True"},
    {"--input_shape_dict", "-isd", "DICT", "Shapes for the inputs, such as \"{'x': [-1, 3, 224, 224]}\""},
    {"--output_names", "-on", "LIST|DICT", "New names, by position or by the old name"},
    {"--deploy_backend", "-d", "NAME", "onnxruntime (default), openvino, opencv, tensorrt, rknn or others"},
    {"--save_calibration_file", "", "FILE",
     "For tensorrt; default: beside the ONNX file, and named after it"},
    {"--export_fp16_model", "", "True|False", "Default: False"},
    {"--external_filename", "", "NAME", "The weights' file, past 2 GiB; default: the ONNX file's plus .data"},
    {"--custom_ops", "", "DICT", "Operators to keep as nodes, such as \"{'gap': 'Gap'}\""},
    {"--enable_paddle_fallback", "", "True|False", "Keep what does not convert as nodes; default: False"},
    {"--enable_dev_version", "", "True|False", "one engine reads every format", true},
    {"--enable_dist_prim_all", "", "True|False", "operators are decomposed where the opset needs it", true},
    {"--optimize_tool", "", "NAME", "p2o simplifies the graph itself, unless given --no-optimize", true},
    {"--enable_verbose", "", "True|False", "every warning is printed, and --json has the details", true},
    {"--version", "-v", "", "Print the version"},
    {"--help", "-h", "", "Print this help"},
});

std::invalid_argument Mistake(std::string_view flag, std::string_view fault) {
  return std::invalid_argument(Format("{}: {}", flag, fault));
}

// Like Python's argparse, this takes any beginning that only one flag has.
std::vector<const Flag*> Matches(std::string_view word) {
  const std::string_view typed = word.substr(0, word.find('='));
  std::vector<const Flag*> begun;
  if (typed.size() < 2) return begun;
  const std::string name = absl::AsciiStrToLower(typed);
  const std::string underscored = name.substr(0, 2) + absl::StrReplaceAll(name.substr(2), {{"-", "_"}});
  for (const Flag& flag : kFlags) {
    if (underscored == flag.name || typed == flag.short_name) return {&flag};
    if (name.size() > 2 && flag.name.starts_with(name)) begun.push_back(&flag);
  }
  return begun;
}

bool LooksLikeFlag(std::string_view word) {
  const std::string_view name = word.substr(0, word.find('='));
  return name.size() > 1 && name.starts_with('-') && !name.contains(' ') && !absl::ascii_isdigit(name[1]);
}

// The flags as they were typed.
class Given {
 public:
  explicit Given(std::span<char*> words) {
    for (words = words.subspan(1); !words.empty();) {
      std::string word = words.front();
      words = words.subspan(1);
      // As a beginning of --output_names, our own flag for the file would rename an output after it.
      if (word == "--output" || word.starts_with("--output="))
        throw Mistake("--output", "write --save_file for the file, or --output_names for the outputs");
      std::vector<const Flag*> flags = Matches(word);
      // As in "-mmodel/" and "-dtensorrt".
      if (flags.empty() && word.size() > 2 && !Matches(word.substr(0, 2)).empty())
        flags = Matches(word.insert(2, "="));
      const bool takes_next = !word.contains('=') && !words.empty() && !LooksLikeFlag(words.front()) &&
                              (flags.empty() || !flags.front()->value.empty());
      if (flags.empty()) {
        PassOn(word, takes_next ? words.front() : nullptr);
      } else {
        Keep(flags, word, takes_next ? words.front() : nullptr);
      }
      if (takes_next) words = words.subspan(1);
    }
  }

  const std::vector<std::string>& others() const { return others_; }
  bool Has(std::string_view flag) const { return values_.contains(flag); }

  std::string Text(std::string_view flag, const char* otherwise = "") const {
    return Has(flag) && !values_.at(flag).empty() ? values_.at(flag) : otherwise;
  }

  bool Truth(std::string_view flag, bool otherwise) const {
    if (!Has(flag)) return otherwise;
    const std::string word = absl::AsciiStrToLower(absl::StripAsciiWhitespace(values_.at(flag)));
    if (word == "true" || word == "1") return true;
    if (word == "false" || word == "0" || word == "none") return false;
    throw Mistake(flag, Quoted(values_.at(flag)) + " is neither True nor False");
  }

  PythonLiteral Literal(std::string_view flag) const {
    try {
      return ParsePythonLiteral(Text(flag));
    } catch (const std::invalid_argument& mistake) {
      throw Mistake(flag, mistake.what());
    }
  }

  std::invalid_argument IsNot(std::string_view flag, std::string_view wanted) const {
    return Mistake(flag, Format("{} is not {}", Quoted(Text(flag)), wanted));
  }

 private:
  void PassOn(const std::string& word, const char* value) {
    if (!word.starts_with('-')) {
      throw std::invalid_argument(
          Format("{} belongs to no flag. Put a value that holds spaces in quotes", Quoted(word)));
    }
    others_.push_back(word);
    if (value != nullptr) others_.emplace_back(value);
  }

  void Keep(const std::vector<const Flag*>& flags, const std::string& word, const char* next) {
    if (flags.size() > 1)
      throw Mistake(Printable(word), Format("it could be {} or {}", flags[0]->name, flags[1]->name));
    const Flag& flag = *flags.front();
    const size_t equals = word.find('=');
    if (!flag.value.empty() && next == nullptr && equals == std::string::npos)
      throw Mistake(flag.name, Format("it needs a value, {}", flag.value));
    values_[flag.name] = next != nullptr ? next : word.substr(equals + 1);
  }

  std::map<std::string_view, std::string> values_;
  std::vector<std::string> others_;
};

bool HoldsNames(const PythonLiteral& literal) {
  return std::ranges::all_of(literal.items, [](const PythonLiteral& item) {
    return item.kind == Kind::kScalar && !item.text.empty();
  });
}

void TranslateFiles(const Given& given, Paddle2OnnxRequest& request) {
  const fs::path folder = given.Text("--model_dir");
  const std::string graph = given.Text("--model_filename");
  if (folder.empty() && graph.empty()) throw std::invalid_argument("--model_dir is required");
  if (given.Text("--save_file").empty()) throw std::invalid_argument("--save_file is required");
  const std::string model = graph.empty() ? folder : folder / graph;
  request.words = {"convert", model.starts_with('-') ? "./" + model : model,
                   "--output=" + given.Text("--save_file")};
  if (const std::string params = given.Text("--params_filename"); !params.empty())
    request.words.push_back("--params=" + (folder / params).native());

  const fs::path external = given.Text("--external_filename");
  if (!external.empty()) request.words.push_back("--external-data-name=" + external.filename().native());
  if (external.has_parent_path())
    request.notes.emplace_back(
        "the folder in --external_filename has no effect: the file lies beside the model");
}

void TranslateShapes(const Given& given, Paddle2OnnxRequest& request) {
  constexpr std::string_view kFlag = "--input_shape_dict";
  const PythonLiteral shapes = given.Literal(kFlag);
  const auto wrong = [&] { return given.IsNot(kFlag, "a dict of shapes, such as {'x': [-1, 3, 224, 224]}"); };
  if (shapes.kind != Kind::kNone && shapes.kind != Kind::kDict) throw wrong();
  for (size_t i = 0; i < shapes.keys.size(); ++i) {
    if (shapes.items[i].kind != Kind::kList) throw wrong();
    std::vector<std::string> axes;
    for (const PythonLiteral& axis : shapes.items[i].items) {
      if (axis.kind != Kind::kNone && axis.kind != Kind::kScalar) throw wrong();
      axes.push_back(axis.kind == Kind::kNone ? "-1" : axis.text);
    }
    request.words.push_back(Format("--input-shape='{}'=[{}]", shapes.keys[i], absl::StrJoin(axes, ",")));
  }
}

void TranslateNames(const Given& given, Paddle2OnnxRequest& request) {
  const PythonLiteral names = given.Literal("--output_names");
  if (!HoldsNames(names))
    throw given.IsNot("--output_names", "a list or a dict of names, such as ['boxes'] or {'tmp_0': 'boxes'}");
  if (names.kind == Kind::kScalar) request.output_names = {names.text};
  for (size_t i = 0; i < names.items.size(); ++i) {
    if (names.kind == Kind::kList) {
      request.output_names.push_back(names.items[i].text);
    } else {
      request.words.push_back(
          Format("--rename={}={}", FlagItem(names.keys[i]), FlagItem(names.items[i].text)));
    }
  }
}

void TranslateCustomOps(const Given& given, Paddle2OnnxRequest& request) {
  const PythonLiteral nodes = given.Literal("--custom_ops");
  if ((nodes.kind != Kind::kNone && nodes.kind != Kind::kDict) || !HoldsNames(nodes))
    throw given.IsNot("--custom_ops", "a dict of names, such as {'gap': 'Gap'}");
  for (size_t i = 0; i < nodes.keys.size(); ++i)
    request.words.push_back(
        Format("--custom-op={}=Paddle::{}", FlagItem(nodes.keys[i]), nodes.items[i].text));
  request.paddle_fallback = given.Truth("--enable_paddle_fallback", false);
}

void TranslateTarget(const Given& given, Paddle2OnnxRequest& request) {
  request.words.push_back("--opset=" + given.Text("--opset_version", "9"));
  if (!given.Truth("--enable_auto_update_opset", true)) request.words.emplace_back("--exact-opset");
  if (!given.Truth("--enable_onnx_checker", true)) request.words.emplace_back("--no-check");
  if (!given.Truth("--enable_optimization", true)) request.words.emplace_back("--no-optimize");
  if (given.Truth("--export_fp16_model", false)) request.words.emplace_back("--fp16");
  if (given.Has("--deploy_backend")) request.words.push_back("--backend=" + given.Text("--deploy_backend"));
  request.calibration_file = given.Text("--save_calibration_file");
}

}  // namespace

bool IsPaddle2OnnxCommand(std::span<char*> words) {
  if (words.empty() || (words.size() > 1 && words[1][0] != '-')) return false;
  if (fs::path(words[0]).filename() == "paddle2onnx") return true;
  return std::ranges::any_of(words.subspan(1), [](std::string_view word) {
    const std::vector<const Flag*> flags = Matches(word);
    return word == "-v" || (!flags.empty() && !flags.front()->value.empty());
  });
}

Paddle2OnnxRequest TranslatePaddle2Onnx(std::span<char*> words) {
  const Given given(words);
  if (words.size() == 1 || given.Has("--help")) return {.action = Action::kHelp};
  if (given.Has("--version")) return {.action = Action::kVersion};

  Paddle2OnnxRequest request;
  TranslateFiles(given, request);
  TranslateShapes(given, request);
  TranslateNames(given, request);
  TranslateCustomOps(given, request);
  TranslateTarget(given, request);
  for (const Flag& flag : kFlags) {
    if (flag.is_idle && given.Has(flag.name))
      request.notes.push_back(Format("{} has no effect: {}", flag.name, flag.help));
  }
  request.words.append_range(given.others());
  return request;
}

std::string Paddle2OnnxHelp() {
  std::string text = R"(p2o, with Paddle2ONNX's command line. Converts PaddlePaddle models to ONNX.

  paddle2onnx --model_dir model --model_filename inference.pdmodel --params_filename inference.pdiparams \
      --save_file model.onnx

)";
  for (const Flag& flag : kFlags) {
    const std::string names =
        Format("{}{}{} {}", flag.name, flag.short_name.empty() ? "" : ", ", flag.short_name, flag.value);
    text += Format("  {:<38} {}{}\n", names, flag.is_idle ? "No effect: " : "", flag.help);
  }
  return text + "\nThe options of `p2o-client convert`, such as --server and --json, work beside these.\n";
}

}  // namespace p2o::cli
