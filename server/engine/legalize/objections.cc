#include "engine/legalize/objections.h"

#include <algorithm>
#include <utility>

#include "engine/base/mention.h"

namespace p2o {
namespace {

std::string UsualRemedy(const Node& node, bool has_fixed_inputs) {
  const std::string cut = Format("end the model before it with {}; an inspection with {} lists the places.",
                                 Mention(Option::kOutputs), Mention(Option::kListTensors));
  if (!node.domain.empty()) return Format("Supply one, or {}", cut);
  if (node.origin && node.origin->op.contains("_nms"))
    return Format("Pass {}, and suppress the boxes in your own code.", Mention(Option::kNms, "none"));
  // What only works on shapes is computed by the converter once they are known.
  if (!has_fixed_inputs)
    return Format("Fix the inputs' shapes with {}. If it remains, {}", Mention(Option::kInputShapes), cut);
  return Format("Compute that part in your own code, and {}", cut);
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
               {Reason::kBackendUnsupported,
                is_silent ? Format("{} miscomputes {}{}", profile.name, quirk->miscomputes, source)
                          : Format("{} rejects {}{}", profile.name, quirk->rejects, source),
                quirk->remedy ? quirk->remedy() : UsualRemedy(node, has_fixed_inputs)});
  });
  if (!refusals.empty()) throw Error(std::move(refusals));
}

}  // namespace p2o
