#pragma once

#include <memory>
#include <vector>

#include "engine/archive/expansion.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace p2o {

bool IsGzip(const ByteSource& file, int64_t offset = 0);

// Expands a file into the empty scratch file, as far as it is asked to. This is zlib's job because libarchive
// skips gzip's checksum, and weights have none of their own. Both arguments must outlive it.
class Gunzip {
 public:
  Gunzip(const ByteSource& file, Expansion& expansion);
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  // What has been expanded so far, which is `size` bytes or more unless the file ends before.
  SharedBytes Reach(int64_t size);

 private:
  void ExpandPiece();

  const ByteSource& file_;
  Expansion& expansion_;
  std::unique_ptr<z_stream_s> stream_;
  std::vector<unsigned char> in_;
  std::vector<unsigned char> out_;
  int64_t offset_ = 0;
  bool has_ended_ = false;
};

}  // namespace p2o
