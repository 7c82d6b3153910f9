#include "engine/checkpoint/locate.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <map>
#include <utility>

#include "engine/base/file_names.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/pickle.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/checkpoint/sorted_table.h"
#include "engine/paddle/file_kind.h"

namespace p2o::checkpoint {
namespace {

using Names = std::vector<std::string>;

constexpr const char* kKinds =
    "Give a .pdparams, .pdopt or .safetensors file, a TensorFlow checkpoint's prefix, or a folder of Paddle "
    "variables.";

std::optional<int64_t> Number(std::string_view digits) {
  int64_t number = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) || !absl::SimpleAtoi(digits, &number))
    return std::nullopt;
  return number;
}

// The parts of STEM-00001-of-00003.safetensors.
struct ShardName {
  std::string stem;
  int64_t count;
  bool operator==(const ShardName&) const = default;
};

std::optional<ShardName> ParseShardName(std::string_view name) {
  constexpr size_t kTail = std::string_view("-00001-of-00003").size();
  if (!absl::ConsumeSuffix(&name, ".safetensors") || name.size() < kTail) return std::nullopt;
  const std::string_view tail = name.substr(name.size() - kTail);
  const std::optional<int64_t> count = Number(tail.substr(10));
  if (!count || !Number(tail.substr(1, 5)) || tail.substr(6, 4) != "-of-") return std::nullopt;
  return ShardName{std::string(name.substr(0, name.size() - kTail)), *count};
}

class Locator {
 public:
  explicit Locator(const FileSet& files) : files_(files), names_(files.Names()) {
    std::erase_if(names_, IsLitter);
  }

  Location Find(std::string chosen) const {
    while (chosen.ends_with('/')) chosen.pop_back();
    if (chosen.empty()) return InFolder("");
    if (files_.Find(chosen)) return FromFile(chosen);
    for (const char* extension : {".index", ".pdparams"}) {
      if (files_.Find(chosen + extension)) return FromFile(chosen + extension);
    }
    if (!Under(chosen + "/").empty()) return InFolder(chosen + "/");
    if (!Under(chosen + ".data-").empty()) throw NoIndex(chosen);
    throw Error(Reason::kNoCheckpoint, Format("there is no checkpoint {}", Quoted(chosen)), kKinds);
  }

 private:
  static Error NoIndex(const std::string& prefix) {
    return {Reason::kMissingIndex, Format("the index {} is missing", Quoted(prefix + ".index")),
            "A TensorFlow checkpoint's .data files cannot be read without it. Copy it beside them."};
  }

  static Error Several(const Names& names) {
    return {Reason::kSeveralCheckpoints, "there are several checkpoints: " + Listed(names),
            "Give the one that you want."};
  }

  Names Under(const std::string& prefix) const {
    return Where(names_, [&](const std::string& name) { return name.starts_with(prefix); });
  }

  Location FromFile(const std::string& name) const {
    if (BaseName(name) == "checkpoint" && NamedInStateFile(name)) return InFolder(Folder(name));
    const size_t part = name.ends_with(".meta") ? name.size() - 5 : name.rfind(".data-");
    if (part != std::string::npos && !name.ends_with(".index") &&
        (name.ends_with(".meta") || name.contains("-of-"))) {
      const std::string prefix = name.substr(0, part);
      if (!files_.Find(prefix + ".index")) throw NoIndex(prefix);
      Location location = FromFile(prefix + ".index");
      if (!std::ranges::contains(location.files, name)) location.files.push_back(name);
      return location;
    }

    const SharedBytes file = files_.Find(name);
    const paddle::FileKind kind = paddle::Identify(*file);
    // Before the pickle, as a header's length may start like one.
    if (IsSafetensors(*file)) return {FileFormat::kSafetensors, name, {name}};
    if (IsSortedTable(*file) || (name.ends_with(".index") && !paddle::IsFailedDownload(kind))) {
      Names parts = Under(Format("{}.data-", absl::StripSuffix(name, ".index")));
      parts.insert(parts.begin(), name);
      return {FileFormat::kTensorFlow, name, std::move(parts)};
    }
    if (IsPickle(*file)) return {FileFormat::kPdparams, name, {name}};
    if (kind == paddle::FileKind::kWeights) return {FileFormat::kPaddleFolder, Folder(name), {name}};
    throw paddle::NotACheckpoint(name, kind);
  }

  Location InFolder(const std::string& folder) const {
    const Names all = Under(folder);
    if (auto step = LatestPaddleStep(folder, all)) return *std::move(step);
    const Names top = Where(all, [&](const std::string& name) { return Folder(name) == folder; });
    const auto ending = [&](const char* extension) {
      return Where(top, [&](const std::string& name) { return absl::EndsWithIgnoreCase(name, extension); });
    };
    if (const Names indexes = ending(".index"); !indexes.empty()) return LatestBundle(folder, indexes);
    if (files_.Find(folder + "variables/variables.index"))  // A SavedModel.
      return FromFile(folder + "variables/variables.index");
    for (const char* extension : {".pdparams", ".safetensors", ".pdopt"}) {
      const Names found = ending(extension);
      if (found.empty()) continue;
      if (auto shards = AllShards(found)) return *std::move(shards);
      if (found.size() > 1) throw Several(found);
      return FromFile(found.front());
    }
    if (HoldsVariables(folder, all)) return {FileFormat::kPaddleFolder, folder, all};
    for (const std::string& name : top) {
      if (name.contains(".data-0")) return FromFile(name);
    }
    if (all.size() == 1 && HasKnownContent(all.front())) return FromFile(all.front());
    throw Error(Reason::kNoCheckpoint,
                all.empty() ? "there is no checkpoint here"
                            : "there is no checkpoint among these files: " + Listed(all),
                kKinds);
  }

  bool HasKnownContent(const std::string& name) const {
    const SharedBytes file = files_.Find(name);
    return file && (IsSafetensors(*file) || IsPickle(*file));
  }

  // Not the folder of an exported model with combined weights, nor one above models.
  bool HoldsVariables(const std::string& folder, const Names& names) const {
    const auto is_exported = [&](const std::string& name) {
      const std::string_view base = BaseName(name);
      return base.ends_with(".pdiparams") || base == "__params__" ||
             (base == "__model__" && Folder(name) != folder);
    };
    return std::ranges::none_of(names, is_exported) &&
           std::ranges::any_of(names, [&](const std::string& name) {
             const SharedBytes file = files_.Find(name);
             return file && paddle::Identify(*file) == paddle::FileKind::kWeights;
           });
  }

  // Of the entries checkpoint_step000012000.model, which are folders or .pdparams files.
  std::optional<Location> LatestPaddleStep(const std::string& folder, const Names& names) const {
    std::map<int64_t, std::string> entries;
    for (const std::string& name : names) {
      const std::string entry = name.substr(0, name.find('/', folder.size()));
      std::string_view digits = absl::StripSuffix(BaseName(entry), ".pdparams");
      if (!absl::ConsumePrefix(&digits, "checkpoint_step") || !absl::ConsumeSuffix(&digits, ".model"))
        continue;
      if (const std::optional<int64_t> step = Number(digits)) entries.emplace(*step, entry);
    }
    if (entries.empty()) return std::nullopt;
    const auto& [step, entry] = *entries.rbegin();
    Location location = files_.Find(entry)
                            ? FromFile(entry)
                            : Location{FileFormat::kPaddleFolder, entry + "/", Under(entry + "/")};
    location.latest_step = step;
    return location;
  }

  // TensorFlow's file "checkpoint" starts with model_checkpoint_path: "PREFIX". Gives the prefix's last part,
  // as the rest is often a folder of the machine that trained.
  std::optional<std::string> NamedInStateFile(const std::string& name) const {
    const SharedBytes file = files_.Find(name);
    const std::string text = file ? file->ReadString(0, 8192) : "";
    const size_t open = text.find('"');
    const size_t close = text.find('"', open + 1);
    if (close == std::string::npos || !text.substr(0, open).contains("model_checkpoint_path"))
      return std::nullopt;
    const size_t start = text.find_last_of("\"/\\", close - 1) + 1;
    return text.substr(start, close - start);
  }

  Location LatestBundle(const std::string& folder, const Names& indexes) const {
    const auto step_of = [](std::string_view index) {
      index = absl::StripSuffix(index, ".index");
      return Number(index.substr(index.rfind('-') + 1));
    };
    const auto stem_of = [](const std::string& index) { return index.substr(0, index.rfind('-')); };
    const auto is_step = [&](const std::string& index) {
      return step_of(index) && stem_of(index) == stem_of(indexes[0]);
    };
    const std::optional<std::string> named = NamedInStateFile(folder + "checkpoint");
    auto chosen = named ? std::ranges::find(indexes, folder + *named + ".index") : indexes.end();
    const bool is_named = chosen != indexes.end();
    if (!is_named && indexes.size() > 1 && !std::ranges::all_of(indexes, is_step)) throw Several(indexes);
    if (!is_named) chosen = std::ranges::max_element(indexes, {}, step_of);
    Location location = FromFile(*chosen);
    if (is_named) location.files.push_back(folder + "checkpoint");
    location.latest_step = step_of(*chosen);
    return location;
  }

  static std::optional<Location> AllShards(const Names& names) {
    const std::optional<ShardName> first = ParseShardName(names.front());
    if (!first ||
        !std::ranges::all_of(names, [&](const auto& name) { return ParseShardName(name) == first; }))
      return std::nullopt;
    if (std::ssize(names) != first->count) {
      throw Error(
          Reason::kMissingWeights,
          Format("only {} of the {} shards of {} are here", names.size(), first->count, Quoted(first->stem)),
          "Copy them all. To convert one alone, give that file.");
    }
    return Location{FileFormat::kSafetensors, names.front(), names};
  }

  const FileSet& files_;
  Names names_;
};

}  // namespace

Location Locate(const FileSet& files, std::string_view chosen) {
  return Locator(files).Find(std::string(chosen));
}

}  // namespace p2o::checkpoint
