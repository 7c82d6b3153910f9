#include "engine/ops/detection/suppression.h"

#include <utility>

#include "engine/graph/composite.h"

namespace p2o {
namespace {

Value* EmitSuppression(Builder& b, std::string_view op, Value* boxes, Value* scores, Attributes rule) {
  if (!IsFloat(boxes->dtype()) || !IsFloat(scores->dtype()))
    throw Unsupported("its boxes and scores must be real numbers");
  return b.EmitForeign(kCompositeDomain, op, {boxes, scores}, std::move(rule), {scores->type}).front();
}

}  // namespace

Value* SuppressGreedily(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule) {
  return EmitSuppression(b, kGreedyNms, boxes, scores,
                         {{"threshold", rule.threshold},
                          {"eta", rule.eta},
                          {"extra", rule.extra},
                          {"enough", rule.enough},
                          {"has_areas", rule.has_areas}});
}

Value* SuppressPolygons(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule) {
  return EmitSuppression(b, kPolygonNms, boxes, scores,
                         {{"threshold", rule.threshold}, {"eta", rule.eta}, {"enough", rule.enough}});
}

GreedyRule GreedyRuleOf(const Node& composite) {
  return {.threshold = composite.Float("threshold", 0),
          .eta = composite.Float("eta", 1),
          .extra = static_cast<int>(composite.Int("extra", 0)),
          .enough = composite.Int("enough", -1),
          .has_areas = composite.Int("has_areas", 0) != 0};
}

Value* DecayScores(Builder& b, Value* boxes, Value* scores, const DecayRule& rule) {
  return EmitSuppression(b, kMatrixNms, boxes, scores,
                         {{"is_gaussian", rule.is_gaussian},
                          {"sigma", rule.sigma},
                          {"least_score", rule.least_score},
                          {"extra", rule.extra},
                          {"is_large", rule.is_large}});
}

DecayRule DecayRuleOf(const Node& composite) {
  return {.is_gaussian = composite.Int("is_gaussian", 0) != 0,
          .sigma = composite.Float("sigma", 0),
          .least_score = composite.Float("least_score", 0),
          .extra = static_cast<int>(composite.Int("extra", 0)),
          .is_large = composite.Int("is_large", 0) != 0};
}

}  // namespace p2o
