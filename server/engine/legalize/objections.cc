#include "engine/legalize/objections.h"

#include <algorithm>
#include <utility>

namespace p2o {
namespace {

std::string UsualRemedy(const Node& node, bool has_fixed_inputs) {
  constexpr std::string_view kCut =
      "end the model before it with --outputs; p2o-client inspect --tensors lists the places.";
  if (!node.domain.empty()) return Format("Supply one, or {}", kCut);
  if (node.origin && node.origin->op.contains("_nms"))
    return "Pass --nms none, and suppress the boxes in your own code.";
  // What only works on shapes is computed by the converter once they are known.
  if (!has_fixed_inputs) return Format("Fix the inputs' shapes with --input-shape. If it remains, {}", kCut);
  return Format("Compute that part in your own code, and {}", kCut);
}

}  // namespace

void RaiseObjections(Model& model, const Profile& profile, const Quirks& quirks) {
  if (profile.review) profile.review(model, profile);
  const bool has_fixed_inputs =
      std::ranges::all_of(model.graph().inputs, [](const Value* x) { return x->fixed_shape().has_value(); });
  std::vector<Problem> refusals;
  ForEachNode(model.graph(), [&](const Node& node) {
    const Quirk* quirk = quirks.Objection(node);
    if (!quirk) return;
    const bool is_silent = !quirk->miscomputes.empty();
    const std::string source =
        node.origin ? Format(", which operator {} needs", Printable(node.origin->op)) : "";
    AddProblem(profile.only_warns && !is_silent ? model.warnings : refusals, node.origin,
               {"BACKEND_UNSUPPORTED",
                is_silent ? Format("{} miscomputes {}{}", profile.name, quirk->miscomputes, source)
                          : Format("{} rejects {}{}", profile.name, quirk->rejects, source),
                quirk->remedy.empty() ? UsualRemedy(node, has_fixed_inputs) : std::string(quirk->remedy)});
  });
  if (!refusals.empty()) throw Error(ErrorKind::kUnsupported, std::move(refusals));
}

}  // namespace p2o
