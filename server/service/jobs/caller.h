#pragma once

#include <string>

namespace p2o::service {

// Whom a call belongs to. The server is shared among names, and a name's share among its connections, since
// many users may have one token.
struct Caller {
  std::string name;
  std::string connection;
};

}  // namespace p2o::service
