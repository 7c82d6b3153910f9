#include "engine/ops/registry.h"

#include <map>
#include <set>

#include "engine/ops/detection/families.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/language/families.h"
#include "engine/ops/linalg/families.h"
#include "engine/ops/loss/families.h"
#include "engine/ops/math/families.h"
#include "engine/ops/network/families.h"
#include "engine/ops/quantization/families.h"
#include "engine/ops/random/families.h"
#include "engine/ops/sequence/families.h"
#include "engine/ops/sparse/families.h"
#include "engine/ops/spectral/families.h"
#include "engine/ops/tensor/families.h"
#include "engine/paddle/legacy/translate.h"

namespace p2o {
namespace {

using Table = std::map<std::string_view, Lowering>;

void Add(std::span<const Family> families, Table& table) {
  for (const Family family : families) {
    for (const Lowering& lowering : family()) {
      if (!table.emplace(lowering.name, lowering).second)
        throw InternalError(Format("{} has two lowerings", lowering.name));
    }
  }
}

const Table& Registry() {
  static const Table kRegistry = [] {
    Table table;
    Add(kDetectionFamilies, table);
    Add(kGradientFamilies, table);
    Add(kLanguageFamilies, table);
    Add(kLinalgFamilies, table);
    Add(kLossFamilies, table);
    Add(kMathFamilies, table);
    Add(kNetworkFamilies, table);
    Add(kQuantizationFamilies, table);
    Add(kRandomFamilies, table);
    Add(kSequenceFamilies, table);
    Add(kSparseFamilies, table);
    Add(kSpectralFamilies, table);
    Add(kTensorFamilies, table);
    return table;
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
    if (!name.contains("legacy.") && !name.starts_with("internal."))
      names.insert(name.substr(name.find('.') + 1));
  }
  for (const auto& [name, canonical] : paddle::LegacyNames()) {
    if (FindLowering(canonical) || FindLowering(Format("complex.{}", canonical))) names.insert(name);
  }
  return {names.begin(), names.end()};
}

}  // namespace p2o
