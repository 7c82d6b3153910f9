// Where p2o-client would send a token. The token's file is missing, so no case gets as far as a socket.

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/client/cli/client.h"
#include "tests/server/service/harness/models.h"

namespace p2o::test {
namespace {

using testing::HasSubstr;

class ClearToken : public testing::Test {
 public:
  ClearToken() { WriteFolder(folder_ / "model", TinyCnn()); }

  Result Call(const std::string& address, const std::vector<std::string>& flags = {}) const {
    std::vector<std::string> words = {"inspect", "model", "--json", "--token-file=none", "--server", address};
    words.append_range(flags);
    return RunToEnd(ClientLaunch(folder_, words));
  }

 private:
  TempFolder folder_;
};

TEST_F(ClearToken, MayGoToThisMachine) {
  for (const char* address :
       {"localhost:1", "LocalHost:1", "127.0.0.1:1", "127.255.3.4:1", "[::1]:1", "[0:0:0:0:0:0:0:1]:1",
        "[::ffff:127.0.0.1]:1", "dns:///localhost:1", "dns:localhost:1", "http://127.0.0.1:1/",
        "ipv4:127.0.0.1:1,127.0.0.2:1", "ipv6:[::1]:1,[::1]:2", "unix:socket:1", "unix-abstract:socket:1"}) {
    EXPECT_THAT(Call(address).out, HasSubstr("BAD_CREDENTIALS")) << address;
  }
}

TEST_F(ClearToken, GoesNowhereElse) {
  for (const char* address : {"p2o.invalid:1",
                              "192.0.2.1:1",
                              "0.0.0.0:1",
                              "[::]:1",
                              "[2001:db8::1]:1",
                              "[::ffff:192.0.2.1]:1",
                              "localhost.invalid:1",
                              "p2o.localhost:1",
                              "127.0.0.1.invalid:1",
                              "127.invalid:1",
                              "0127.0.0.1:1",
                              "localhost:1@p2o.invalid:1",
                              "p2o.invalid:1#localhost:1",
                              "dns:///p2o.invalid:1",
                              "dns:p2o.invalid:1",
                              "ipv4:127.0.0.1:1,192.0.2.1:1",
                              "ipv4:192.0.2.1:1,127.0.0.1:1",
                              "ipv6:[::1]:1,[2001:db8::1]:1",
                              "unix.invalid:1",
                              "xds:localhost:1"}) {
    const Result result = Call(address);
    EXPECT_EQ(result.code, 2) << address;
    EXPECT_THAT(result.out, HasSubstr("give --insecure")) << address;
  }
}

TEST_F(ClearToken, TlsOrInsecureLetsItGoAnywhere) {
  EXPECT_THAT(Call("p2o.invalid:1", {"--insecure"}).out, HasSubstr("BAD_CREDENTIALS"));
  EXPECT_THAT(Call("p2o.invalid:1", {"--tls"}).out, HasSubstr("BAD_CREDENTIALS"));
  EXPECT_THAT(Call("https://p2o.invalid:1").out, HasSubstr("BAD_CREDENTIALS"));
}

}  // namespace
}  // namespace p2o::test
