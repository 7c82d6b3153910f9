#include "engine/paddle/legacy/lod.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>

#include "engine/paddle/untranslated.h"

namespace p2o::paddle {
namespace {

struct Lod {
  enum Kind : uint8_t { kNone, kOneSequence, kCounted, kUnknown };
  Kind kind = kNone;
  VariableId counts = 0;            // If it is counted.
  std::optional<VariableId> steps;  // The one count, if all are equal.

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

// These take the operands `counts` and `steps` for the LoD of their main operand.
struct Stepper {
  std::string_view type;
  std::string_view operand;
};

constexpr auto kSteppers = std::to_array<Stepper>({
    {"crf_decoding", "emission"},
    {"ctc_align", "input"},
    {"fusion_gru", "x"},
    {"fusion_lstm", "x"},
    {"fusion_seqconv_eltadd_relu", "x"},
    {"gru", "input"},
    {"legacy.fusion_seqexpand_concat_fc", "x"},
    {"legacy.sequence_enumerate", "x"},
    {"legacy.sequence_pad", "x"},
    {"legacy.sequence_reverse", "x"},
    {"lstm", "input"},
    {"row_conv", "x"},
    {"sequence_conv", "x"},
    {"sequence_pool", "x"},
    {"sequence_softmax", "x"},
});

// Null for any other operator, and for the padded forms, which are given their lengths.
const Port* SteppedOperand(const Operation& operation) {
  const auto* stepper = std::ranges::find(kSteppers, operation.type, &Stepper::type);
  if (stepper == kSteppers.end() || operation.FindInput("length") || operation.FindInput("input_length"))
    return nullptr;
  return operation.FindInput(stepper->operand);
}

// These make a sequence of each entry of a batch.
bool SplitsBatch(const Operation& operation) {
  return operation.source_type == "im2sequence" || operation.source_type == "sequence_unpad";
}

// These are lowered for one sequence.
bool NeedsOneSequence(const Operation& operation) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"fusion_seqpool_concat", "fusion_seqpool_cvm_concat", "sequence_concat", "sequence_expand_as",
       "sequence_reshape", "sequence_slice"});
  return std::ranges::contains(kNames, operation.source_type);
}

bool MayLoseCounts(const Operation& operation) {
  return NeedsOneSequence(operation) || !operation.blocks.empty() || operation.type == "sequence_expand" ||
         operation.type.starts_with(kUntranslatedPrefix);
}

// These give a row for each sequence.
bool DropsLod(const Operation& operation) {
  const std::string& name = operation.source_type;
  return name == "sequence_pool" || name == "sequence_pad" || name.starts_with("fusion_seqpool_");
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
  explicit Tracker(Program& program)
      : program_(program), takes_counts_(std::ranges::none_of(program.main.operations, MayLoseCounts)) {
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
      const Lod lod = OfResults(operation);
      for (const Port& port : operation.outputs) Mark(port.variables, lod);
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
  Lod OfResults(Operation& operation) {
    if (operation.type == "lod_reset") return Reset(operation);
    if (DropsLod(operation)) return {};
    // What it does to LoD is not known, unless all that it is given is one sequence.
    if (operation.type.starts_with(kUntranslatedPrefix) && DeclaresLod(operation))
      return {Agreed(Operands(operation)).kind == Lod::kOneSequence ? Lod::kOneSequence : Lod::kUnknown};
    if (SplitsBatch(operation)) return Split(operation);
    if (const Port* stepped = SteppedOperand(operation)) {
      const Lod lod = Of(stepped->variables.front());
      if (operation.type != "ctc_align" || lod.kind != Lod::kCounted) return lod;
      if (operation.outputs.size() != 2 || operation.outputs[0].variables.size() != 1) return {Lod::kUnknown};
      return {Lod::kCounted, AddResult(operation, "counts")};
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

  VariableId NewCounts(VariableId table, const char* suffix = "_count") {
    return program_.Declare({.name = program_.variables[table].name + suffix,
                             .dtype = DType::kInt32,
                             .shape = std::vector<int64_t>{-1}});
  }

  // The operation's first result must be one table.
  VariableId AddResult(Operation& operation, std::string port) {
    const VariableId id =
        NewCounts(operation.outputs[0].variables[0], port == "counts" ? "_count" : "_steps");
    operation.outputs.push_back({std::move(port), {id}});
    return id;
  }

  Lod Split(Operation& operation) {
    const Variable* x = Declared(operation, "x");
    if (!takes_counts_ && x && x->shape && !x->shape->empty() && x->shape->front() == 1) {
      // The file's batch size is stale once an input's shape is overridden, so the lowering checks it again.
      operation.Set("must_be_one_sequence", int64_t{1});
      return {Lod::kOneSequence};
    }
    if (operation.type.starts_with(kUntranslatedPrefix)) return {Lod::kUnknown};
    if (const Port* lengths = operation.FindInput("length"))
      return {Lod::kCounted, lengths->variables.front()};
    if (operation.outputs.size() != 1 || operation.outputs[0].variables.size() != 1) return {Lod::kUnknown};
    return {Lod::kCounted, AddResult(operation, "counts"), AddResult(operation, "steps")};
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
    return {Lod::kCounted, AddResult(operation, "counts")};
  }

  bool CannotTakeItsLod(const Operation& operation) const {
    if (NeedsOneSequence(operation) || (operation.type == "warpctc" && !operation.FindInput("logits_length")))
      return std::ranges::any_of(Operands(operation), [&](VariableId id) { return Of(id).arose_inside(); });
    const Variable* y = operation.type == "sequence_expand" ? Declared(operation, "y") : nullptr;
    if (!y) return false;
    const Lod x = Confirmed(operation, "x");
    return y->lod_level > 1 || x.arose_inside() ||
           (x.kind != Lod::kNone && Of(operation.FindInput("y")->variables.front()).arose_inside());
  }

  void Supply(Operation& operation) const {
    if (operation.type.starts_with(kUntranslatedPrefix)) return;
    if (const Port* stepped = SteppedOperand(operation)) {
      const Lod lod = Of(stepped->variables.front());
      if (lod.kind == Lod::kUnknown) Refuse(operation);
      if (lod.kind == Lod::kCounted) operation.inputs.push_back({"counts", {lod.counts}});
      if (lod.steps) operation.inputs.push_back({"steps", {*lod.steps}});
      return;
    }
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
  bool takes_counts_;  // Otherwise a batch that is saved as 1 stays 1.
  bool has_arisen_ = false;
};

}  // namespace

void MakeLodExplicit(Program& program) { Tracker(program).Visit(program.main); }

}  // namespace p2o::paddle
