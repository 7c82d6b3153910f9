#include "engine/ops/registry.h"

#include <map>
#include <set>

#include "engine/ops/families.h"
#include "engine/paddle/legacy/translate.h"

namespace p2o {
namespace {

const std::map<std::string_view, Lowering>& Registry() {
  static const auto kRegistry = [] {
    std::map<std::string_view, Lowering> registry;
    for (const Lowerings family : {
             ActivationLowerings(),    ArithmeticLowerings(),    ComparisonLowerings(),
             ControlFlowLowerings(),   ConvolutionLowerings(),   CreationLowerings(),
             GridSampleLowerings(),    IndexingLowerings(),      InterpolationLowerings(),
             MatrixProductLowerings(), NormalizationLowerings(), PaddingLowerings(),
             PoolingLowerings(),       RecurrentLowerings(),     ReductionLowerings(),
             ShapeLowerings(),         SlicingLowerings(),       UnaryMathLowerings(),
             ViterbiLowerings(),
         }) {
      for (const Lowering& lowering : family) {
        if (!registry.emplace(lowering.name, lowering).second) {
          throw InternalError(Format("{} has two lowerings", lowering.name));
        }
      }
    }
    return registry;
  }();
  return kRegistry;
}

}  // namespace

const Lowering* FindLowering(std::string_view type) {
  const auto found = Registry().find(type);
  return found == Registry().end() ? nullptr : &found->second;
}

std::vector<std::string> SupportedOperators() {
  std::set<std::string_view> names;
  for (const auto& [name, lowering] : Registry()) {
    if (!name.starts_with("legacy.")) names.insert(name);
  }
  for (const auto& [name, canonical] : paddle::LegacyNames()) {
    if (FindLowering(canonical)) names.insert(name);
  }
  return {names.begin(), names.end()};
}

}  // namespace p2o
