#include "engine/ops/spectral/framing.h"

#include "engine/ops/reshaping.h"
#include "engine/ops/spectral/families.h"

namespace p2o {
namespace {

int64_t Positive(int64_t number, std::string_view name) {
  if (number <= 0 || number > INT32_MAX) throw MalformedGraph(Format("{} must be positive", name));
  return number;
}

bool HasTimeFirst(const Op& op) {
  const int64_t axis = op.Int("axis");
  if (axis != 0 && axis != -1) throw MalformedGraph("axis must be 0 or -1");
  return axis == 0;
}

// Where each frame starts.
Value* Starts(Builder& b, Value* time, int64_t length, int64_t hop) {
  Value* end = b.AsScalar(b.Sub(time, Positive(length, "frame_length") - 1));
  return b.Emit("Range", {b.Int(0), end, b.Int(Positive(hop, "hop_length"))});
}

Values Frame(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t length = op.Int("frame_length");
  const int64_t hop = op.Int("hop_length");
  if (!HasTimeFirst(op)) return Frames(b, x, length, hop);
  return b.Gather(x, b.Add(b.Unsqueeze(Starts(b, b.Length(x, 0), length, hop), {1}), b.Iota(length)));
}

// Each sample of the result gathers from the frames that can cover it: the last to start before it, and those
// a whole number of hops earlier.
Values OverlapAdd(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t hop = Positive(op.Int("hop_length"), "hop_length");
  const bool time_first = HasTimeFirst(op);
  Value* count = b.Length(x, time_first ? 0 : -1);
  Value* length = b.Length(x, time_first ? 1 : -2);
  Value* times = b.Iota(b.Add(b.Mul(b.Sub(count, 1), hop), length));
  Value* hops_back = b.Unsqueeze(b.Iota(b.Div(b.Add(length, hop - 1), hop)), {1});
  Value* frames = b.Sub(b.Div(times, hop), hops_back);
  Value* offsets = b.Sub(times, b.Mul(frames, hop));
  Value* covers = b.And(b.And(b.Greater(frames, -1), b.Less(frames, count)), b.Less(offsets, length));
  Value* sources = time_first ? b.Add(b.Mul(frames, length), offsets) : b.Add(b.Mul(offsets, count), frames);
  const int64_t axis = time_first ? 0 : x->rank() - 2;
  Value* samples = b.Gather(MergeAxes(b, x, axis, axis + 2), b.Where(covers, sources, 0), axis);
  covers = b.Unsqueeze(covers, Indices(2, x->rank() - axis));
  return b.Reduce("ReduceSum", b.Where(covers, samples, 0), {axis}, false);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"frame", Frame},
    {"overlap_add", OverlapAdd},
});

}  // namespace

Value* Frames(Builder& b, Value* x, int64_t length, int64_t hop) {
  Value* starts = Starts(b, b.Length(x, -1), length, hop);
  return b.Gather(x, b.Add(b.Unsqueeze(b.Iota(length), {1}), starts), -1);
}

Lowerings FramingLowerings() { return kLowerings; }

}  // namespace p2o
