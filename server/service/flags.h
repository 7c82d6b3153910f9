#pragma once

#include <expected>
#include <span>
#include <string>

#include "service/rpc/server.h"

namespace p2o::service {

struct Flags {
  ServerOptions server;
  std::string log_level = "info";
  bool overcommitted = false;  // They ask for more memory than the machine has.
};

// Reads the command line and the environment. If there is nothing to run, it has printed the help, the
// version or the mistake, and gives the exit code.
std::expected<Flags, int> ParseFlags(std::span<char*> arguments);

}  // namespace p2o::service
