#include <utility>

#include "engine/graph/slicing.h"
#include "engine/ops/sequence/array.h"
#include "engine/ops/sequence/families.h"

namespace p2o {
namespace {

Value* WrappedInput(const Op& op, std::string_view name) {
  Value* value = op.InputsOrNull(name).at(0);
  if (value && !value->type.is_sequence) throw MalformedGraph(Format("its argument {} is not a list", name));
  return value;
}

Array ArrayInput(const Op& op, Builder& b, std::string_view name) {
  return Unwrap(b, WrappedInput(op, name));
}

// Where an index lies in the tail, if that is known. The tail's length is the place of an append.
std::optional<int64_t> PlaceInTail(const Array& array, const Value* index) {
  const int64_t length = array.tail.count;
  std::optional<int64_t> place = KnownDifference(index, array.head_length);
  if (const auto known = index->AsInts(); known && known->front() < 0) place = length + known->front();
  return place >= 0 && place <= length ? place : std::nullopt;
}

Value* Read(Builder& b, Value* wrapped, Value* index) {
  const Array array = Unwrap(b, wrapped);
  const int64_t place = PlaceInTail(array, index).value_or(kToEnd);
  return place < array.tail.count ? array.tail.At(place) : ReadElement(b, PackOnce(b, wrapped), index);
}

Values CreateArray(const Op& op, Builder& b) {
  op.Ignore({"dtype"});  // The elements have their own.
  return Wrap(b, ArrayOf(b, {}));
}

Values ArrayLength(const Op& op, Builder& b) { return b.AsVector(Length(b, ArrayInput(op, b, "x"))); }

Values ArrayRead(const Op& op, Builder& b) {
  return Read(b, WrappedInput(op, "array"), op.Scalar("i", DType::kInt64));
}

// Where writes and reads at computed indices take turns, each read would pack the whole tail again.
Array WithShortTail(Builder& b, const Value* wrapped) {
  constexpr int64_t kLongestRepacked = 32;
  Array array = Unwrap(b, wrapped);
  const auto packed = array.tail.count > kLongestRepacked ? PackedBefore(b, wrapped) : std::nullopt;
  return packed ? Array{.head = *packed, .head_length = Length(b, array)} : array;
}

Values ArrayWrite(const Op& op, Builder& b) {
  Array array = WithShortTail(b, WrappedInput(op, "array"));
  Value* index = op.Scalar("i", DType::kInt64);
  const std::optional<int64_t> place = PlaceInTail(array, index);
  if (!place) return Wrap(b, ArrayOf(b, WriteElement(b, Pack(b, array), index, op.Input("x"))));
  array.tail = array.tail.With(b, *place, op.Input("x"));
  return Wrap(b, array);
}

// Gives what remains of the array, and the element.
Values ArrayPop(const Op& op, Builder& b) {
  Array array = ArrayInput(op, b, "input");
  const int64_t index = op.Int("index");
  Value* element = Read(b, WrappedInput(op, "input"), b.Int(index));
  if (const int64_t place = PlaceInTail(array, b.Int(index)).value_or(kToEnd); place < array.tail.count) {
    array.tail = array.tail.Without(b, place);
    return {Wrap(b, array), element};
  }
  const Stack all = Pack(b, array);
  const Stack after = index == -1 || index == kToEnd ? Stack() : SliceStack(b, all, {index + 1}, {kToEnd});
  return {Wrap(b, ArrayOf(b, Join(b, {SliceStack(b, all, {0}, {index}), after}))), element};
}

// The old format uses `slice` for arrays too. They have only one axis, and the result's kind tells the rest.
void IgnoreTensorSlicing(const Op& op) { op.Ignore({"axes", "decrease_axis", "infer_flags"}); }

Values SliceArrayDense(const Op& op, Builder& b) {
  IgnoreTensorSlicing(op);
  op.Ignore({"ends"});  // It is the next index.
  return Read(b, WrappedInput(op, "input"), b.AsScalar(op.Vector("starts")));
}

Values SliceArray(const Op& op, Builder& b) {
  IgnoreTensorSlicing(op);
  Array array = ArrayInput(op, b, "input");
  Value* first = op.Vector("starts");
  Value* end = op.Vector("ends");
  if (!array.head.rows && first->AsReal() && end->AsReal()) {
    const AxisSlice slice{0, first->constant->Ints().front(), end->constant->Ints().front(), 1};
    const IndexRange kept = Resolve(slice, array.tail.count).value();
    array.tail = kept.count == 0 ? Elements() : array.tail.Part(kept.first, kept.first + kept.count);
    return Wrap(b, array);
  }
  return Wrap(b, ArrayOf(b, SliceStack(b, PackOnce(b, WrappedInput(op, "input")), first, end)));
}

// The second result is each element's length on the axis.
Values ArrayToTensor(const Op& op, Builder& b) {
  const Array array = ArrayInput(op, b, "x");
  const int64_t axis = op.Int("axis");
  const bool stacks = op.Bool("use_stack");
  const Stack head = Pack(b, {.head = array.head});
  Values parts;
  if (head.rows)
    parts.push_back(stacks ? b.MoveAxis(UnpaddedRows(b, head), 0, axis) : ConcatElements(b, head, axis));
  for (Value* element : array.tail.All()) parts.push_back(stacks ? b.Unsqueeze(element, {axis}) : element);
  if (head.rows && parts.size() > 1) parts[0] = FitForConcat(b, parts[0], parts[1], axis);
  if (parts.empty()) throw Unsupported("it joins a list that is always empty");
  if (!op.IsResultUsed(1)) return b.Concat(parts, axis);
  const Stack all = Pack(b, array);
  return {b.Concat(parts, axis),
          b.Cast(ElementLengths(b, all, NormalizeAxis(axis, std::ssize(all.lengths))), DType::kInt32)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"array_length", ArrayLength},
    {"array_pop", ArrayPop},
    {"array_read", ArrayRead},
    {"array_to_tensor", ArrayToTensor},
    {"array_write", ArrayWrite},
    {"create_array", CreateArray},
    {"slice_array", SliceArray},
    {"slice_array_dense", SliceArrayDense},
});

}  // namespace

Lowerings ArrayLowerings() { return kLowerings; }

}  // namespace p2o
