#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

constexpr auto kRows = std::to_array<LegacyRow>({
    {"crf_decoding", "", "", "ViterbiPath"},
    {"ctc_align", "", "", "Output OutputLength"},
    {"gather_tree"},
    {"gru", "", "", "BatchGate BatchResetHiddenPrev BatchHidden Hidden"},
    {"gru_unit", "", "", "Gate ResetHiddenPrev Hidden"},
    {"lstm", "", "", "Hidden Cell"},
    {"lstm_unit", "legacy.lstm_unit", "", "C H"},
    {"lstmp", "lstm", "", "Projection Cell"},
    {"rnn", "", "Input:x", "Out DropoutState State Reserve"},
    {"row_conv"},
    {"sequence_concat", "legacy.sequence_concat"},
    {"sequence_conv", "",
     "contextLength:context_length contextStart:context_start contextStride:context_stride "
     "paddingTrainable:padding_trainable"},
    {"sequence_enumerate", "legacy.sequence_enumerate"},
    {"sequence_expand_as", "legacy.sequence_expand_as"},
    {"sequence_pad", "legacy.sequence_pad", "", "Out Length"},
    {"sequence_pool"},
    {"sequence_reshape", "legacy.sequence_reshape"},
    {"sequence_reverse", "legacy.sequence_reverse", "", "Y"},
    {"sequence_slice", "legacy.sequence_slice"},
    {"sequence_softmax"},
    {"sequence_unpad", "legacy.sequence_unpad"},
    {"viterbi_decode", "", "Input:potentials Transition:transition_params Length:lengths", "Scores Path"},
});

}  // namespace

LegacyRows SequenceRows() { return kRows; }

}  // namespace p2o::paddle
