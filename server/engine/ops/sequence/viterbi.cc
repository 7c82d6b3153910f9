#include "engine/ops/sequence/families.h"

namespace p2o {
namespace {

// The last row of the transitions scores the start of a sequence, and the row before it the end.
Values ViterbiDecode(const Op& op, Builder& b) {
  Value* emissions = op.Input("potentials");  // [batch, time, tags]
  Value* transitions = op.Input("transition_params");
  Value* lengths = b.Unsqueeze(op.Vector("lengths"), {1});
  const bool has_end_tags = op.Bool("include_bos_eos_tag");
  const int64_t tags = transitions->FixedDim(0);
  Value* steps = b.Reduce("ReduceMax", lengths, {0, 1}, false);

  Value* first = b.Gather(emissions, b.Int(0), 1);
  if (has_end_tags) first = b.Add(first, b.Gather(transitions, b.Int(tags - 1)));
  // Step 0 changes nothing. It runs so that the history is never empty, which would lose its shape.
  const Values forward = b.Loop(steps, nullptr, {first}, [&](Value* t, const Values& carried) {
    Value* paths = b.Add(b.Unsqueeze(carried[0], {2}), transitions);
    Value* best = b.Add(b.Reduce("ReduceMax", paths, {1}, false), b.Gather(emissions, t, 1));
    Value* scores = b.Where(b.And(b.Less(0, t), b.Less(t, lengths)), best, carried[0]);
    if (has_end_tags)
      scores = b.Where(b.Equal(b.Add(t, 1), lengths), b.Add(scores, b.Gather(transitions, b.Int(tags - 2))),
                       scores);
    return LoopStep{.carried = scores, .scanned = b.Emit("ArgMax", {paths}, {{"axis", 1}, {"keepdims", 0}})};
  });

  Value* last_tags = b.Emit("ArgMax", {forward[0]}, {{"axis", 1}, {"keepdims", 1}});
  const Values backward = b.Loop(steps, nullptr, {last_tags}, [&](Value* pass, const Values& carried) {
    Value* t = b.Sub(b.Sub(steps, 1), pass);
    Value* is_inside = b.Less(t, lengths);
    Value* earlier = b.Emit("GatherElements", {b.Gather(forward[1], t), carried[0]}, {{"axis", 1}});
    return LoopStep{.carried = b.Where(is_inside, earlier, carried[0]),
                    .scanned = b.Squeeze(b.Where(is_inside, carried[0], 0), {1})};
  });
  Value* path = b.Transpose(b.Slice(backward[1], {0}, {-1}, {kToFront}, {-1}), {1, 0});
  return {b.Reduce("ReduceMax", forward[0], {1}, false), path};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"viterbi_decode", ViterbiDecode},
});

}  // namespace

Lowerings ViterbiLowerings() { return kLowerings; }

}  // namespace p2o
