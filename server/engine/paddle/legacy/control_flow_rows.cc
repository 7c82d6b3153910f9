#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// The reader itself turns these into `if` and `while`. The rows list them among the supported operators.
constexpr auto kRows = std::to_array<LegacyRow>({
    {"conditional_block", "if"},
    {"select_input"},
    {"while"},
});

}  // namespace

LegacyRows ControlFlowRows() { return kRows; }

}  // namespace p2o::paddle
