#pragma once

#include <stop_token>

#include "engine/checkpoint/bert_config.h"
#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// Gives the tensors of Google's BERT another library's names and layouts. Others keep their own, but the bare
// encoder has no others. Throws, with every tensor that is missing or does not fit the config.
void MapBert(const BertConfig& config, BertNames names, const std::stop_token& stop, Checkpoint& checkpoint);

}  // namespace p2o::checkpoint
