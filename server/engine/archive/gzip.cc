#include "engine/archive/gzip.h"

#include <zlib.h>

#include <algorithm>
#include <new>

namespace p2o {
namespace {

constexpr int64_t kBufferBytes = 256 << 10;

}  // namespace

bool IsGzip(const ByteSource& file, int64_t offset) { return file.ReadString(offset, 2) == "\x1f\x8b"; }

Gunzip::Gunzip(const ByteSource& file, Expansion& expansion)
    : file_(file),
      expansion_(expansion),
      stream_(std::make_unique<z_stream>()),
      in_(kBufferBytes),
      out_(kBufferBytes) {
  constexpr int kGzipWrapper = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() { inflateEnd(stream_.get()); }

SharedBytes Gunzip::Reach(int64_t size) {
  while (!has_ended_ && expansion_.size() < size) ExpandPiece();
  return expansion_.Since(0);
}

void Gunzip::ExpandPiece() {
  z_stream& stream = *stream_;
  if (stream.avail_in == 0) {
    stream.next_in = in_.data();
    stream.avail_in = std::min(kBufferBytes, file_.size() - offset_);
    file_.Read(offset_, std::as_writable_bytes(std::span(in_).first(stream.avail_in)));
    offset_ += stream.avail_in;
    expansion_.Reached(offset_);
  }
  stream.next_out = out_.data();
  stream.avail_out = kBufferBytes;
  const int status = inflate(&stream, Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END)
    throw expansion_.Damaged(stream.msg != nullptr ? stream.msg : "it ends too soon");
  expansion_.Append(std::as_bytes(std::span(out_).first(kBufferBytes - stream.avail_out)));
  if (status == Z_OK) return;
  // Parallel compressors write several members. Anything else that follows is padding.
  has_ended_ = !IsGzip(file_, offset_ - stream.avail_in);
  inflateReset(&stream);
}

}  // namespace p2o
