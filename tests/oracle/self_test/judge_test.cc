#include "tests/oracle/judge.h"

#include <gmock/gmock.h>
#include <unistd.h>

namespace p2o::oracle {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Stands in for runtimes/serve.py. The model is a shell command, after which it answers with one byte, a 7.
constexpr const char* kRuntime = R"sh(
send() { printf "\\x$(printf %02x ${#1})\\0\\0\\0\\0\\0\\0\\0%s" "$1" >&0; }
receive() { head -c "$(head -c 8 | od -An -tu8 | tr -d ' ')" 2> /dev/null; }
send ready
while receive > /dev/null; do
  model=$(receive); receive > /dev/null; receive > /dev/null
  failure=
  eval "$model"
  send "$failure"; send '[[{"name":"y","dtype":"int8","shape":[],"offset":0,"size":1}]]'; send $'\7'
done)sh";

class Judging : public testing::Test {
 protected:
  Judging() { std::filesystem::create_directories(job.failures); }
  ~Judging() override { std::filesystem::remove_all(job.failures); }

  static void Check(Judge& judge, const std::string& model, char paddles = 7) {
    const Tensor output{.name = "y", .type = &TypeNamed("int8"), .bytes = {paddles}};
    judge.Check(model, {"y"}, true, {.folder = "recording", .runs = {{.outputs = {output}}}}, {});
  }

  const std::filesystem::path folder = testing::TempDir() + "judging-" + std::to_string(getpid());
  Job job{.runtime = {"/bin/bash", "-c", kRuntime}, .passed = folder / "passed", .failures = folder};
};

TEST_F(Judging, AFailureCrashOrHangIsThatModelsAlone) {
  Judge judge(job);
  EXPECT_THAT([&] { Check(judge, "failure='no kernel'"); }, ThrowsMessage<Mismatch>(HasSubstr("no kernel")));
  EXPECT_THAT([&] { Check(judge, "kill -KILL $$"); }, ThrowsMessage<Mismatch>(HasSubstr("crashes")));
  EXPECT_THAT([&] { Check(judge, "kill -PROF $$"); }, ThrowsMessage<Mismatch>(HasSubstr("hangs")));
  EXPECT_NO_THROW(Check(judge, "harmed=1"));
  EXPECT_NO_THROW(Check(judge, "[[ -z $harmed ]] || kill -KILL $$"));
}

TEST_F(Judging, OnlyWhatHasPassedIsNotRunAgain) {
  {
    Judge judge(job);
    Check(judge, "true");
    EXPECT_THROW(Check(judge, "true", 8), Mismatch);
  }
  job.runtime = {"/bin/false"};
  Judge judge(job);
  EXPECT_NO_THROW(Check(judge, "true"));
  EXPECT_THAT([&] { Check(judge, "true", 8); },
              ThrowsMessage<std::runtime_error>(HasSubstr("does not start")));
}

}  // namespace
}  // namespace p2o::oracle
