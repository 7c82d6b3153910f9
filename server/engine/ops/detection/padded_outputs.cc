#include "engine/ops/detection/padded_outputs.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/base/mention.h"

namespace p2o {
namespace {

using paddle::Operation;
using paddle::VariableId;

constexpr size_t kCountPort = 2;

bool Holds(const Operation& operation, std::string_view name, int64_t number) {
  const paddle::Attribute* attribute = operation.FindAttribute(name);
  return attribute && (attribute->value == paddle::AttributeValue(number) ||
                       attribute->value == paddle::AttributeValue(static_cast<double>(number)));
}

// Follows the results of each NMS through the copies that Paddle puts before an output.
class Tracer {
 public:
  struct Result {
    const Operation* nms;
    bool is_count;
  };

  explicit Tracer(const paddle::Program& program) : program_(program) { Visit(program.main); }

  const Result* Find(VariableId id) const {
    const auto found = results_.find(id);
    return found == results_.end() ? nullptr : &found->second;
  }
  bool found_any() const { return !results_.empty(); }

 private:
  bool IsCopy(const Operation& operation) const {
    if (operation.type != "scale") return operation.type == "assign";
    const paddle::Port* factor = operation.FindInput("scale");
    return Holds(operation, "bias", 0) &&
           (factor ? ones_.contains(factor->variables.front()) : Holds(operation, "scale", 1));
  }

  void RequireUnpadded(const std::vector<VariableId>& ids, const Operation& reader) const {
    for (const VariableId id : ids) {
      const Result* result = Find(id);
      if (!result || result->is_count) continue;
      throw Error({{.reason = Reason::kNmsNotLast,
                    .message = Format("the boxes of {} cannot be padded, because {} goes on to use them",
                                      result->nms->source_type, Printable(reader.ShownType())),
                    .remedy = Format("Leave out {}, or export a model that ends at its NMS.",
                                     Mention(Option::kNms, "padded")),
                    .op = result->nms->source_type,
                    .location = Printable(program_.variables[id].name),
                    .count = 1}});
    }
  }

  void Record(const Operation& operation, const Result* copied) {
    const bool is_nms = operation.type == "multiclass_nms3" || operation.type == "matrix_nms";
    const bool is_one = operation.type == "full" && Holds(operation, "value", 1);
    for (size_t port = 0; port < operation.outputs.size(); ++port) {
      for (const VariableId id : operation.outputs[port].variables) {
        if (copied) results_[id] = *copied;
        if (is_nms) results_[id] = {&operation, port == kCountPort};
        if (is_one) ones_.insert(id);
      }
    }
  }

  void Visit(const paddle::Block& block) {
    for (const Operation& operation : block.operations) {
      const paddle::Port* copied = IsCopy(operation) ? operation.FindInput("x") : nullptr;
      Record(operation, copied ? Find(copied->variables.front()) : nullptr);
      if (copied) continue;
      for (const paddle::Port& port : operation.inputs) RequireUnpadded(port.variables, operation);
      for (const paddle::Block& inner : operation.blocks) {
        Visit(inner);
        RequireUnpadded(inner.results, operation);
      }
    }
  }

  const paddle::Program& program_;
  std::unordered_map<VariableId, Result> results_;
  std::unordered_set<VariableId> ones_;
};

}  // namespace

bool ExposeDetectionCounts(paddle::Program& program) {
  const Tracer tracer(program);
  const std::vector<VariableId> outputs = program.main.results;
  std::unordered_set<const Operation*> counted;
  for (const VariableId id : outputs) {
    if (const Tracer::Result* result = tracer.Find(id); result && result->is_count)
      counted.insert(result->nms);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tracer::Result* result = tracer.Find(outputs[i]);
    if (!result || !counted.insert(result->nms).second) continue;
    const std::vector<paddle::Port>& ports = result->nms->outputs;
    if (ports.size() <= kCountPort || ports[kCountPort].variables.empty())
      throw MalformedGraph(Format("{} lacks a result", result->nms->source_type));
    const VariableId count = ports[kCountPort].variables.front();
    program.variables[count].is_used = true;
    program.main.results.push_back(count);
    program.output_names.push_back(program.output_names[i] + "_count");
  }
  return tracer.found_any();
}

}  // namespace p2o
