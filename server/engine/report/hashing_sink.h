#pragma once

#include <memory>
#include <string>

#include "engine/base/byte_sink.h"

struct evp_md_ctx_st;

namespace p2o {

// Passes bytes on to another sink, which must outlive it, and computes their SHA-256.
class HashingSink final : public ByteSink {
 public:
  explicit HashingSink(ByteSink& next);

  void Write(std::span<const std::byte> bytes) override;
  // In lower-case hex. Call it once, after the last write.
  std::string Finish();

 private:
  ByteSink& next_;
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace p2o
