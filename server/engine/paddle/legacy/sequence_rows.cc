#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

constexpr auto kRows = std::to_array<LegacyRow>({
    {"rnn", "", "Input:x", "Out DropoutState State Reserve"},
    {"viterbi_decode", "", "Input:potentials Transition:transition_params Length:lengths", "Scores Path"},
});

}  // namespace

LegacyRows SequenceRows() { return kRows; }

}  // namespace p2o::paddle
