#include "engine/paddle/legacy/lod.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "engine/paddle/untranslated.h"

namespace p2o::paddle {
namespace {

struct Lod {
  enum Kind : uint8_t { kNone, kOneSequence, kCounted, kUnknown };
  Kind kind = kNone;
  VariableId counts = 0;  // If it is counted.

  bool arose_inside() const { return kind == kCounted || kind == kUnknown; }
  bool operator==(const Lod&) const = default;
};

// An operator whose result ports before `counts_port` are divided as that port says.
struct Source {
  std::string_view type;
  size_t counts_port;
};

constexpr auto kSources = std::to_array<Source>({
    {"collect_fpn_proposals", 1},
    {"distribute_fpn_proposals", 1},
    {"generate_proposals", 2},
    {"matrix_nms", 2},
    {"multiclass_nms3", 2},
});

// An operator that reads the LoD of `operand` unless it has the operand `counts`.
struct Consumer {
  std::string_view type;
  std::string_view operand;
  std::string_view counts;
};

constexpr auto kConsumers = std::to_array<Consumer>({
    {"box_clip", "input", "rois_num"},
    {"collect_fpn_proposals", "multi_level_scores", "multi_level_rois_num"},
    {"distribute_fpn_proposals", "fpn_rois", "rois_num"},
    {"multiclass_nms3", "bboxes", "rois_num"},
    {"psroi_pool", "boxes", "boxes_num"},
    {"roi_align", "boxes", "boxes_num"},
    {"roi_pool", "boxes", "boxes_num"},
    {"sequence_expand", "y", "counts"},
});

// These make a sequence of each entry of a batch.
bool SplitsBatch(const Operation& operation) {
  return operation.source_type == "im2sequence" || operation.source_type == "sequence_unpad";
}

// These are lowered for one sequence.
bool NeedsOneSequence(const Operation& operation) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"crf_decoding", "ctc_align", "fusion_gru", "fusion_lstm", "gru", "lstm", "lstmp", "row_conv"});
  const std::string& name = operation.source_type;
  if (name == "sequence_expand" || name == "sequence_mask" || name == "sequence_unpad") return false;
  return name.starts_with("sequence_") || std::ranges::contains(kOthers, name);
}

bool MakesLod(const Operation& operation) {
  if (std::ranges::contains(kSources, operation.type, &Source::type) || SplitsBatch(operation)) return true;
  if (operation.type == "lod_reset" || operation.type == "sequence_expand") return true;
  return std::ranges::any_of(
      operation.blocks, [](const Block& block) { return std::ranges::any_of(block.operations, MakesLod); });
}

void Refuse(Operation& operation) { operation.type = "legacy.unsupported_lod"; }

class Tracker {
 public:
  explicit Tracker(Program& program) : program_(program) {
    for (const VariableId id : program.main.arguments) {
      if (program.variables[id].lod_level > 0) lods_[id] = {Lod::kOneSequence};
    }
  }

  void Visit(Block& block) {
    for (Operation& operation : block.operations) {
      if (!operation.blocks.empty()) {
        VisitControlFlow(operation);
        continue;
      }
      const Lod lod = operation.type == "lod_reset" ? Reset(operation) : OfResults(operation);
      for (const Port& port : operation.outputs) Mark(port.variables, lod);
      // The file's batch size is stale once an input's shape is overridden, so the lowering checks it again.
      if (operation.source_type == "sequence_unpad" && lod.kind == Lod::kOneSequence)
        operation.Set("must_be_one_sequence", int64_t{1});
      Supply(operation);
      Count(operation);
    }
  }

 private:
  Lod Of(VariableId id) const {
    const auto found = lods_.find(id);
    return found == lods_.end() ? Lod() : found->second;
  }

  void Mark(const std::vector<VariableId>& ids, Lod lod) {
    if (lod.kind == Lod::kNone) return;
    for (const VariableId id : ids) lods_[id] = lod;
    has_arisen_ = has_arisen_ || lod.arose_inside();
  }

  const Variable* Declared(const Operation& operation, std::string_view operand) const {
    const Port* port = operation.FindInput(operand);
    return port ? &program_.variables[port->variables.front()] : nullptr;
  }

  // Tracking passes LoD through operators that drop it. So where its presence matters, the file must agree.
  Lod Confirmed(const Operation& operation, std::string_view operand) const {
    const Variable* declared = Declared(operation, operand);
    return declared && declared->lod_level > 0 ? Of(operation.FindInput(operand)->variables.front()) : Lod();
  }

  // What all of these that have a LoD agree on.
  Lod Agreed(const std::vector<VariableId>& ids) const {
    Lod agreed;
    for (const VariableId id : ids) {
      if (Of(id).kind == Lod::kNone) continue;
      agreed = agreed.kind == Lod::kNone || agreed == Of(id) ? Of(id) : Lod(Lod::kUnknown);
    }
    return agreed;
  }

  static std::vector<VariableId> Operands(const Operation& operation) {
    std::vector<VariableId> ids;
    for (const Port& port : operation.inputs) ids.append_range(port.variables);
    return ids;
  }

  bool DeclaresLod(const Operation& operation) const {
    return std::ranges::any_of(operation.outputs, [&](const Port& port) {
      return !port.variables.empty() && program_.variables[port.variables.front()].lod_level > 0;
    });
  }

  // Most operators pass on the LoD of their main operand.
  Lod OfResults(const Operation& operation) const {
    if (operation.source_type == "sequence_pool" || operation.source_type == "sequence_pad") return {};
    // What it does to LoD is not known, unless all that it is given is one sequence.
    if (operation.type.starts_with(kUntranslatedPrefix) && DeclaresLod(operation))
      return {Agreed(Operands(operation)).kind == Lod::kOneSequence ? Lod::kOneSequence : Lod::kUnknown};
    if (SplitsBatch(operation)) {
      const Variable* x = Declared(operation, "x");
      return {x && x->shape && !x->shape->empty() && x->shape->front() == 1 ? Lod::kOneSequence
                                                                            : Lod::kUnknown};
    }
    if (operation.type == "sequence_expand")
      return {Confirmed(operation, "x").kind == Lod::kNone ? Lod::kNone : Lod::kUnknown};
    const Port* x = operation.FindInput("x");
    if (operation.type == "concat" && x && x->variables.size() > 1 &&
        Agreed(x->variables).kind != Lod::kNone) {
      // Joining rows also joins the lists of sequences.
      const Attribute* axis = operation.FindAttribute("axis");
      if (axis && axis->value == AttributeValue(int64_t{0})) return {Lod::kUnknown};
    }
    if (x && Of(x->variables.front()).kind != Lod::kNone) return Of(x->variables.front());
    return Agreed(Operands(operation));
  }

  VariableId NewCounts(VariableId table) {
    return program_.Declare({.name = program_.variables[table].name + "_count",
                             .dtype = DType::kInt32,
                             .shape = std::vector<int64_t>{-1}});
  }

  // The new LoD is that of y, or else the offsets in y or in target_lod.
  Lod Reset(Operation& operation) {
    const Attribute* append = operation.FindAttribute("append");
    if (append && append->value != AttributeValue(int64_t{0})) return {Lod::kUnknown};
    const Variable* y = Declared(operation, "y");
    if (y && (y->lod_level > 0 || y->dtype != DType::kInt32))
      return Of(operation.FindInput("y")->variables.front());
    const Attribute* target = operation.FindAttribute("target_lod");
    const auto* offsets = target ? std::get_if<std::vector<int64_t>>(&target->value) : nullptr;
    if (y ? y->shape == std::vector<int64_t>{2} : offsets && offsets->size() == 2) return {Lod::kOneSequence};
    if (operation.outputs.size() != 1 || operation.outputs[0].variables.size() != 1) return {Lod::kUnknown};
    const VariableId counts = NewCounts(operation.outputs[0].variables[0]);
    operation.outputs.push_back({"counts", {counts}});
    return {Lod::kCounted, counts};
  }

  bool CannotTakeItsLod(const Operation& operation) const {
    if (NeedsOneSequence(operation))
      return std::ranges::any_of(Operands(operation), [&](VariableId id) { return Of(id).arose_inside(); });
    const Variable* y = operation.type == "sequence_expand" ? Declared(operation, "y") : nullptr;
    if (!y) return false;
    const Lod x = Confirmed(operation, "x");
    return y->lod_level > 1 || x.arose_inside() ||
           (x.kind != Lod::kNone && Of(operation.FindInput("y")->variables.front()).arose_inside());
  }

  void Supply(Operation& operation) const {
    if (operation.type.starts_with(kUntranslatedPrefix)) return;
    if (CannotTakeItsLod(operation)) Refuse(operation);
    const auto* consumer = std::ranges::find(kConsumers, operation.type, &Consumer::type);
    if (consumer == kConsumers.end() || operation.FindInput(consumer->counts)) return;
    // Scores with an axis for the images need no LoD.
    if (const Variable* scores = Declared(operation, "scores");
        scores && scores->shape && scores->shape->size() == 3)
      return;
    const Port* operand = operation.FindInput(consumer->operand);
    if (!operand || !Agreed(operand->variables).arose_inside()) return;
    Port counts{std::string(consumer->counts)};
    for (const VariableId id : operand->variables) {
      if (Of(id).kind != Lod::kCounted) Refuse(operation);
      counts.variables.push_back(Of(id).counts);
    }
    if (operation.type != consumer->type) return;
    std::erase_if(operation.inputs, [&](const Port& port) { return port.name == counts.name; });
    operation.inputs.push_back(std::move(counts));
  }

  void Count(Operation& operation) {
    const auto* source = std::ranges::find(kSources, operation.type, &Source::type);
    if (source == kSources.end() || operation.outputs.size() <= source->counts_port) return;
    std::vector<VariableId>& counts = operation.outputs[source->counts_port].variables;
    for (size_t port = 0; port < source->counts_port; ++port) {
      const std::vector<VariableId>& tables = operation.outputs[port].variables;
      for (size_t i = 0; i < tables.size(); ++i) {
        if (counts.size() == i) counts.push_back(NewCounts(tables[i]));
        Mark({tables[i]}, {Lod::kCounted, counts[i]});
      }
    }
  }

  // Counts are not carried into another pass, or out of a block.
  void VisitControlFlow(Operation& operation) {
    const bool may_carry = has_arisen_ || MakesLod(operation);
    const Lod carried = may_carry ? Lod(Lod::kUnknown) : Agreed(Operands(operation));
    for (Block& block : operation.blocks) {
      Mark(block.arguments, carried);
      Visit(block);
    }
    for (const Port& port : operation.outputs) {
      for (size_t i = 0; i < port.variables.size(); ++i) {
        std::vector<VariableId> results;
        results.reserve(operation.blocks.size());
        for (const Block& block : operation.blocks)
          results.push_back(block.results[block.results.size() - port.variables.size() + i]);
        const Lod lod = Agreed(results);
        Mark({port.variables[i]}, lod.arose_inside() ? Lod(Lod::kUnknown) : lod);
      }
    }
  }

  Program& program_;
  std::unordered_map<VariableId, Lod> lods_;
  bool has_arisen_ = false;
};

}  // namespace

void MakeLodExplicit(Program& program) { Tracker(program).Visit(program.main); }

}  // namespace p2o::paddle
