#include "engine/archive/gzip.h"

#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

namespace p2o {

bool IsGzip(const ByteSource& file, int64_t offset) { return file.ReadString(offset, 2) == "\x1f\x8b"; }

SharedBytes Gunzip(const ByteSource& file, Expansion& expansion) {
  constexpr int kGzipWrapper = 16;
  constexpr int64_t kBufferBytes = 256 << 10;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);

  std::vector<Bytef> in(kBufferBytes);
  std::vector<Bytef> out(kBufferBytes);
  const int64_t start = expansion.size();
  for (int64_t offset = 0;;) {
    if (stream.avail_in == 0) {
      stream.next_in = in.data();
      stream.avail_in = std::min(kBufferBytes, file.size() - offset);
      file.Read(offset, std::as_writable_bytes(std::span(in).first(stream.avail_in)));
      offset += stream.avail_in;
      expansion.Reached(offset);
    }
    stream.next_out = out.data();
    stream.avail_out = kBufferBytes;
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      throw expansion.Damaged(stream.msg != nullptr ? stream.msg : "it ends too soon");
    expansion.Append(std::as_bytes(std::span(out).first(kBufferBytes - stream.avail_out)));
    if (status == Z_OK) continue;
    // Parallel compressors write several members. Anything else that follows is padding.
    if (!IsGzip(file, offset - stream.avail_in)) return expansion.Since(start);
    inflateReset(&stream);
  }
}

}  // namespace p2o
