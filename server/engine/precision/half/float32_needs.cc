#include "engine/precision/half/float32_needs.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <unordered_set>

#include "engine/graph/traits.h"
#include "engine/precision/half/float16.h"
#include "engine/precision/half/half_tensors.h"

namespace p2o {
namespace {

using enum Trait;

constexpr int64_t kMostTermsInHalf = 32;

// A factor up to this leaves room for ordinary activations and their sums.
constexpr float kLargestHarmlessGain = kLargestHalf / 64;

// How far a tensor's numbers may reach. A later one overrules an earlier one.
enum class Reach : uint8_t {
  kFits,
  kInverse,  // One over a wide number, such as a norm. Multiplying by it normalises.
  kWide,
};

bool ReducesManyTerms(const Node& node) {
  const std::optional<Shape>& shape = node.input(0)->type.shape;
  std::optional<std::vector<int64_t>> axes = node.input(1) ? node.input(1)->AsInts() : node.Ints("axes");
  if (!shape || !axes) return true;
  const int64_t rank = std::ssize(*shape);
  double terms = 1;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (!axes->empty() && !std::ranges::contains(*axes, axis) && !std::ranges::contains(*axes, axis - rank))
      continue;
    if (!(*shape)[axis].is_number()) return true;
    terms *= static_cast<double>((*shape)[axis].value());
  }
  return terms > kMostTermsInHalf;
}

bool IsReciprocal(const Node& node) {
  return node.Is("Reciprocal") || (node.Is("Pow") && node.input(1)->AsReal().value_or(0) < 0) ||
         (node.Is("Div") && node.input(0)->constant);
}

// True if the node may make wide numbers of ones that fit.
bool Widens(const Node& node) {
  if (node.Is("Cast")) {
    const DType from = node.input(0)->dtype();
    return ByteSize(from) > 1;  // Lengths, indices, or what the model's author chose to widen.
  }
  if (node.Is("Pow")) return std::abs(node.input(1)->AsReal().value_or(2)) > 1;
  if (node.Is("Mul")) return node.input(0) == node.input(1);
  if (node.Is("ReduceL1") || node.Is("ReduceSum")) return ReducesManyTerms(node);
  return Has(node, kWidens);
}

// These have wide numbers only within.
bool AccumulatesWidely(const Node& node) {
  return Has(node, kWideWithin) || (node.Is("ReduceMean") && ReducesManyTerms(node));
}

class WideNumbers {
 public:
  WideNumbers(Flow& flow, HalfSurveys& surveys) : flow_(flow), surveys_(surveys) {}

  // In the graph's order, and then again where a loop hands wider numbers back.
  void Follow() {
    std::deque<Step*> queue;
    for (Step& step : flow_.steps()) queue.push_back(&step);
    std::unordered_set<const Step*> queued(queue.begin(), queue.end());
    for (; !queue.empty(); queue.pop_front()) {
      Step& step = *queue.front();
      queued.erase(&step);
      const float gain_in = GainOfOperands(step);
      Reach reach = Visit(step, gain_in > 0);
      const bool scales_anew = Has(*step.node, kHasParameters) && GainOfConstants(step) > 0;
      if (scales_anew) reach = Reach::kWide;
      const float gain = reach == Reach::kWide ? GainOfResults(step, gain_in) : 0;
      for (const Value* result : step.results) {
        if (reach <= ReachOf(result) && gain <= GainOf(result)) continue;
        reaches_[result] = std::max(reach, ReachOf(result));
        if (gain > GainOf(result)) gains_[result] = gain;
        for (Step* reader : flow_.ReadersOf(result)) {
          if (queued.insert(reader).second) queue.push_back(reader);
        }
      }
    }
  }

  float GainOfOutputs() const {
    float gain = 0;
    for (const Step& step : flow_.steps()) {
      if (step.role == Role::kInterface) gain = std::max(gain, GainOfOperands(step));
    }
    return gain;
  }

 private:
  // Keeps the step if need be, and gives the reach of its results.
  Reach Visit(Step& step, bool is_amplified) {
    const Node& node = *step.node;
    if (step.role == Role::kInterface) return Reach::kFits;
    if (step.role == Role::kLayer) {
      if (!is_amplified && !HasUnfitWeight(step)) return Reach::kFits;
      step.is_kept = true;
      return Has(node, kBounded) || node.Is("GRU") || node.Is("LSTM") ? Reach::kFits : Reach::kWide;
    }
    Reach operands = Reach::kFits;
    for (const Use& read : step.reads) operands = std::max(operands, ReachOf(read));
    if (const auto* fill = node.Find<Tensor>("value");
        fill && fill->dtype() == DType::kFloat32 && IsOutOfRange(surveys_.Of(*fill), true)) {
      operands = Reach::kWide;
    }
    const bool widens = Widens(node);
    // A Cast may as well give float16 at once, if that is all that is read.
    step.is_kept |= operands != Reach::kFits || (widens && !node.Is("Cast")) || AccumulatesWidely(node);
    if (operands == Reach::kFits) return widens ? Reach::kWide : Reach::kFits;
    if (Has(node, kBounded) || Normalises(node)) return Reach::kFits;
    if (IsReciprocal(node)) return Reach::kInverse;
    return widens ? Reach::kWide : operands;
  }

  // True for `x / norm` and `x * (1 / norm)`.
  bool Normalises(const Node& node) const {
    if ((!node.Is("Div") && !node.Is("Mul")) || node.input(0)->constant || node.input(1)->constant)
      return false;
    const Reach left = ReachOf(node.input(0));
    const Reach right = ReachOf(node.input(1));
    return node.Is("Div") ? right == Reach::kWide : (left == Reach::kInverse) != (right == Reach::kInverse);
  }

  // A bias may well be next to zero.
  bool HasUnfitWeight(const Step& step) {
    return std::ranges::any_of(step.reads, [&](const Use& read) {
      const Value* value = ValueAt(read);
      return value->constant && !IsLooseBound(read) &&
             IsOutOfRange(surveys_.Of(*value->constant), read.slot <= 1);
    });
  }

  // A weight that is too large makes results that are too large, and a layer hands those on. A gain is that
  // weight's magnitude, less what smaller weights have since taken back. It is 0 where there is none.
  float GainOf(const Value* value) const {
    const auto found = gains_.find(value);
    return found == gains_.end() ? 0 : found->second;
  }

  float GainOfOperands(const Step& step) const {
    float gain = 0;
    for (const Use& read : step.reads) gain = std::max(gain, GainOf(ValueAt(read)));
    return gain;
  }

  // One number that is no factor is a mask or a limit, and a variance is a divisor.
  float GainOfConstants(const Step& step) {
    const Node& node = *step.node;
    float gain = 0;
    for (const Use& read : step.reads) {
      const std::optional<Tensor>& constant = ValueAt(read)->constant;
      if (!constant || (constant->size() == 1 && step.role != Role::kLayer && !node.Is("Mul"))) continue;
      if ((node.Is("Div") && read.slot == 1) || (node.Is("BatchNormalization") && read.slot > 2)) continue;
      if (const HalfFit& fit = surveys_.Of(*constant); fit.clamped > 0) gain = std::max(gain, fit.largest);
    }
    return gain;
  }

  float GainOfResults(const Step& step, float gain) {
    if (gain > 0 && (Has(*step.node, kConvolves | kMultipliesMatrices) || step.node->Is("Mul"))) {
      for (const Use& read : step.reads) {
        if (read.slot <= 1 && ValueAt(read)->constant)
          gain *= std::min(1.0F, surveys_.Of(*ValueAt(read)->constant).largest);
      }
    }
    // Each pass of a loop would divide again, so a divisor of less than 1 is not counted.
    if (step.node->Is("Div"))
      gain /= std::max(1.0F, static_cast<float>(std::abs(step.node->input(1)->AsReal().value_or(1))));
    return std::max(gain > kLargestHarmlessGain ? gain : 0, GainOfConstants(step));
  }

  static bool IsOutOfRange(const HalfFit& fit, bool needs_small_numbers) {
    return fit.clamped > 0 || (needs_small_numbers && fit.IsTooSmall());
  }

  Reach ReachOf(const Use& read) {
    const Value* value = ValueAt(read);
    if (!value->constant) return ReachOf(value);
    if (IsLooseBound(read)) return Reach::kFits;
    const HalfFit& fit = surveys_.Of(*value->constant);
    const bool divides_by_zero = read.node->Is("Div") && read.slot == 1 && fit.flushed > 0;
    return divides_by_zero || IsOutOfRange(fit, !Has(*read.node, kHasParameters)) ? Reach::kWide
                                                                                  : Reach::kFits;
  }

  Reach ReachOf(const Value* value) const {
    const auto found = reaches_.find(value);
    return found == reaches_.end() ? Reach::kFits : found->second;
  }

  Flow& flow_;
  HalfSurveys& surveys_;
  std::unordered_map<const Value*, Reach> reaches_;
  std::unordered_map<const Value*, float> gains_;
};

// A row of four coordinates, perhaps with a label, a score and an order, or of four corners.
bool LooksLikeBoxes(const Value* value) {
  const std::optional<Shape>& shape = value->type.shape;
  return shape && shape->size() >= 2 && shape->back().is_number() && shape->back().value() >= 4 &&
         shape->back().value() <= 8;
}

// True if rounding this operand would move a box, change a length or an index, or stall a counter.
bool NeedsExactNumbers(const Step& step, const Use& read) {
  const Node& node = *step.node;
  if (step.role == Role::kInterface) return LooksLikeBoxes(ValueAt(read));
  if (node.Is("Cast")) return IsInteger(node.output()->dtype()) || node.output()->dtype() == DType::kFloat64;
  if (node.Is("NonMaxSuppression")) return read.slot == 0;
  // An overlap is a quotient of areas, which overflow from 256 by 256 pixels on.
  if (node.Is("Div") && node.origin)
    return node.origin->op.contains("nms") || node.origin->op.starts_with("generate_proposals");
  if (Has(node, kReadsPositions)) return read.slot >= 1;
  if (Has(node, kCompares)) return node.output()->fixed_size() == 1;
  return Has(node, kMagnifiesErrors);
}

}  // namespace

bool IsLooseBound(const Use& read) {
  if (!read.node->Is("Clip") || read.slot == 0) return false;
  const double bound = ValueAt(read)->AsReal().value_or(0);
  return (read.slot == 1 ? -bound : bound) > kLargestHalf;
}

float KeepWideNumbers(Flow& flow, HalfSurveys& surveys) {
  WideNumbers numbers(flow, surveys);
  numbers.Follow();
  return numbers.GainOfOutputs();
}

void KeepExactNumbers(Flow& flow) {
  std::vector<const Value*> pending;
  for (Step& step : flow.steps()) {
    for (const Use& read : step.reads) {
      if (!NeedsExactNumbers(step, read)) continue;
      step.is_kept |= step.role != Role::kInterface;
      pending.push_back(ValueAt(read));
    }
  }
  std::unordered_set<const Step*> seen;
  while (!pending.empty()) {
    Step* step = flow.SourceOf(pending.back());
    pending.pop_back();
    if (!step || step->role == Role::kLayer || step->role == Role::kInterface || !seen.insert(step).second)
      continue;
    step->is_kept = true;
    // What these read is features, whose rounding is no worse than a layer's.
    const Node& node = *step->node;
    if (Has(node, kBounded | kAverages | kPools) || node.Is("ReduceSum")) continue;
    for (const Use& read : step->reads) pending.push_back(ValueAt(read));
  }
}

void KeepQuantizedSteps(Flow& flow) {
  std::unordered_set<const Value*> dequantized;
  for (Step& step : flow.steps()) {
    const bool reads_one =
        step.role != Role::kInterface &&
        std::ranges::any_of(step.reads, [&](const Use& read) { return dequantized.contains(ValueAt(read)); });
    step.is_kept |= reads_one;
    if (step.node->Is("DequantizeLinear") || (reads_one && step.role == Role::kMoving))
      dequantized.insert(step.results.begin(), step.results.end());
  }
}

}  // namespace p2o
