#include "engine/checkpoint/bert_config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/quoting.h"

namespace p2o::checkpoint {
namespace {

constexpr std::array kSizes = {"vocab_size",        "hidden_size",         "num_hidden_layers",
                               "intermediate_size", "num_attention_heads", "max_position_embeddings",
                               "type_vocab_size"};
constexpr std::array kActivations = {"gelu",  "gelu_new", "gelu_pytorch_tanh", "linear", "relu", "silu",
                                     "swish", "tanh"};
constexpr int64_t kMostLayers = 1000;

Problem Invalid(std::string_view fault) {
  return {Reason::kInvalidBertConfig, Format("the BERT config {}", fault),
          "Give the bert_config.json that came with the checkpoint."};
}

}  // namespace

BertConfig::BertConfig(std::string_view json) {
  constexpr size_t kMostBytes = 64 << 10;  // A server parses it with the header, outside any worker.
  if (json.size() > kMostBytes) throw Error({Invalid(Format("is larger than {} bytes", kMostBytes))});
  simdjson::dom::parser parser;
  simdjson::dom::object config;
  if (const simdjson::error_code code = parser.parse(simdjson::padded_string(json)).get(config)) {
    throw Error({Invalid(Format("is not a JSON object ({})", simdjson::error_message(code)))});
  }
  for (const auto [key, value] : config) members_[std::string(key)] = simdjson::minify(value);

  std::vector<Problem> problems;
  for (const char* key : kSizes) {
    double size = 0;  // Some editors write 12 as 12.0.
    if (config[key].get(size) != simdjson::SUCCESS || size < 1 || size > INT32_MAX ||
        size != std::trunc(size)) {
      problems.push_back(Invalid(Format("has no positive whole number for \"{}\"", key)));
      continue;
    }
    sizes_[key] = static_cast<int64_t>(size);
    members_[key] = std::to_string(sizes_[key]);
  }
  if (problems.empty() && Size("hidden_size") % Size("num_attention_heads") != 0)
    problems.push_back(Invalid(R"(has a "hidden_size" that "num_attention_heads" does not divide)"));
  if (problems.empty() && Size("num_hidden_layers") > kMostLayers)
    problems.push_back(Invalid(Format("has more than {} layers", kMostLayers)));
  // Google's code ignores the letter case, and has this default.
  std::string_view typed = members_.contains("hidden_act") ? "" : "gelu";
  std::ignore = config["hidden_act"].get(typed);
  const std::string activation = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
  if (!std::ranges::contains(kActivations, activation))
    problems.push_back(
        Invalid(Format(R"(has a "hidden_act" that is none of {})", absl::StrJoin(kActivations, ", "))));
  members_["hidden_act"] = JsonString(activation);
  if (!problems.empty()) throw Error(std::move(problems));
}

bool BertConfig::uses_gelu() const { return members_.at("hidden_act") == R"("gelu")"; }

std::string BertConfig::ConfigFor(BertNames names, bool has_heads) const {
  const bool is_paddle = names == BertNames::kPaddleNlp;
  std::map<std::string, std::string> members = members_;
  members["model_type"] = R"("bert")";
  members["architectures"] = !has_heads  ? R"(["BertModel"])"
                             : is_paddle ? R"(["BertForPretraining"])"
                                         : R"(["BertForPreTraining"])";
  // Google's GELU is the tanh form, which PaddleNLP's BERT cannot be asked for.
  if (uses_gelu() && !is_paddle) members["hidden_act"] = R"("gelu_new")";
  members.try_emplace("layer_norm_eps", "1e-12");
  members.try_emplace("pad_token_id", "0");
  std::vector<std::string> lines;
  lines.reserve(members.size());
  for (const auto& [key, value] : members) lines.push_back(Format("  {}: {}", JsonString(key), value));
  return Format("{{\n{}\n}}\n", absl::StrJoin(lines, ",\n"));
}

}  // namespace p2o::checkpoint
