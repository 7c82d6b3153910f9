#include "engine/legalize/quirks.h"

#include "engine/decompose/dequantization.h"
#include "engine/graph/composite.h"
#include "engine/legalize/early_opsets.h"

namespace p2o {
namespace {

// The other forms of quantization exist to be recognised, so for them the opset is raised.
constexpr Quirk kDequantizeWithoutAxis = {.op = "DequantizeLinear", .cure = DequantizeWithoutAxis};

bool Concerns(const Quirk& row, const Node& node) { return !row.when || row.when(node); }

}  // namespace

Quirks::Quirks(const Profile& profile, int opset) {
  for (const std::span<const Quirk> rows : {std::span(profile.quirks), EarlyOpsetQuirks()}) {
    for (const Quirk& row : rows) {
      if (row.opsets.Has(opset)) Add(row);
    }
  }
  if (opset < 13 && profile.quantization.form == QuantizationForm::kExact) Add(kDequantizeWithoutAxis);
}

void Quirks::Add(const Quirk& row) {
  if (!row.op.empty()) {
    by_operator_.try_emplace(row.op, for_any_).first->second.push_back(&row);
    return;
  }
  for_any_.push_back(&row);
  for (auto& [op, rows] : by_operator_) rows.push_back(&row);
}

const Quirks::Rows& Quirks::RowsOf(const Node& node) const {
  if (!node.domain.empty() && node.domain != kCompositeDomain) return for_any_;
  const auto found = by_operator_.find(node.op);
  return found == by_operator_.end() ? for_any_ : found->second;
}

Values Quirks::Cure(const Node& node, Builder& b) const {
  for (const Quirk* row : RowsOf(node)) {
    if (!row->cure || !Concerns(*row, node)) continue;
    if (Values results = row->cure(node, b); !results.empty()) return results;
  }
  return {};
}

void Quirks::Guard(Node& node, Builder& b) const {
  for (const Quirk* row : RowsOf(node)) {
    if (!row->guard || !Concerns(*row, node)) continue;
    row->guard(node, b);
    return;
  }
}

const Quirk* Quirks::Objection(const Node& node) const {
  for (const auto answer : {&Quirk::miscomputes, &Quirk::rejects}) {
    for (const Quirk* row : RowsOf(node)) {
      if (!(row->*answer).empty() && Concerns(*row, node)) return row;
    }
  }
  return nullptr;
}

}  // namespace p2o
