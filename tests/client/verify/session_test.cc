#include "verify/session.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <string_view>

namespace p2o::verify {
namespace {

// In a new process, as only the first use loads the library.
TEST(VerifySessionDeathTest, TurnsTelemetryOffBeforeLoadingOnnxRuntime) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto load = [] {
    setenv("ORT_DISABLE_TELEMETRY", "0", 1);
    setenv("P2O_ONNXRUNTIME", "./absent.so", 1);
    EXPECT_ANY_THROW(RuntimeVersion());
    std::_Exit(std::getenv("ORT_DISABLE_TELEMETRY") == std::string_view("1") ? 0 : 1);
  };
  EXPECT_EXIT(load(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace p2o::verify
