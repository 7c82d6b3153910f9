#include "service/access/token_set.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <openssl/sha.h>

#include <algorithm>
#include <utility>

#include "engine/base/error.h"

namespace p2o::service {

bool TokenSet::Assign(const std::vector<std::string>& tokens) {
  std::vector<Digest> digests(tokens.size());
  std::ranges::transform(tokens, digests.begin(), Hash);
  const std::scoped_lock lock(mutex_);
  return std::exchange(digests_, digests) != digests;
}

bool TokenSet::Accepts(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return false;
  const Digest digest = Hash(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  const std::scoped_lock lock(mutex_);
  return std::ranges::contains(digests_, digest);
}

TokenSet::Digest TokenSet::Hash(std::string_view token) {
  Digest digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data()) == nullptr) {
    throw InternalError("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

}  // namespace p2o::service
