#include "engine/pipeline/translation.h"

#include <algorithm>

#include "engine/options/half_choices.h"
#include "engine/options/lowering_choices.h"
#include "engine/options/renames.h"
#include "engine/options/ways_round.h"
#include "engine/precision/half/narrow.h"
#include "engine/precision/quantization/quantization.h"

namespace p2o {
namespace {

Translation RunStages(paddle::Program& program, const v1::ConvertOptions& options, const Profile& profile,
                      const SimplifyOptions& simplify, const Stages& stages, Model& model) {
  stages.Run(v1::STAGE_LOWER, [&] {
    LowerAsChosen(program, options, model);
    Rename(options, model);
    StripQuantization(model, profile.quantization);
  });
  stages.Run(v1::STAGE_SIMPLIFY, [&] { Optimize(model, simplify); });
  Translation result{};
  stages.Run(v1::STAGE_LEGALIZE, [&] {
    if (profile.screen) profile.screen(model, profile);
    ExpandQuantization(model, profile.quantization);
    const int opset = options.has_opset() ? options.opset() : std::min(kDefaultOpset, profile.opsets.last);
    result.legal = Legalize(model, opset, options.exact_opset(), simplify, profile);
    if (const std::optional<HalfOptions> half = HalfChoices(options))
      result.half = NarrowToHalf(*result.legal.model, result.legal.opset, *half);
    Finalize(result.legal, simplify, profile);
  });
  return result;
}

}  // namespace

Translation Translate(paddle::Program& program, const v1::ConvertOptions& options, const Profile& profile,
                      const SimplifyOptions& simplify, const Stages& stages, Model& model) {
  try {
    Translation result = RunStages(program, options, profile, simplify, stages, model);
    // Some backends only warn of what they reject.
    OfferWaysRound(program, result.legal.model->warnings);
    return result;
  } catch (const Error& error) {
    std::vector<Problem> problems = error.problems();
    OfferWaysRound(program, problems);
    throw Error(std::move(problems));
  }
}

}  // namespace p2o
