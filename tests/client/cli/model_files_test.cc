#include "cli/model_files.h"

#include <gtest/gtest.h>

#include <iterator>

#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {
namespace {

auto OpenDescriptors() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

TEST(ModelFiles, ListsTheTopLevelAndFindsWeightsBelowIt) {
  const TempFolder folder;
  WriteFolder(folder.path(), {{"b", ""}, {"a", ""}, {"scope/w", "weight"}});
  const cli::ModelFiles files(folder.path(), "");
  EXPECT_EQ(files.Names(), (std::vector<std::string>{"a", "b"}));
  EXPECT_EQ(files.Find("scope/w")->ReadString(0, 100), "weight");
  EXPECT_EQ(files.Find("scope"), nullptr);
  EXPECT_EQ(files.Find("a/w"), nullptr);
}

TEST(ModelFiles, FollowsNoNameOutOfTheFolder) {
  const TempFolder folder;
  WriteFolder(folder.path(), {{"outside", "x"}, {"model/w", "x"}, {"model/scope/w", "x"}});
  const cli::ModelFiles files(folder / "model", "");
  for (const std::string& name :
       std::vector<std::string>{"../outside", "scope/../../outside", folder / "outside", "",
                                std::string("w\0x", 3), std::string(5000, 'w')}) {
    EXPECT_EQ(files.Find(name), nullptr) << name;
  }
}

TEST(ModelFiles, ThousandsOfFilesShareOneDescriptor) {
  const TempFolder folder;
  for (int i = 0; i < 3000; ++i) WriteFile(folder / std::to_string(i), std::to_string(i));
  const auto before = OpenDescriptors();
  const cli::ModelFiles files(folder.path(), "");
  std::vector<SharedBytes> sources;
  for (const std::string& name : files.Names()) {
    EXPECT_EQ(sources.emplace_back(files.Find(name))->ReadString(0, 100), name);
  }
  EXPECT_EQ(sources.size(), 3000U);
  EXPECT_EQ(sources.front()->ReadString(0, 100), "0");
  EXPECT_EQ(OpenDescriptors(), before + 1);
}

TEST(ModelFiles, NoticesAFileThatIsReplaced) {
  const TempFolder folder;
  WriteFolder(folder.path(), {{"w", "old"}, {"next", "new"}});
  const cli::ModelFiles files(folder.path(), "");
  const SharedBytes bytes = files.Find("w");
  std::filesystem::rename(folder / "next", folder / "w");
  EXPECT_THROW(bytes->ReadString(0, 3), Error);
}

}  // namespace
}  // namespace p2o::test
