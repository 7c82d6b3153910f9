// Cutting an image into sliding patches, and adding them up again.

#include "engine/ops/network/families.h"
#include "engine/ops/network/window.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/sequence/sequences.h"

namespace p2o {
namespace {

// These operators list their padding as top, left, bottom, right.
Window ReadPatchWindow(const Op& op, std::string_view kernel_name) {
  Window window{op.Ints(kernel_name),
                op.Ints("strides"),
                op.Has("dilations") ? op.Ints("dilations") : std::vector<int64_t>{1, 1},
                {},
                {}};
  const std::vector<int64_t> paddings = op.Ints("paddings");
  RequireWithin(window.kernel, kernel_name, 2, 1);
  RequireWithin(window.strides, "strides", 2, 1);
  RequireWithin(window.dilations, "dilations", 2, 1);
  RequireWithin(paddings, "paddings", 4, 0);
  window.before = {paddings[0], paddings[1]};
  window.after = {paddings[2], paddings[3]};
  return window;
}

// The axes are batch, channel, kernel row, patch row, kernel column and patch column.
Value* Patches(Builder& b, Value* x, const Window& window) {
  if (x->rank() != 4) throw MalformedGraph(Format("{} is no batch of images", ToString(x->type)));
  std::vector<int64_t> after = window.after;
  for (const int i : {0, 1}) after[i] += window.Overhang(i, x->dim(2 + i));
  const bool pads = std::ranges::max(window.before) + std::ranges::max(after) > 0;
  Value* patches = pads ? PadSpatial(b, x, window.before, after, 0) : x;
  for (const int i : {1, 0}) {
    Value* offsets = b.Unsqueeze(b.Mul(b.Iota(window.kernel[i]), window.dilations[i]), {1});
    patches = b.Gather(patches, b.Add(offsets, WindowStarts(b, x, window, i)), 2 + i);
  }
  return patches;
}

Values Unfold(const Op& op, Builder& b) {
  Value* patches =
      b.Transpose(Patches(b, op.Input("x"), ReadPatchWindow(op, "kernel_sizes")), {0, 1, 2, 4, 3, 5});
  return MergeAxes(b, MergeAxes(b, patches, 4, 6), 1, 4);
}

// Each image becomes a sequence of its patches. The further results are the counts, and the one length.
Values ImageToSequence(const Op& op, Builder& b) {
  op.Ignore({"out_stride"});  // It applies only to the operand of real sizes, which is refused.
  Value* x = op.Input("x");
  RequireSavedBatch(op, x);
  Value* patches = Patches(b, x, ReadPatchWindow(op, "kernels"));
  Value* steps = b.Mul(b.Length(patches, 3), b.Length(patches, 5));
  return {AsMatrix(b, b.Transpose(patches, {0, 3, 5, 1, 2, 4}), 3), b.Expand(steps, b.Length(x, 0)), steps};
}

// A transposed convolution of each channel, in which each place in the kernel has a filter with a single 1.
Values Fold(const Op& op, Builder& b) {
  const Window window = ReadPatchWindow(op, "kernel_sizes");
  const std::vector<int64_t> size = op.Ints("output_sizes");
  RequireWithin(size, "output_sizes", 2, 1);
  const int64_t area = window.kernel[0] * window.kernel[1];
  std::vector<int64_t> columns = {-1, area};
  std::vector<int64_t> uncovered;
  for (const int i : {0, 1}) {
    const int64_t room = size[i] + window.before[i] + window.after[i] - window.Extents()[i];
    if (room < 0) throw MalformedGraph("its kernel is larger than its output");
    columns.push_back(room / window.strides[i] + 1);
    uncovered.push_back(room % window.strides[i]);
  }
  Value* x = op.Input("x");
  Value* places = b.Iota(area);
  Value* filter = b.Reshape(b.Cast(b.Equal(b.Unsqueeze(places, {1}), places), x->dtype()),
                            {area, 1, window.kernel[0], window.kernel[1]});
  Attributes attributes = window.ToAttributes();
  attributes.emplace_back("dilations", window.dilations);
  attributes.emplace_back("output_padding", uncovered);
  Value* images = b.Emit("ConvTranspose", {b.Reshape(x, columns), filter}, attributes);
  return b.Reshape(images, b.Concat({b.Length(x, 0), b.Div(b.Length(x, 1), area), b.Ints(size)}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fold", Fold},
    {"im2sequence", ImageToSequence},
    {"unfold", Unfold},
});

}  // namespace

Lowerings PatchLowerings() { return kLowerings; }

}  // namespace p2o
