#pragma once

#include "engine/archive/expansion.h"

namespace p2o {

bool IsGzip(const ByteSource& file, int64_t offset = 0);

// Expands the file into the scratch file. This is zlib's job because libarchive skips gzip's checksum, and
// weights have none of their own.
SharedBytes Gunzip(const ByteSource& file, Expansion& expansion);

}  // namespace p2o
