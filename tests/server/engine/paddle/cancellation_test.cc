#include <gtest/gtest.h>

#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

TEST(ReadProgram, StopsWhenCancelled) {
  const std::stop_source source;
  source.request_stop();
  for (const Files& sample : {PirSample(), PdmodelSample()}) {
    FileMap files;
    for (const auto& [name, bytes] : sample) files.Add(name, MemoryBytes(bytes));
    try {
      paddle::ReadProgram(files, paddle::FindGraphFile(files, ""), {}, {}, source.get_token());
      ADD_FAILURE() << "the graph was read";
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::kCancelled);
    }
  }
}

}  // namespace
}  // namespace p2o::testing
