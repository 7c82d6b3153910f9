#pragma once

#include <span>
#include <string_view>

#include "engine/paddle/program.h"
#include "engine/paddle/release.h"

namespace p2o::paddle {

// How an operator of the protobuf format is said in PIR's words. One without a row is never lowered, because
// several old names mean something else in PIR.
struct LegacyRow {
  std::string_view name;
  // Empty if it is `name`. "legacy.NAME" for an operator that PIR has no equal of.
  std::string_view canonical;
  // "Old:new" pairs, for input ports and attributes alike. Any other port's name goes to snake case. Where
  // two filled ports get one name, the one listed first wins.
  std::string_view renames;
  // The output ports in PIR's order. By default "Out" is first, and the others follow as the file has them.
  std::string_view results;
  // For a difference that is more than a name.
  void (*adapt)(Operation&) = nullptr;
  // For a kernel that has changed. Paddle 3 can write this format too, so the file's writer decides.
  void (*adapt_to_writer)(Operation&, Release) = nullptr;
};

using LegacyRows = std::span<const LegacyRow>;

// One file each.
LegacyRows ControlFlowRows();
LegacyRows DetectionRows();
LegacyRows FusedRows();
LegacyRows LanguageRows();
LegacyRows LinalgRows();
LegacyRows LossRows();
LegacyRows MathRows();
LegacyRows NetworkRows();
LegacyRows QuantizationRows();
LegacyRows SequenceRows();
LegacyRows SparseRows();
LegacyRows TensorRows();

// Gives a translated operator the type of its fused form, if oneDNN runs it as that.
void ChooseFusedKernel(Operation& operation);

}  // namespace p2o::paddle
