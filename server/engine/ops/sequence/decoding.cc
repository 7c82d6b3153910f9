#include "engine/ops/sequence/families.h"
#include "engine/ops/sequence/sequences.h"

namespace p2o {
namespace {

// Follows back-pointers from the last step to the first. `visit` gets a step and the pointers into it, and
// gives the pointers into the step before and what to record. The records come back in the order of time.
Value* Backtrack(Builder& b, Value* steps, Value* last,
                 const std::function<LoopStep(Value*, Value*)>& visit) {
  Value* last_step = b.Sub(steps, 1);
  const Values walked = b.Loop(steps, nullptr, last, [&](Value* pass, const Values& carried) {
    return visit(b.Sub(last_step, pass), carried[0]);
  });
  return b.Slice(walked[1], {0}, {-1}, {kToFront}, {-1});
}

struct Chain {
  Value* emissions;    // [batch, time, tags]
  Value* transitions;  // [from, to]
  Value* start;        // [tags], or null, as is `stop`.
  Value* stop;
  Value* lengths;  // [batch, 1]
};

// The best scores, and their paths of `steps` tags, which are 0 past each length.
Values Viterbi(Builder& b, const Chain& chain, Value* steps) {
  Value* first = b.Gather(chain.emissions, b.Int(0), 1);
  if (chain.start) first = b.Add(first, chain.start);
  // Step 0 changes nothing. It runs so that the history is never empty, which would lose its shape.
  const Values forward = b.Loop(steps, nullptr, {first}, [&](Value* t, const Values& carried) {
    Value* paths = b.Add(b.Unsqueeze(carried[0], {2}), chain.transitions);
    Value* best = b.Add(b.Reduce("ReduceMax", paths, {1}, false), b.Gather(chain.emissions, t, 1));
    return LoopStep{.carried = b.Where(b.And(b.Less(0, t), b.Less(t, chain.lengths)), best, carried[0]),
                    .scanned = b.Emit("ArgMax", {paths}, {{"axis", 1}, {"keepdims", 0}})};
  });
  Value* scores = forward[0];
  if (chain.stop) scores = b.Where(b.Less(0, chain.lengths), b.Add(scores, chain.stop), scores);

  Value* last_tags = b.Emit("ArgMax", {scores}, {{"axis", 1}, {"keepdims", 1}});
  Value* path = Backtrack(b, steps, last_tags, [&](Value* t, Value* tags) {
    Value* is_inside = b.Less(t, chain.lengths);
    Value* earlier = b.Emit("GatherElements", {b.Gather(forward[1], t), tags}, {{"axis", 1}});
    return LoopStep{.carried = b.Where(is_inside, earlier, tags),
                    .scanned = b.Squeeze(b.Where(is_inside, tags, 0), {1})};
  });
  return {b.Reduce("ReduceMax", scores, {1}, false), b.Transpose(path, {1, 0})};
}

// The last row of the transitions scores the start of a sequence, and the row before it the end.
Values ViterbiDecode(const Op& op, Builder& b) {
  Chain chain{.emissions = op.Input("potentials"),
              .transitions = op.Input("transition_params"),
              .lengths = b.Unsqueeze(op.Vector("lengths"), {1})};
  if (op.Bool("include_bos_eos_tag")) {
    Value* tags = b.Length(chain.transitions, 0);
    chain.start = b.Gather(chain.transitions, b.Sub(tags, 1));
    chain.stop = b.Gather(chain.transitions, b.Sub(tags, 2));
  }
  return Viterbi(b, chain, b.Reduce("ReduceMax", chain.lengths, {0, 1}, false));
}

// Here the first two rows score the start and the end. With labels, it tells which of them are right.
Values CrfDecoding(const Op& op, Builder& b) {
  const bool is_padded = op.IsTensor("length");
  const Sequences sequences(op, b, op.Input("emission"));
  const auto batch = [&](Value* x) { return is_padded ? x : sequences.ToBatch(x); };
  Value* emissions = batch(op.Input("emission"));
  Value* steps = b.Length(emissions, 1);
  Value* table = op.Input("transition");
  const Chain chain{.emissions = emissions,
                    .transitions = b.Slice(table, {0}, {2}, {kToEnd}),
                    .start = b.Gather(table, b.Int(0)),
                    .stop = b.Gather(table, b.Int(1)),
                    .lengths = b.Unsqueeze(is_padded ? op.Vector("length") : sequences.lengths(), {1})};
  Value* path = Viterbi(b, chain, b.AsScalar(steps))[1];
  if (Value* labels = op.OptionalInput("label")) {
    Value* is_right = b.Equal(path, b.Reshape(batch(labels), b.ShapeOf(path)));
    path = b.Cast(b.And(is_right, b.Less(b.Iota(steps), chain.lengths)), DType::kInt64);
  }
  return is_padded ? path : b.Unsqueeze(sequences.ToTable(path), {1});
}

// Both operands are [time, batch, beam].
Values GatherTree(const Op& op, Builder& b) {
  Value* ids = op.Input("ids");
  Value* parents = b.Cast(op.Input("parents"), DType::kInt64);
  Value* own_beams = b.Expand(b.Iota(b.Length(ids, 2)), b.ShapeOf(ids, 1, 3));
  return Backtrack(b, b.AsScalar(b.Length(ids, 0)), own_beams, [&](Value* t, Value* beams) {
    const auto pick = [&](Value* x) {
      return b.Emit("GatherElements", {b.Gather(x, t), beams}, {{"axis", 1}});
    };
    return LoopStep{.carried = pick(parents), .scanned = pick(ids)};
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"crf_decoding", CrfDecoding},
    {"gather_tree", GatherTree},
    {"viterbi_decode", ViterbiDecode},
});

}  // namespace

Lowerings DecodingLowerings() { return kLowerings; }

}  // namespace p2o
