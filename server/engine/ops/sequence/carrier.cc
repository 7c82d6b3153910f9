#include "engine/ops/sequence/carrier.h"

#include <algorithm>
#include <utility>

#include "engine/ops/possible_shapes.h"
#include "engine/ops/sequence/array.h"

namespace p2o {
namespace {

Value* Take(Carrier::Cursor& cursor) { return std::exchange(cursor, cursor.subspan(1)).front(); }

// The shapes that a carried tensor has had so far, for the case that its rank changes from pass to pass.
class SeenShapes {
 public:
  Value* Start(Value* first) {
    if (!shapes_) shapes_ = ShapesOf(first);
    return first;
  }

  Value* Note(Builder& b, Value* carried) const {
    NoteShapes(b, carried, shapes_.value());
    return carried;
  }

  // False if the body was lowered for too few of them.
  bool Add(const Value* entering, const Value* leaving) {
    const PossibleShapes assumed = shapes_.value();
    shapes_ = Either(Either(assumed, ShapesOf(entering)), ShapesOf(leaving));
    return entering->type.shape || shapes_ == assumed;
  }

 private:
  std::optional<PossibleShapes> shapes_;
};

// Any array. All its elements pass from each pass to the next.
class StackCarrier final : public Carrier {
 public:
  explicit StackCarrier(Array initial, ElementType element = {})
      : initial_(std::move(initial)), element_(std::move(element)) {}

  Values Start(Builder& b) override {
    const Stack stack = Pack(b, initial_);
    if (!element_) element_ = TypeOfElements(stack);
    return Parts(Widen(b, stack, element_));
  }

  Value* Enter(Builder& b, Value* /*pass*/, Cursor& carried) override { return Finish(b, carried, carried); }

  std::unique_ptr<Carrier> Leave(Builder& b, Value* next, LoopStep& step) override {
    const Stack stack = Pack(b, Unwrap(b, next));
    ElementType cover = Cover(element_, TypeOfElements(stack));
    if (Looseness(cover) != Looseness(element_))
      return std::make_unique<StackCarrier>(initial_, std::move(cover));
    step.carried.append_range(Parts(Widen(b, stack, element_)));
    return nullptr;
  }

  Value* Finish(Builder& b, Cursor& carried, Cursor& /*scanned*/) override {
    return Wrap(b, ArrayOf(b, TakeStack(element_, carried)));
  }

 private:
  // A cover can only raise this, so the guesses end.
  static int64_t Looseness(const ElementType& element) {
    if (!element) return -1;
    return std::ssize(element->shape.value()) +
           std::ranges::count_if(element->shape.value(), &Dim::is_unknown);
  }

  Array initial_;
  ElementType element_;
};

// An array that each pass makes one longer, reading at most its last element. The others are a scan output.
class ScanCarrier final : public Carrier {
 public:
  ScanCarrier(Array initial, ArrayUse use, bool carries_last, SeenShapes seen = {})
      : initial_(std::move(initial)),
        before_(initial_),
        use_(use),
        carries_last_(carries_last),
        seen_(std::move(seen)) {
    if (carries_last_) --before_.tail.count;
  }

  Values Start(Builder& b) override {
    length_before_ = Length(b, before_);
    first_inner_symbol_ = b.model().symbols().Fresh().value();
    return carries_last_ ? Values(seen_.Start(initial_.tail.At(before_.tail.count))) : Values();
  }

  Value* Enter(Builder& b, Value* pass, Cursor& carried) override {
    entering_ = {.head = HiddenHead(b), .head_length = b.Add(pass, length_before_)};
    if (carries_last_) entering_.tail = Elements().With(b, 0, seen_.Note(b, Take(carried)));
    return Wrap(b, entering_);
  }

  std::unique_ptr<Carrier> Leave(Builder& b, Value* next, LoopStep& step) override {
    const Array leaving = Unwrap(b, next);
    if (IsNeeded(entering_.head) && !carries_last_ && initial_.tail.count > 0)
      return std::make_unique<ScanCarrier>(initial_, use_, true);
    if (IsNeeded(entering_.head) || leaving.head.rows != entering_.head.rows ||
        leaving.tail.count != entering_.tail.count + 1 || !CanScan(leaving.tail.At(0))) {
      return std::make_unique<StackCarrier>(initial_);
    }
    if (carries_last_ && !seen_.Add(entering_.tail.At(0), leaving.tail.At(1)))
      return std::make_unique<ScanCarrier>(initial_, use_, true, seen_);
    if (use_ != ArrayUse::kNone) step.scanned.push_back(leaving.tail.At(0));
    if (carries_last_) step.carried.push_back(leaving.tail.At(1));
    return nullptr;
  }

  Value* Finish(Builder& b, Cursor& carried, Cursor& scanned) override {
    Value* last = carries_last_ ? seen_.Note(b, Take(carried)) : nullptr;
    if (use_ == ArrayUse::kNone) return nullptr;
    const Stack before = Pack(b, before_);
    const Stack added = UniformStack(Take(scanned));
    const bool needs_no_padding = use_ == ArrayUse::kStacked && before.rows &&
                                  before.rows->dim(0).is_number() && before.rows->dim(0) != 0 &&
                                  before.rows->rank() == added.rows->rank();
    Value* first = needs_no_padding ? UnpaddedRows(b, before) : nullptr;
    Array array = ArrayOf(b, first ? UniformStack(b.Concat({first, FitForConcat(b, added.rows, first, 0)}))
                                   : Join(b, {before, added}));
    if (last) array.tail = Elements().With(b, 0, last);
    return Wrap(b, array);
  }

 private:
  // A scan output must have one shape in all passes.
  bool CanScan(const Value* element) const {
    return use_ != ArrayUse::kOther || std::ranges::all_of(element->shape(), [&](Dim dim) {
             return dim.is_number() || (dim.is_symbol() && dim.value() < first_inner_symbol_);
           });
  }

  Array initial_;
  Array before_;  // The initial elements that the body does not see.
  Array entering_;
  ArrayUse use_;
  bool carries_last_;
  SeenShapes seen_;  // Of the last element.
  Value* length_before_ = nullptr;
  int64_t first_inner_symbol_ = 0;
};

class TensorCarrier final : public Carrier {
 public:
  TensorCarrier(Value* initial, bool counts, std::optional<Type> retyped = {}, SeenShapes seen = {})
      : initial_(initial), counts_(counts), retyped_(std::move(retyped)), seen_(std::move(seen)) {}

  Values Start(Builder& b) override {
    if (!retyped_) return seen_.Start(initial_);
    return seen_.Start(IsUnassigned(initial_) ? b.Filler(*retyped_) : b.Cast(initial_, retyped_->dtype));
  }

  Value* Enter(Builder& b, Value* pass, Cursor& carried) override {
    entering_ = seen_.Note(b, Take(carried));
    counts_ = counts_ && entering_->fixed_size() == 1;
    if (counts_) {
      Value* passes = b.Unsqueeze(b.Cast(pass, initial_->dtype()), Indices(0, entering_->rank()));
      entering_ = b.Add(passes, initial_);
    }
    return entering_;
  }

  std::unique_ptr<Carrier> Leave(Builder& b, Value* next, LoopStep& step) override {
    if (!next) next = entering_;
    if (next->type.is_sequence && IsUnassigned(initial_))
      return std::make_unique<StackCarrier>(ArrayOf(b, {}));
    if (counts_ && KnownDifference(next, entering_) != 1)
      return std::make_unique<TensorCarrier>(initial_, false);
    // In the old format a variable that starts as a Python number takes the type of what is assigned to it.
    const bool is_number_of_other_type = initial_->AsReal() && initial_->dtype() != next->dtype() &&
                                         next->dtype() != DType::kUndefined &&
                                         b.Cast(initial_, next->dtype())->AsReal() == initial_->AsReal();
    if (!retyped_ && !next->type.is_sequence && (IsUnassigned(initial_) || is_number_of_other_type))
      return std::make_unique<TensorCarrier>(initial_, false, AtHighestRank(b, next));
    if (!seen_.Add(entering_, next)) return std::make_unique<TensorCarrier>(initial_, false, retyped_, seen_);
    step.carried.push_back(next);
    return nullptr;
  }

  Value* Finish(Builder& b, Cursor& carried, Cursor& /*scanned*/) override {
    return seen_.Note(b, Take(carried));
  }

 private:
  // Where a branch hands on the unassigned variable, the other one has the shape that matters.
  static Type AtHighestRank(Builder& b, const Value* x) {
    const PossibleShapes shapes = ShapesOf(x);
    if (x->type.shape || shapes.empty()) return x->type;
    return {x->dtype(), b.model().symbols().FromDeclared(shapes.rbegin()->second)};
  }

  Value* initial_;
  Value* entering_ = nullptr;
  bool counts_;
  std::optional<Type> retyped_;
  SeenShapes seen_;
};

}  // namespace

std::unique_ptr<Carrier> CarryTensor(Value* initial, bool may_count) {
  return std::make_unique<TensorCarrier>(initial,
                                         may_count && initial->AsReal() && IsInteger(initial->dtype()));
}

std::unique_ptr<Carrier> CarryArray(Builder& b, const Value* initial, ArrayUse use) {
  return std::make_unique<ScanCarrier>(Unwrap(b, initial), use, false);
}

bool IsUnassigned(const Value* value) {
  constexpr float kUnassigned = 1.77113e27F;
  return value && static_cast<float>(value->AsReal().value_or(0)) == kUnassigned;
}

}  // namespace p2o
