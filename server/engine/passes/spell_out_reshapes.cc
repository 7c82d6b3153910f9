#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/base/checked_math.h"
#include "engine/graph/reshape_targets.h"
#include "engine/passes/filled_lengths.h"
#include "engine/passes/rewriting.h"

// A Reshape's target is shorthand that fails on an empty tensor. ONNX cannot tell what -1 stands for beside a
// length of 0, and takes a computed 0 for a copy of the operand's length. And a runtime that finds one
// computed length among constants and copies puts -1 in its place.

namespace p2o {
namespace {

// The operand of a target's Concat that holds an entry, and its place there. Otherwise the target itself.
std::pair<Value*, int64_t> PartAt(Value* target, int64_t place) {
  const Node* concat = ProducerOf(target, "Concat");
  if (!concat) return {target, place};
  int64_t within = place;
  for (Value* part : concat->inputs()) {
    const std::optional<int64_t> size = part->fixed_size();
    if (!size) break;
    if (within < *size) return {part, within};
    within -= *size;
  }
  return {target, place};
}

class Speller {
 public:
  Speller(Node& reshape, const FilledLengths& is_filled, Builder& b)
      : reshape_(reshape),
        x_(reshape.input(0)),
        is_filled_(is_filled),
        b_(b),
        asked_(*reshape.input(1)->elements),
        lengths_(asked_) {
    for (int64_t i = 0; i < rank(); ++i) {
      if (asked_[i] == -1) rest_ = i;
      if (asked_[i] == 0 && i < x_->rank()) lengths_[i] = x_->dim(i);
    }
    for (int64_t i = 0; i < rank(); ++i) {
      if (i != rest_ && MayBeZero(i)) doubtful_.push_back(i);
    }
  }

  bool IsNeeded() const {
    // A target that is invalid must go on failing.
    const auto is_negative = [](Dim entry) { return entry.is_number() && entry.value() < 0; };
    if (std::ranges::count_if(asked_, is_negative) > (rest_ ? 1 : 0)) return false;
    if (MergesHeadsInBody()) return false;
    return std::ranges::any_of(doubtful_,
                               [&](int64_t i) { return rest_ || !CopiesZero(i) || LooksCopied(i); });
  }

  void SpellOut() {
    if (rest_) FindRest();
    const bool copies_zeros = std::ranges::all_of(doubtful_, [&](int64_t i) { return CopiesZero(i); });
    if (copies_zeros && UseConstant()) return;
    const bool infers =
        doubtful_.size() == 1 && paired_.empty() && std::ranges::none_of(asked_, &Dim::is_unknown);
    Values parts;
    std::vector<int64_t> numbers;
    for (int64_t i = 0; i < rank(); ++i) {
      const Dim length = infers && i == doubtful_.front() ? Dim(-1) : lengths_[i];
      if (length.is_number()) {
        numbers.push_back(length.value());
      } else {
        parts.push_back(b_.Ints(std::exchange(numbers, {})));
        parts.push_back(i == rest_ && !IsCopy(i) ? Rest() : Entry(i));
      }
    }
    parts.push_back(b_.Ints(numbers));
    reshape_.SetInput(1, b_.Concat(parts));
    if (!infers && !copies_zeros) reshape_.Set({"allowzero", 1});
  }

  // What -1 stands for, if that holds only in a filled tensor.
  std::optional<Dim> FilledRest() const {
    return paired_.empty() ? std::nullopt : std::optional(reshape_.output()->dim(*rest_));
  }

 private:
  int64_t rank() const { return std::ssize(asked_); }
  bool IsCopy(int64_t i) const { return i < x_->rank() && lengths_[i] == x_->dim(i); }

  // A decoder's [batch * heads, -1, size] would take five more nodes for each operand of each attention, on
  // each pass. As it is, an empty batch fails, and is never wrong.
  bool MergesHeadsInBody() const {
    return &reshape_.graph() != &b_.model().graph() && rest_ == 1 && rank() == 3 && x_->rank() == 4 &&
           x_->dim(1).is_number() && x_->dim(3).is_number() && lengths_[2] == x_->dim(3);
  }

  // An entry of which nothing is known is suspected only if it may stand for the operand's length there.
  bool MayBeZero(int64_t i) const {
    if (!lengths_[i].is_unknown()) return !is_filled_(lengths_[i]);
    return i < x_->rank() && !is_filled_(x_->dim(i)) && !std::ranges::contains(lengths_, x_->dim(i));
  }

  // True if, whenever the entry is 0, so is what ONNX takes it for.
  bool CopiesZero(int64_t i) const {
    if (asked_[i].is_unknown() || std::ranges::contains(paired_, i)) return true;
    if (i >= x_->rank()) return false;
    Symbols& symbols = b_.model().symbols();
    if (x_->dim(i).is_symbol() && lengths_[i].is_symbol() &&
        symbols.Broadcast(lengths_[i], x_->dim(i)) == x_->dim(i))
      return true;
    return IsCopy(i) || !symbols.ExactQuotient(x_->dim(i), lengths_[i]).is_unknown() ||
           is_filled_(symbols.ExactQuotient(lengths_[i], x_->dim(i)));
  }

  // True if a runtime that rebuilds a computed target would have a 0 there.
  bool LooksCopied(int64_t i) const {
    Value* target = reshape_.input(1);
    return ProducerOf(target, "Concat") &&
           (asked_[i] == 0 || ProducerOf(PartAt(target, i).first, "Unsqueeze"));
  }

  // Cancels what both sides have in common, as it may be 0.
  void FindRest() {
    const Dim length = lengths_[*rest_] = reshape_.output()->dim(*rest_);
    if (length.is_number() || IsCopy(*rest_)) {
      if (!is_filled_(length)) doubtful_.push_back(*rest_);
      return;
    }
    dividends_ = Indices(0, x_->rank());
    for (int64_t i = 0; i < rank(); ++i) {
      if (i == rest_) continue;
      const auto same =
          std::ranges::find(dividends_, lengths_[i], [&](int64_t axis) { return x_->dim(axis); });
      if (same == dividends_.end()) {
        divisors_.push_back(i);
      } else {
        dividends_.erase(same);
      }
    }
    for (const int64_t i : doubtful_) {
      if (!std::ranges::contains(divisors_, i) || !std::ranges::contains(dividends_, i) ||
          is_filled_(x_->dim(i)))
        continue;
      std::erase(divisors_, i);
      std::erase(dividends_, i);
      paired_.push_back(i);
    }
    if (!is_filled_(length) && paired_.empty()) doubtful_.push_back(*rest_);
  }

  bool UseConstant() {
    std::vector<int64_t> target;
    for (int64_t i = 0; i < rank(); ++i) {
      if (!lengths_[i].is_number() && !IsCopy(i)) return false;
      target.push_back(lengths_[i].is_number() ? lengths_[i].value() : 0);
    }
    reshape_.SetInput(1, b_.Ints(target));
    return true;
  }

  Value* Entry(int64_t i) {
    if (lengths_[i].is_number()) return b_.Ints({lengths_[i].value()});
    if (IsCopy(i)) return b_.Length(x_, i);
    const auto [part, place] = PartAt(reshape_.input(1), i);
    Value* entry = part->fixed_size() == 1 ? part : b_.Gather(part, b_.Ints({place}));
    if (!asked_[i].is_unknown() || i >= x_->rank()) return entry;
    return b_.Where(b_.Equal(entry, 0), b_.Length(x_, i), entry);
  }

  Value* Product(const std::vector<int64_t>& entries, int64_t factor) {
    Value* product = b_.Ints({factor});
    for (const int64_t i : entries) product = b_.Mul(Entry(i), product);
    return product;
  }

  // The operand's lengths that did not cancel, over the target's.
  Value* Quotient() {
    const auto is_positive = [](Dim length) { return length.is_number() && length.value() > 0; };
    int64_t above = 1;
    int64_t below = 1;
    std::vector<int64_t> axes;
    std::vector<int64_t> entries;
    for (const int64_t axis : dividends_) {
      if (is_positive(x_->dim(axis))) above = CheckedMul(above, x_->dim(axis).value());
      if (!is_positive(x_->dim(axis))) axes.push_back(axis);
    }
    for (const int64_t i : divisors_) {
      if (is_positive(lengths_[i])) below = CheckedMul(below, lengths_[i].value());
      if (!is_positive(lengths_[i])) entries.push_back(i);
    }
    const int64_t common = std::gcd(above, below);
    Value* from = axes.empty() ? b_.Ints({1}) : b_.Gather(b_.ShapeOf(x_), b_.Ints(axes));
    if (std::ranges::any_of(entries, [&](int64_t i) { return std::ranges::contains(doubtful_, i); })) {
      Values to = b_.Ints({below / common});
      for (const int64_t i : entries) to.push_back(Entry(i));
      return RemainingLength(b_, b_.Concat({from, b_.Ints({above / common})}), b_.Concat(to));
    }
    if (axes.size() > 1) from = b_.Reduce("ReduceProd", from, {0}, true);
    return b_.Div(b_.Mul(from, above / common), Product(entries, below / common));
  }

  // Paired lengths need not be equal, so the quotient that leaves them out holds only for an empty tensor.
  Value* Rest() {
    return paired_.empty() ? Quotient() : b_.Where(b_.Equal(Product(doubtful_, 1), 0), Quotient(), -1);
  }

  Node& reshape_;
  Value* x_;
  const FilledLengths& is_filled_;
  Builder& b_;
  Shape asked_;
  Shape lengths_;  // What each entry stands for.
  std::optional<int64_t> rest_;
  std::vector<int64_t> doubtful_;  // The entries that may be 0.
  std::vector<int64_t>
      paired_;  // Those among them that are taken to be 0 when the operand's length there is.
  std::vector<int64_t> dividends_;  // The operand's axes, and the entries, that -1 depends on.
  std::vector<int64_t> divisors_;
};

}  // namespace

bool SpellOutReshapes(Model& model) {
  const FilledLengths is_filled(model.graph());
  bool changed = false;
  std::unordered_map<const Value*, Dim> overstated;  // A length that an empty tensor may not have.
  ForEachNode(model.graph(), [&](Node& node) {
    for (const Value* input : node.inputs()) {
      const auto found = overstated.find(input);
      if (found == overstated.end()) continue;
      const Dim length = found->second;
      for (const Value* output : node.outputs()) overstated.emplace(output, length);
    }
    if (!node.Is("Reshape") || node.Int("allowzero", 0) || !node.input(1)->elements) return;
    const std::optional<Shape>& from = node.input(0)->type.shape;
    if (!from || std::ranges::all_of(*from, std::cref(is_filled))) return;
    Builder b(model, node);
    Speller speller(node, is_filled, b);
    if (!speller.IsNeeded()) return;
    speller.SpellOut();
    if (const std::optional<Dim> rest = speller.FilledRest())
      overstated.insert_or_assign(node.output(), *rest);
    changed = true;
  });
  for (Value* output : model.graph().outputs()) {
    const auto found = overstated.find(output);
    if (found != overstated.end() && output->type.shape)
      std::ranges::replace(*output->type.shape, found->second, model.symbols().Fresh());
  }
  return changed;
}

}  // namespace p2o
