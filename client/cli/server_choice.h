#pragma once

#include <string>

namespace p2o::cli {

// Which server to use, and how to reach it. Each path may be empty.
struct ServerChoice {
  std::string address;  // Empty to work in this process.
  bool tls = false;     // Each of the three files for TLS implies it.
  std::string tls_ca;
  std::string tls_cert;
  std::string tls_key;
  std::string token_file;
  bool insecure = false;  // The token may go without TLS beyond loopback.

  bool uses_tls() const { return tls || !tls_ca.empty() || !tls_cert.empty(); }
};

}  // namespace p2o::cli
