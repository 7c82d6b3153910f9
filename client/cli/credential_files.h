#pragma once

#include <filesystem>
#include <string>

#include "cli/disk_files.h"
#include "cli/server_choice.h"

namespace p2o::cli {

// Which credential the file is, by any name, for a message. Empty if it is none.
inline std::string CredentialAt(const std::filesystem::path& path, const ServerChoice& server) {
  if (IsSameFile(path, server.token_file)) return "the file of --token-file";
  if (IsSameFile(path, server.tls_ca)) return "the file of --tls-ca";
  if (IsSameFile(path, server.tls_cert)) return "the file of --tls-cert";
  return IsSameFile(path, server.tls_key) ? "the file of --tls-key" : "";
}

}  // namespace p2o::cli
