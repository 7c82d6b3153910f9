#pragma once

#include <string>
#include <vector>

#include "tests/server/service/harness/process.h"

namespace p2o::test {

struct Result {
  int code = 0;
  std::string out;
  std::string err;
};

// p2o-client, started in `folder`.
inline Launch ClientLaunch(const TempFolder& folder, std::vector<std::string> words,
                           std::vector<std::string> environment = {}) {
  words.insert(words.begin(), P2O_CLIENT_PATH);
  return {.command = std::move(words), .environment = std::move(environment), .folder = folder.path()};
}

inline Result RunToEnd(const Launch& launch) {
  Process client(launch);
  return {.code = client.Wait(), .out = client.out(), .err = client.err()};
}

}  // namespace p2o::test
