#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

struct ZipMember {
  std::string name;
  SharedBytes bytes;
};

// A ZIP64 archive whose members are uncompressed and aligned to 64 bytes, so that they can be mapped.
// libarchive does not align them, nor tell the size in advance. This reads each member once, for its CRC.
Pieces StoredZip(const std::vector<ZipMember>& members, const std::stop_token& stop);

}  // namespace p2o::checkpoint
