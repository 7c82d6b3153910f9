#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "service/access/credential_files.h"

namespace p2o::service {

// The bearer tokens that a server accepts. Thread-safe.
class TokenSet {
 public:
  // Returns whether that is a change.
  bool Assign(const std::vector<Token>& tokens);
  // `authorization` is the value of a call's metadata of that name.
  std::optional<TokenOwner> Find(std::string_view authorization) const;

 private:
  // Comparing digests takes a time that tells nothing of a token, not even its length.
  using Digest = std::array<unsigned char, 32>;
  static Digest Hash(std::string_view token);

  mutable std::mutex mutex_;
  std::vector<std::pair<Digest, TokenOwner>> tokens_;
};

}  // namespace p2o::service
