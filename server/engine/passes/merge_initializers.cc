#include <algorithm>
#include <memory_resource>
#include <string>
#include <unordered_map>

#include "engine/base/cancellation.h"
#include "engine/passes/passes.h"

namespace p2o {
namespace {

// Nearly all tensors that differ do so within their first bytes, and so are read no further.
std::string Fingerprint(const Value* value) {
  constexpr int64_t kSampleBytes = 256;
  return ToString(value->type) + value->constant->bytes()->ReadString(0, kSampleBytes);
}

bool HaveSameBytes(const ByteSource& a, const ByteSource& b, const std::stop_token& stop) {
  constexpr int64_t kPieceBytes = 1 << 16;
  for (int64_t offset = 0; &a != &b && offset < a.size(); offset += kPieceBytes) {
    ThrowIfCancelled(stop);
    if (a.ReadString(offset, kPieceBytes) != b.ReadString(offset, kPieceBytes)) return false;
  }
  return true;
}

}  // namespace

// Tied weights, which Paddle may save twice, and equal tables.
bool MergeInitializers(Model& model) {
  bool changed = false;
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_map<std::string, std::pmr::vector<Value*>> candidates(model.graph().nodes().size(),
                                                                            &arena);
  std::pmr::unordered_map<const Value*, Value*> replacements(model.graph().nodes().size(), &arena);
  const auto first_equal = [&](Value* value) {
    constexpr size_t kMostCandidates = 4;  // Bounds how often one tensor is read.
    std::pmr::vector<Value*>& alike = candidates[Fingerprint(value)];
    for (Value* other : alike) {
      if (HaveSameBytes(*other->constant->bytes(), *value->constant->bytes(), model.stop())) return other;
    }
    if (alike.size() < kMostCandidates) alike.push_back(value);
    return value;
  };
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    // A custom node may write to its weights.
    if (!node.domain.empty()) return;
    for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
      Value* input = node.input(slot);
      if (!input || !input->constant) continue;
      Value*& replacement = replacements[input];
      if (!replacement) replacement = first_equal(input);
      if (replacement == input) continue;
      node.SetInput(slot, replacement);
      changed = true;
    }
  });
  return changed;
}

}  // namespace p2o
