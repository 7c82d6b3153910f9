#include "engine/report/hashing_sink.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "engine/base/error.h"

namespace p2o {
namespace {

void Require(bool succeeded) {
  if (!succeeded) throw InternalError("OpenSSL cannot compute a SHA-256");
}

}  // namespace

HashingSink::HashingSink(ByteSink& next) : next_(next), context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  Require(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void HashingSink::Write(std::span<const std::byte> bytes) {
  Require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  next_.Write(bytes);
}

std::string HashingSink::Finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  Require(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
  std::string hex;
  for (const unsigned char byte : digest) hex += Format("{:02x}", byte);
  return hex;
}

}  // namespace p2o
