#pragma once

// LevelDB's table, in which TensorFlow keeps a checkpoint's index:
//
//   blocks, each followed by a compression byte and the masked CRC32C of both
//   a footer of 48 bytes: the handles of the meta block and the index block, padding, and a magic number
//
// A handle is two varints, offset and size. The index block's values are the other blocks' handles. A block
// is entries, then uint32 restart points and their count. An entry is three varints (the bytes that its key
// shares with the one before, the key's other bytes, the value's bytes), then those bytes.

#include <cstdint>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>

#include "engine/base/byte_source.h"
#include "engine/base/limits.h"

namespace p2o::checkpoint {

bool IsSortedTable(const ByteSource& file);

// Checks every block's CRC. `name` is for messages.
std::map<std::string, std::string> ReadSortedTable(std::string_view name, const SharedBytes& file,
                                                   const Limits& limits, const std::stop_token& stop);

// The CRC32C that a stored one stands for.
uint32_t Unmasked(uint32_t crc);

}  // namespace p2o::checkpoint
