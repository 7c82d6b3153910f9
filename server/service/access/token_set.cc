#include "service/access/token_set.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <openssl/sha.h>

#include <algorithm>
#include <utility>

#include "engine/base/error.h"

namespace p2o::service {

bool TokenSet::Assign(const std::vector<Token>& tokens) {
  std::vector<std::pair<Digest, TokenOwner>> hashed;
  hashed.reserve(tokens.size());
  for (const Token& token : tokens) hashed.emplace_back(Hash(token.secret), token.owner);
  const std::scoped_lock lock(mutex_);
  return std::exchange(tokens_, hashed) != hashed;
}

std::optional<TokenOwner> TokenSet::Find(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return std::nullopt;
  const Digest digest = Hash(absl::StripAsciiWhitespace(authorization.substr(kScheme.size())));
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(tokens_, digest, &std::pair<Digest, TokenOwner>::first);
  return found == tokens_.end() ? std::nullopt : std::optional(found->second);
}

TokenSet::Digest TokenSet::Hash(std::string_view token) {
  Digest digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data()) == nullptr) {
    throw InternalError("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

}  // namespace p2o::service
