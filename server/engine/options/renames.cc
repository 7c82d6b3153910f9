#include "engine/options/renames.h"

#include <map>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/base/nearest.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {
namespace {

std::string Remedy() {
  return Format("Give each input and output one name of its own, as in {}.",
                Mention(Option::kRenames, "x", "images"));
}

}  // namespace

void Rename(const v1::ConvertOptions& options, Model& model) {
  std::vector<std::string> names = model.output_names;
  for (const Value* input : model.graph().inputs) names.push_back(input->name);
  std::map<std::string, std::string> new_names;
  for (const std::string& name : names) new_names[name];
  for (const v1::Rename& rename : options.renames()) {
    const auto entry = new_names.find(rename.old_name());
    if (entry == new_names.end()) {
      throw Error(Reason::kUnknownName,
                  Format("the result has no input or output {} to rename", Quoted(rename.old_name())),
                  Format("Did you mean {}?", NearestNames(rename.old_name(), names)));
    }
    if (rename.new_name().empty())
      throw InvalidOption(Format("the new name of {} is empty", Quoted(entry->first)), Remedy());
    if (!entry->second.empty() && entry->second != rename.new_name())
      throw InvalidOption(Format("{} is renamed twice", Quoted(entry->first)), Remedy());
    entry->second = rename.new_name();
  }
  std::map<std::string_view, std::string_view> owners;
  for (auto& [old_name, new_name] : new_names) {
    if (new_name.empty()) new_name = old_name;
    if (const auto [owner, is_new] = owners.emplace(new_name, old_name); !is_new) {
      throw Error(Reason::kNamesCollide,
                  Format("{} and {} would both be named {}", Quoted(owner->second), Quoted(old_name),
                         Quoted(new_name)),
                  Remedy());
    }
  }
  std::map<std::string_view, const Value*> inputs;
  for (const Value* input : model.graph().inputs) inputs.emplace(input->name, input);
  for (size_t i = 0; i < model.output_names.size(); ++i) {
    std::string& name = model.output_names[i];
    const auto namesake = inputs.find(name);
    // A name that an input shares with another tensor means the input, which frees it for the output.
    if (namesake == inputs.end() || namesake->second == model.graph().outputs()[i]) name = new_names[name];
  }
  for (Value* input : model.graph().inputs) input->name = new_names[input->name];
}

}  // namespace p2o
