#include "engine/options/input_shapes.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/base/nearest.h"
#include "engine/ops/lower.h"
#include "engine/paddle/untranslated.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {
namespace {

using paddle::VariableId;
// By input. -1 is a free length.
using Shapes = std::map<VariableId, std::optional<std::vector<int64_t>>>;

VariableId FindInput(const paddle::Program& program, const std::vector<VariableId>& inputs, std::string name,
                     const v1::ConvertOptions& options) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const VariableId id : inputs) names.push_back(program.variables[id].name);
  if (name.empty() && inputs.size() == 1) return inputs.front();
  const auto renamed = std::ranges::find(options.renames(), name, &v1::Rename::new_name);
  if (!std::ranges::contains(names, name) && renamed != options.renames().end()) name = renamed->old_name();
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return inputs[found - names.begin()];
  throw Error(Reason::kUnknownName,
              name.empty() ? Format("a shape names no input, and the model has {}", inputs.size())
                           : Format("the model has no input {} to give a shape", Quoted(name)),
              inputs.empty() ? Format("Leave out {}.", Mention(Option::kInputShapes))
                             : Format("Name {}, as in {}.", NearestNames(name, names),
                                      Mention(Option::kInputShapes, "NAME", "1,3,640,640")));
}

// Only the file says what a custom node gives, and it speaks of the old shapes.
void FreeCustomResults(const paddle::Block& block, paddle::Program& program) {
  for (const paddle::Operation& operation : block.operations) {
    for (const paddle::Block& inner : operation.blocks) FreeCustomResults(inner, program);
    if (!operation.type.starts_with(paddle::kUntranslatedPrefix)) continue;
    for (const paddle::Port& port : operation.outputs) {
      for (const VariableId id : port.variables) {
        if (auto& shape = program.variables[id].shape) std::ranges::fill(*shape, -1);
      }
    }
  }
}

class Override {
 public:
  Override(paddle::Program& program, LoweringOptions lowering, Model& model)
      : program_(program), lowering_(std::move(lowering)), model_(model), blank_(model.Clone()) {}

  void Add(VariableId id, const v1::InputShape& shape) {
    const paddle::Variable& input = program_.variables[id];
    if (input.shape && std::ssize(*input.shape) != shape.shape_size()) {
      throw InvalidOption(Format("the input {} has the {} axes {}, and was given {}", Quoted(input.name),
                                 input.shape->size(), ToString(*input.shape), shape.shape_size()),
                          "Give every axis a length, a name, or -1 to leave it free.");
    }
    if (!declared_.emplace(id, input.shape).second)
      throw InvalidOption(Format("the input {} was given two shapes", Quoted(input.name)),
                          "Name each input once.");
    std::vector<int64_t>& lengths = chosen_[id].emplace();
    for (const v1::Dimension& axis : shape.shape()) {
      const int64_t before = input.shape ? (*input.shape)[lengths.size()] : -1;
      const int64_t after = axis.has_size() ? axis.size() : -1;
      if (before >= 0 && after < 0) freed_.push_back({id, lengths.size(), before});
      changes_fixed_length_ |= before >= 0 && before != after;
      lengths.push_back(after);
      axis_names_[input.name].push_back(axis.name());
    }
  }

  void Run() {
    if (changes_fixed_length_) FreeCustomResults(program_.main, program_);
    LoweringOptions named = lowering_;
    named.axis_names = axis_names_;
    if (const std::optional<Error> error = Attempt(chosen_, named, model_)) {
      if (Objection(declared_)) throw Error(*error);  // The shapes are not to blame.
      throw Blamed(*error, "the model cannot take the given input shapes");
    }
    for (const Axis& axis : freed_) RequireFreedom(axis);
  }

 private:
  struct Axis {
    VariableId input;
    size_t index;
    int64_t length;  // As declared.
  };

  std::optional<Error> Attempt(const Shapes& shapes, const LoweringOptions& lowering, Model& model) {
    for (const auto& [id, shape] : shapes) program_.variables[id].shape = shape;
    try {
      Lower(program_, lowering, model);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kInvalidInput && error.kind() != ErrorKind::kUnsupported) throw;
      return error;
    }
    return std::nullopt;
  }

  std::optional<Error> Objection(const Shapes& shapes) {
    return Attempt(shapes, lowering_, *blank_->Clone());
  }

  static Error Blamed(const Error& error, std::string_view what) {
    Problem problem = error.problems().front();
    problem.reason = Reason::kInputShapeRefused;
    problem.message = Format("{}: {}", what, problem.message);
    problem.remedy =
        "Keep that axis as an inspection shows it, or export the model with the shape that you need.";
    return Error({problem});
  }

  // Nothing if the model takes other lengths on the chosen axes, while the other freed ones keep theirs.
  std::optional<Error> ObjectionToVarying(const std::vector<bool>& chosen) {
    const auto [entry, is_new] = objections_.try_emplace(chosen);
    for (size_t attempt = 0; is_new && attempt < 3; ++attempt) {
      Shapes shapes = chosen_;
      bool is_empty = false;
      for (size_t i = 0; i < freed_.size(); ++i) {
        const int64_t length = freed_[i].length;
        const int64_t other =
            std::array{2 * std::min<int64_t>(length, INT32_MAX), length / 2, length - 1}.at(attempt);
        (*shapes[freed_[i].input])[freed_[i].index] = chosen[i] ? other : length;
        is_empty |= chosen[i] && other <= 0;
      }
      if (is_empty) continue;
      const std::optional<Error> error = Objection(shapes);
      if (!error) return entry->second = std::nullopt;
      if (!entry->second) entry->second = error;
    }
    return entry->second;
  }

  // A symbol contradicts nothing, not even a weight or a reshape that allows one length alone. So other
  // lengths are tried, on this axis alone or with those that may have to change with it.
  void RequireFreedom(const Axis& axis) {
    const auto objection = [&](const std::function<bool(const Axis&)>& changes) {
      std::vector<bool> chosen(freed_.size());
      std::ranges::transform(freed_, chosen.begin(), changes);
      return ObjectionToVarying(chosen);
    };
    const auto is_parallel = [&](const Axis& other) { return other.index == axis.index; };
    const auto is_as_long = [&](const Axis& other) { return other.length == axis.length; };
    if (!objection([](const Axis& /*other*/) { return true; })) return;
    const std::optional<Error> error = objection([&](const Axis& other) { return &other == &axis; });
    if (!error || !objection(is_parallel) || !objection(is_as_long)) return;
    throw Blamed(*error, Format("axis {} of {} cannot be freed, as the model needs the length {} there",
                                axis.index, Quoted(program_.variables[axis.input].name), axis.length));
  }

  paddle::Program& program_;
  LoweringOptions lowering_;
  Model& model_;
  std::unique_ptr<Model> blank_;
  Shapes declared_;
  Shapes chosen_;
  decltype(LoweringOptions::axis_names) axis_names_;
  std::vector<Axis> freed_;
  std::map<std::vector<bool>, std::optional<Error>> objections_;
  bool changes_fixed_length_ = false;
};

}  // namespace

void ValidateInputShapes(const v1::ConvertOptions& options) {
  for (const v1::InputShape& input : options.input_shapes()) {
    const auto is_absurd = [](const v1::Dimension& axis) {
      return axis.has_size() && (axis.size() < -1 || axis.size() == 0 || axis.size() > INT32_MAX);
    };
    if (input.shape_size() > kMaxRank || std::ranges::any_of(input.shape(), is_absurd)) {
      throw InvalidOption(
          Format("the shape for the input {} is not valid", Quoted(input.name())),
          Format("Give at most {} axes, each a positive length, a name, or -1 to leave it free.", kMaxRank));
    }
  }
}

void LowerWithInputShapes(paddle::Program& program, const v1::ConvertOptions& options,
                          const std::vector<VariableId>& declared_inputs, LoweringOptions lowering,
                          Model& model) {
  if (options.input_shapes().empty()) {
    Lower(program, lowering, model);
    return;
  }
  Override shapes(program, std::move(lowering), model);
  for (const v1::InputShape& shape : options.input_shapes())
    shapes.Add(FindInput(program, declared_inputs, shape.name(), options), shape);
  shapes.Run();
}

}  // namespace p2o
