#include "engine/decompose/gathered_convolution.h"

#include "engine/ops/reshaping.h"

namespace p2o {

Values ConvolutionByGathering(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* kernel = node.input(1);
  if (kernel->fixed_shape() || node.String("auto_pad", "NOTSET") != "NOTSET") return {};
  const int64_t axes = x->rank() - 2;
  const auto setting = [&](std::string_view name, int64_t index, int64_t fallback) {
    const std::vector<int64_t> numbers = node.Ints(name);
    return numbers.empty() ? fallback : numbers.at(index);
  };
  // From the last axis. Each becomes two: the place in the window, and the window.
  Value* windows = x;
  Values lengths(axes);
  Value* terms = b.Length(kernel, 1);
  Value* places = b.Ints({1});
  for (int64_t i = axes - 1; i >= 0; --i) {
    const int64_t stride = setting("strides", i, 1);
    const int64_t dilation = setting("dilations", i, 1);
    const int64_t before = setting("pads", i, 0);
    const int64_t after = setting("pads", axes + i, 0);
    Value* taps = b.Length(kernel, 2 + i);
    Value* room = b.Sub(b.Add(b.Length(x, 2 + i), before + after - 1), b.Mul(b.Sub(taps, 1), dilation));
    lengths[i] = b.Add(b.Div(room, stride), 1);
    terms = b.Mul(terms, taps);
    places = b.Mul(places, lengths[i]);
    if (taps->AsReal() == 1 && stride == 1 && before == 0 && after == 0) {
      windows = b.Unsqueeze(windows, {2 + i});
      continue;
    }
    std::vector<int64_t> pads(2 * windows->rank());
    pads[2 + i] = before;
    pads[windows->rank() + 2 + i] = after + stride - 1;  // A lone window may pass the end of a short input.
    Value* starts = b.Mul(b.Iota(lengths[i]), stride);
    Value* sources = b.Add(b.Unsqueeze(b.Mul(b.Iota(taps), dilation), {1}), starts);
    windows = b.Gather(b.Emit("Pad", {windows, b.Ints(pads)}), sources, 2 + i);
  }
  std::vector<int64_t> order = {0, 1};
  for (const int64_t part : {2, 3}) {
    for (int64_t i = 0; i < axes; ++i) order.push_back(part + 2 * i);
  }
  Value* groups = b.Ints({node.Int("group", 1)});
  Value* batch = b.Length(x, 0);
  Value* filters = b.Length(kernel, 0);
  Value* columns = ReshapeExactly(b, b.Transpose(windows, order), b.Concat({batch, groups, terms, places}));
  Value* rows = ReshapeExactly(b, kernel, b.Concat({b.Ints({1}), groups, b.Div(filters, groups), terms}));
  lengths.insert(lengths.begin(), {batch, filters});
  Value* product = b.Emit("MatMul", {rows, columns});
  Value* y = ReshapeExactly(b, product, b.Concat(lengths));
  return node.input(2) ? b.Add(y, b.Unsqueeze(node.input(2), Indices(1, 1 + axes))) : y;
}

}  // namespace p2o
