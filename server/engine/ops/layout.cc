#include "engine/ops/layout.h"

namespace p2o {

bool IsChannelsLast(const Op& op) {
  const std::string_view format =
      op.Choice(op.Has("data_layout") ? "data_layout" : "data_format",
                {"NCHW", "AnyLayout", "NC", "NCL", "NCW", "NCDHW", "NLC", "NWC", "NHWC", "NDHWC"});
  return format.size() > 2 && format.ends_with('C');
}

Value* InChannelsFirst(const Op& op, Builder& b, Value* x, const std::function<Value*(Value*)>& compute) {
  return IsChannelsLast(op) ? b.MoveAxis(compute(b.MoveAxis(x, -1, 1)), 1, -1) : compute(x);
}

Value* PerChannel(const Op& op, Builder& b, Value* values, const Value* x) {
  return b.Unsqueeze(b.AsVector(values), Indices(1, IsChannelsLast(op) ? 1 : x->rank() - 1));
}

}  // namespace p2o
