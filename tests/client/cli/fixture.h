#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/json/json.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tests/client/cli/client.h"
#include "tests/server/service/harness/models.h"
#include "tests/server/service/harness/server_process.h"

namespace p2o::test {

using Words = std::vector<std::string>;

template <typename Message>
Message FromJson(const std::string& json) {
  Message message;
  EXPECT_TRUE(google::protobuf::json::JsonStringToMessage(json, &message).ok()) << json;
  return message;
}

inline Files With(Files files, const Files& changes) {
  for (const auto& [name, bytes] : changes) files[name] = bytes;
  return files;
}

// Every case runs twice: alone, and through a real server.
class Client : public testing::TestWithParam<bool> {
 public:
  static void SetUpTestSuite() { server = std::make_unique<ServerProcess>(); }
  static void TearDownTestSuite() { server.reset(); }

  Client() { WriteFolder(folder / "model", TinyCnn()); }

  Launch Prepare(const Words& words) const {
    return ClientLaunch(folder, words, GetParam() ? Words{"P2O_SERVER=" + server->address()} : Words{});
  }
  Result Call(const Words& words) const { return RunToEnd(Prepare(words)); }

  void ExpectModel(const Words& words, const std::filesystem::path& output,
                   const std::string& expected = EngineBytes(TinyCnn())) const {
    const Result result = Call(words);
    ASSERT_EQ(result.code, 0) << testing::PrintToString(words) << result.err;
    EXPECT_TRUE(ReadFile(folder / output) == expected) << testing::PrintToString(words);
    std::filesystem::remove(folder / output);
  }

  // Gives the message.
  std::string ExpectRefusal(const Words& words) const {
    const Files before = ReadFolder(folder.path());
    const Result result = Call(words);
    EXPECT_EQ(result.code, 1) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err,
                testing::ContainsRegex("^error: cannot [^\n]+ problems?\n\n  [^ ][^\n]+\n    [A-Z]"));
    EXPECT_TRUE(ReadFolder(folder.path()) == before);
    return result.err;
  }

  static inline std::unique_ptr<ServerProcess> server;
  TempFolder folder;
};

}  // namespace p2o::test
