#include "engine/passes/simplify.h"

#include <array>
#include <cstdint>

#include "engine/base/cancellation.h"
#include "engine/graph/verify.h"
#include "engine/passes/passes.h"

namespace p2o {
namespace {

enum class Needs : uint8_t { kNothing, kDialect, kDialectAndWeights };

struct NamedPass {
  std::string_view name;
  Pass* run;
  Needs needs = Needs::kNothing;
};

constexpr NamedPass kRemoveDead = {"removing dead nodes", RemoveDeadNodes};
// Only after the rest, as a weight that two nodes share can take no more folds.
constexpr NamedPass kMergeInitializers = {"merging initializers", MergeInitializers};

// Last, as the fusions look for constant targets. It is needed with or without them.
constexpr NamedPass kSpellOutReshapes = {"spelling out reshapes", SpellOutReshapes};

// Fusions come before the folds, which would take the first or last node of their patterns.
constexpr auto kPasses = std::to_array<NamedPass>({
    {"folding constants", FoldConstants},
    {"removing no-ops", RemoveNoOps},
    {"merging duplicates", MergeDuplicates},
    {"folding shapes", FoldShapes},
    {"merging casts", MergeCasts},
    {"merging transposes", MergeTransposes},
    {"sinking transposes", SinkTransposes, Needs::kDialect},
    {"merging slices", MergeSlices},
    {"merging reshapes", MergeReshapes},
    {"folding weights", FoldWeights},
    {"fusing activations", FuseActivations, Needs::kDialect},
    {"fusing layer normalization", FuseLayerNormalization, Needs::kDialect},
    {"fusing Gemm", FuseGemm, Needs::kDialect},
    {"folding into producers", FoldIntoProducers, Needs::kDialectAndWeights},
    {"merging convolutions", MergeConvolutions, Needs::kDialectAndWeights},
    {"folding into consumers", FoldIntoConsumers, Needs::kDialectAndWeights},
});

// By operator. Attention is last, as it looks for the transposes that a rotation leaves behind it.
constexpr auto kLargeOperators = std::to_array<NamedPass>({
    {"RMSNormalization", FuseRmsNormalization},
    {"RotaryEmbedding", FuseRotaryEmbedding},
    {"Attention", FuseAttention},
});

constexpr int kMostRounds = 12;

bool Run(const NamedPass& pass, Model& model, const SimplifyOptions& options) {
  ThrowIfCancelled(model.stop());
  const bool changed = pass.run(model);
  if (options.verify && changed) Verify(model.graph(), pass.name);
  return changed;
}

void RunToFixedPoint(Model& model, Needs at_hand, const SimplifyOptions& options) {
  if (options.verify) Verify(model.graph(), "building");
  Run(kRemoveDead, model, options);
  if (!options.optimize) return;
  size_t idle = 0;  // Passes in a row that changed nothing.
  for (size_t turn = 0; idle < kPasses.size() && turn < kMostRounds * kPasses.size(); ++turn) {
    const NamedPass& pass = kPasses[turn % kPasses.size()];
    ++idle;
    if (pass.needs > at_hand || !Run(pass, model, options)) continue;
    idle = 0;
    Run(kRemoveDead, model, options);  // The next pass may count uses.
  }
}

}  // namespace

void Optimize(Model& model, const SimplifyOptions& options) {
  RunToFixedPoint(model, options.has_weights ? Needs::kDialectAndWeights : Needs::kDialect, options);
  if (options.optimize && options.has_weights) Run(kMergeInitializers, model, options);
  if (Run(kSpellOutReshapes, model, options)) Run(kRemoveDead, model, options);
}

void RaiseLargeOperators(Model& model, const std::function<bool(std::string_view op)>& is_wanted,
                         const SimplifyOptions& options) {
  for (const NamedPass& pass : kLargeOperators) {
    if (options.optimize && is_wanted(pass.name)) Run(pass, model, options);
  }
}

void Simplify(Model& model, const SimplifyOptions& options) {
  RunToFixedPoint(model, Needs::kNothing, options);
}

}  // namespace p2o
