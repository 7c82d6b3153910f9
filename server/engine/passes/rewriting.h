#pragma once

// What a file of rewrite rules includes.

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/graph/builder.h"
#include "engine/graph/traits.h"
#include "engine/passes/passes.h"

namespace p2o {

// Looks at a standard node and those that feed it. It gives replacements for the node's results, or else
// nothing, and then must not have emitted anything.
using Rule = std::function<Values(Node&, Builder&)>;

// Applies the rule to every node in order. What a replacement leaves unused goes at once, so that the next
// rule can count uses, and a whole chain collapses in one sweep.
bool Rewrite(Model& model, const Rule& rule);

// Erases the nodes that only `values` needed, if those have no uses themselves.
void EraseUnused(Values values);

// The node of this type that produces `value`, or null.
Node* ProducerOf(const Value* value, std::string_view op);
// The same, but only if `value` has one use, so that the node goes when its user does.
Node* SoleProducerOf(const Value* value, std::string_view op);

// True if each element of a small constant is `number`.
bool IsFilledWith(const Value* value, double number);
// True if `value` has one element, which is `number` to within the digits that people type.
bool IsNear(const Value* value, double number);
bool IsNear(double actual, double number);

// A binary node's operands, if just one of them is a constant.
struct ConstantOperand {
  Value* variable;
  Value* constant;
  bool comes_first;
};
std::optional<ConstantOperand> SplitOperands(const Node& node);

// True if both have the same type and the same known shape.
bool HaveSameType(const Value* a, const Value* b);

}  // namespace p2o
