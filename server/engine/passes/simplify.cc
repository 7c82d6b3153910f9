#include "engine/passes/simplify.h"

#include <array>

#include "engine/graph/verify.h"
#include "engine/passes/passes.h"

namespace p2o {
namespace {

struct NamedPass {
  std::string_view name;
  Pass* run;
};

constexpr NamedPass kRemoveDead = {"removing dead nodes", RemoveDeadNodes};

constexpr auto kPasses = std::to_array<NamedPass>({
    {"folding constants", FoldConstants},
    {"merging duplicates", MergeDuplicates},
    {"folding weights", FoldWeights},
});

constexpr int kMostRounds = 8;

}  // namespace

void Simplify(Model& model, int opset, const SimplifyOptions& options) {
  const auto run = [&](const NamedPass& pass) {
    const bool changed = pass.run(model, opset);
    if (options.verify) Verify(model.graph(), pass.name);
    return changed;
  };
  run(kRemoveDead);
  bool changed = options.optimize;
  for (int round = 0; changed && round < kMostRounds; ++round) {
    changed = false;
    for (const NamedPass& pass : kPasses) {
      if (!run(pass)) continue;
      changed = true;
      run(kRemoveDead);  // The next pass may count uses.
    }
  }
}

}  // namespace p2o
