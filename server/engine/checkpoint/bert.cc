#include "engine/checkpoint/bert.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/base/mention.h"
#include "engine/checkpoint/bert_names.h"
#include "engine/checkpoint/transposer.h"
#include "engine/graph/type.h"

namespace p2o::checkpoint {
namespace {

struct Mapping {
  BertPart part;
  std::string source;
  std::string target;  // Empty if the library has no such tensor.
  std::vector<std::string_view> axes;
  bool transposes = false;
  bool is_tied = false;
};

void AddMappings(const BertRow& row, BertNames names, int64_t layer, std::vector<Mapping>& mappings) {
  const bool is_paddle = names == BertNames::kPaddleNlp;
  const bool is_bare = names == BertNames::kBareEncoder;
  std::string_view target = is_paddle ? row.paddlenlp : row.transformers;
  if (is_bare && !absl::ConsumePrefix(&target, "bert.")) target = "";
  const auto add = [&](std::string_view from, std::string_view to, std::vector<std::string_view> axes,
                       bool transposes) {
    const auto numbered = [&](std::string_view name) {
      return absl::StrReplaceAll(name, {{"#", std::to_string(layer)}});
    };
    std::erase(axes, "");
    mappings.push_back({row.part, numbered(row.tensorflow).append(from),
                        target.empty() ? "" : numbered(target).append(to), std::move(axes), transposes,
                        row.layer == BertLayer::kTied});
  };
  const auto [first, second] = row.axes;
  if (row.layer == BertLayer::kDense) {
    add("/kernel", ".weight", {first, second}, !is_paddle);
    add("/bias", ".bias", {second}, false);
  } else if (row.layer == BertLayer::kNorm) {
    add("/gamma", is_bare ? ".gamma" : ".weight", {first}, false);
    add("/beta", is_bare ? ".beta" : ".bias", {first}, false);
  } else {
    add("", "", {first, second}, row.layer == BertLayer::kOutByIn && is_paddle);
  }
}

// In the order of the libraries' own state dicts.
std::vector<Mapping> AllMappings(const BertConfig& config, BertNames names) {
  const auto is_per_layer = [](const BertRow& row) { return row.tensorflow.contains('#'); };
  std::vector<Mapping> mappings;
  for (const auto* row = bert_rows::kAll.begin(); row != bert_rows::kAll.end();) {
    const auto* end =
        is_per_layer(*row) ? std::find_if_not(row, bert_rows::kAll.end(), is_per_layer) : row + 1;
    for (int64_t layer = 0; layer < (is_per_layer(*row) ? config.Size("num_hidden_layers") : 1); ++layer) {
      for (const BertRow& each : std::span(row, end)) AddMappings(each, names, layer, mappings);
    }
    row = end;
  }
  return mappings;
}

Problem Mismatch(std::string message) {
  return {Reason::kBertMismatch, std::move(message),
          "Give the bert_config.json that came with this checkpoint."};
}

Shape ShapeOf(const Mapping& mapping, const BertConfig& config) {
  Shape shape;
  for (const std::string_view axis : mapping.axes) {
    int64_t number = 0;
    shape.push_back(absl::SimpleAtoi(axis, &number) ? number : config.Size(axis));
  }
  return shape;
}

using ByName = std::map<std::string_view, const Entry*>;

void RequireFit(const std::vector<Mapping>& mappings, const BertConfig& config, const ByName& entries,
                const std::vector<const Entry*>& others) {
  std::vector<Problem> problems;
  for (const Mapping& mapping : mappings) {
    if (mapping.is_tied) continue;
    const auto found = entries.find(mapping.source);
    if (found == entries.end()) {
      problems.push_back(Mismatch(Format("the checkpoint lacks {}", Quoted(mapping.source))));
    } else if (const Shape shape = ShapeOf(mapping, config); shape != found->second->shape) {
      problems.push_back(Mismatch(Format("{} is {}, but the config makes it {} ({})", Quoted(mapping.source),
                                         ToString(found->second->shape), ToString(shape),
                                         absl::StrJoin(mapping.axes, ", "))));
    }
  }
  for (const Entry* entry : others) {
    if (entry->is_optimizer_state || !entry->name.starts_with("bert/")) continue;
    problems.push_back(Mismatch(Format("{} is no part of a BERT with {} layers (num_hidden_layers)",
                                       Quoted(entry->name), config.Size("num_hidden_layers"))));
  }
  if (!problems.empty()) throw Error(std::move(problems));
}

}  // namespace

void MapBert(const BertConfig& config, BertNames names, const std::stop_token& stop, Checkpoint& checkpoint) {
  const std::vector<Entry> originals = std::exchange(checkpoint.entries, {});
  ByName by_name;
  for (const Entry& entry : originals) by_name[entry.name] = &entry;

  std::vector<Mapping> mappings = AllMappings(config, names);
  std::set<BertPart> parts;
  for (const Mapping& mapping : mappings) {
    if (!mapping.is_tied && by_name.contains(mapping.source)) parts.insert(mapping.part);
  }
  if (!parts.contains(BertPart::kEncoder)) {
    throw Error(Reason::kNotBert,
                Format("the checkpoint has none of the names of Google's BERT, such as {}",
                       Quoted(mappings[0].source)),
                Format("Give the TensorFlow checkpoint, such as bert_model.ckpt, or leave out {}.",
                       Mention(Option::kBertConfig)));
  }
  std::erase_if(mappings, [&](const Mapping& mapping) { return !parts.contains(mapping.part); });
  std::set<std::string_view> sources;
  for (const Mapping& mapping : mappings) sources.insert(mapping.source);
  std::vector<const Entry*> others;
  for (const Entry& entry : originals) {
    if (!sources.contains(entry.name)) others.push_back(&entry);
  }
  RequireFit(mappings, config, by_name, others);

  const Transposer transposer(stop);
  for (const Mapping& mapping : mappings) {
    if (mapping.target.empty()) {
      if (!mapping.is_tied) checkpoint.dropped.push_back({mapping.source, DropReason::kNotSelected});
      continue;
    }
    Entry& entry = checkpoint.entries.emplace_back(*by_name.at(mapping.source));
    entry.name = mapping.target;
    if (mapping.is_tied) entry.source_name.clear();
    if (!mapping.transposes) continue;
    std::ranges::reverse(entry.shape);
    entry.bytes = transposer.RowMajor(entry.bytes, entry.shape, entry.type->bytes);
  }
  for (const Entry* entry : others) {
    if (names == BertNames::kBareEncoder && !entry->is_optimizer_state) {
      checkpoint.dropped.push_back({entry->name, DropReason::kNotSelected});
    } else {
      checkpoint.entries.push_back(*entry);
    }
  }
  // Both libraries check this in a safetensors file.
  checkpoint.metadata["format"] = names == BertNames::kPaddleNlp ? "np" : "pt";
}

}  // namespace p2o::checkpoint
