#pragma once

// Each function throws BAD_CREDENTIALS, with a message that names the flag and never quotes the file.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"

namespace p2o::service {

Error BadCredentials(std::string_view flag, const std::string& path, std::string_view fault,
                     std::string remedy);

struct TokenOwner {
  std::string name;  // May be empty.
  int line = 0;

  bool operator==(const TokenOwner&) const = default;
};

struct Token {
  std::string secret;
  TokenOwner owner;
};

struct TokenFile {
  std::vector<Token> tokens;   // There may be none.
  std::optional<Error> fault;  // Of the file, or of its first unfit line.
};

// Each line of --token-file is `TOKEN`, `NAME: TOKEN`, a comment or blank. This one does not throw.
TokenFile ReadTokenFile(const std::string& path);
// The secrets alone.
std::vector<std::string> ReadTokens(const std::string& path);

// The PEM text of one or more certificates.
std::string ReadCertificates(std::string_view flag, const std::string& path);

// The PEM texts of --tls-cert and --tls-key, which belong together.
struct Identity {
  std::string certificates;
  std::string key;

  bool operator==(const Identity&) const = default;
};
Identity ReadIdentity(const std::string& certificate_path, const std::string& key_path);

}  // namespace p2o::service
