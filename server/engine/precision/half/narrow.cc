#include "engine/precision/half/narrow.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>

#include "engine/base/mention.h"
#include "engine/precision/half/float32_needs.h"
#include "engine/precision/half/half_tensors.h"
#include "engine/precision/half/precision.h"

namespace p2o {
namespace {

// A larger constant that is read in both types is stored once, and cast.
constexpr int64_t kMostRepeatedElements = 1 << 12;

DType TypeOf(const Step& step) { return step.is_half ? DType::kFloat16 : DType::kFloat32; }

class Narrowing {
 public:
  Narrowing(Model& model, HalfSurveys& surveys) : model_(model), surveys_(surveys) {
    places_.reserve(model.graph().nodes().size());

    NotePlaces(model.graph());
  }

  HalfSummary Apply(const std::vector<Step>& steps) && {
    for (const Step& step : steps) {
      if (step.is_half) {
        Retype(step);
        continue;
      }
      for (const Use& read : step.reads) read_as_float32_.insert(ValueAt(read));
      const bool computes =
          step.role != Role::kInterface && step.node->bodies.empty() && !step.node->Is("Cast");
      // A Resize's scales are a step of their own, without results.
      summary_.float32_nodes += computes && !(step.node->Is("Resize") && step.results.empty());
    }
    for (const Step& step : steps) {
      for (const Use& read : step.reads) {
        if (ValueAt(read)->dtype() != TypeOf(step)) read.node->SetInput(read.slot, InOtherType(read));
      }
    }
    ForEachNode(model_.graph(), [](Node& node) {
      if (node.Is("Cast") && node.input(0)->dtype() == node.output()->dtype())
        ReplaceNode(node, node.input(0));
    });
    return summary_;
  }

 private:
  // A tensor's one Cast directly follows its definition, so that it serves every reader and stays out of
  // loops.
  void NotePlaces(Graph& graph) {
    Values fresh = graph.inputs;
    for (Node& node : graph.nodes()) {
      for (const Value* value : fresh) places_[value] = &node;
      for (const auto& body : node.bodies) NotePlaces(*body);
      fresh = node.outputs();
    }
    for (const Value* value : fresh) places_[value] = &graph.end();
  }

  static void Retype(const Step& step) {
    for (Value* result : step.results) result->type.dtype = DType::kFloat16;
    if (step.results.empty()) return;
    Node& node = *step.node;
    if (node.Is("Cast")) node.Set({"to", DType::kFloat16});
    if (node.Is("ConstantOfShape")) {
      const auto* fill = node.Find<Tensor>("value");
      node.Set({"value", fill ? LazyHalf(*fill) : Tensor::FromReals(DType::kFloat16, {1}, std::vector{0.0})});
    }
  }

  Value* InOtherType(const Use& read) {
    Value* value = ValueAt(read);
    Value*& other = others_[value];
    if (!other) other = value->constant ? HalfConstant(read) : Cast(value, *places_.at(value));
    return other;
  }

  Value* HalfConstant(const Use& read) {
    Value* constant = ValueAt(read);
    const HalfFit fit = surveys_.Of(*constant->constant);
    summary_.flushed_weights += fit.flushed;
    // The rules have kept every other reader of such a constant.
    if (fit.clamped > 0 && !IsLooseBound(read)) {
      throw Error(Reason::kUnsupportedType,
                  Format("an output is a constant that reaches {:g}, and float16 ends at 65504", fit.largest),
                  Format("Pass {} rather than {}.", Mention(Option::kFp16), Mention(Option::kFp16Io)));
    }
    if (fit.clamped == 0 && read_as_float32_.contains(constant) &&
        constant->constant->size() > kMostRepeatedElements) {
      Graph& graph = model_.graph();
      return Cast(constant, graph.nodes().empty() ? graph.end() : graph.nodes().front());
    }
    return model_.Constant(LazyHalf(*constant->constant), constant->name);
  }

  // Not through the builder, which would fold it.
  Value* Cast(Value* value, Node& next) {
    Type type = value->type;
    type.dtype = type.dtype == DType::kFloat16 ? DType::kFloat32 : DType::kFloat16;
    const Node* producer = value->producer();
    if (producer && producer->Is("Cast") && type.dtype == DType::kFloat16 &&
        producer->input(0)->dtype() == DType::kFloat16) {
      return producer->input(0);
    }
    Node& cast = next.graph().InsertBefore(next, "Cast");
    cast.origin = producer ? producer->origin : nullptr;
    cast.Set({"to", type.dtype});
    cast.SetInputs(value);
    cast.AddOutput(model_.NewValue(std::move(type)));
    cast.output()->range = value->range;
    return cast.output();
  }

  Model& model_;
  HalfSurveys& surveys_;
  HalfSummary summary_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Value*, Node*> places_{&arena_};
  std::pmr::unordered_map<const Value*, Value*> others_{&arena_};
  std::pmr::unordered_set<const Value*> read_as_float32_{&arena_};
};

}  // namespace

HalfSummary NarrowToHalf(Model& model, int opset, const HalfOptions& options) {
  std::string kept;
  for (const std::string& name : options.kept) kept += (kept.empty() ? "" : "\n") + name;
  if (!kept.empty()) model.metadata[std::string(kKeptMetadataKey)] = kept;
  HalfSurveys surveys(model.stop());
  return Narrowing(model, surveys).Apply(ChoosePrecisions(model, opset, options, surveys));
}

}  // namespace p2o
