#pragma once

// Recurrent layers, for kernels that take only their plainest form.

#include "engine/graph/builder.h"

namespace p2o {

// An LSTM, a GRU or an RNN, with any lengths, activations and peepholes.
Values RecurrenceInLoop(const Node& node, Builder& b);
// Spells out the zeros with which a layer starts.
Values WithInitialState(const Node& node, Builder& b);

}  // namespace p2o
