// What a kill or a failure at each step of saving leaves behind. The rules for what may be replaced are
// tested for both clients at once, in test_replacing.py.

#include <gmock/gmock.h>

#include <csignal>

#include "engine/base/error.h"
#include "tests/client/cli/client.h"
#include "tests/server/service/harness/models.h"

namespace p2o::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using Words = std::vector<std::string>;

constexpr int kKilled = 128 + SIGKILL;

// Every case runs twice: on this disk, and on one without nameless files and extended attributes.
class Saving : public testing::TestWithParam<bool> {
 public:
  Saving() {
    WriteFolder(folder / "old", AddModel(1000, 2));
    WriteFolder(folder / "new", AddModel(1000, 3));
  }

  Launch Prepare(const Words& words, const std::string& fault = "") const {
    Words environment = {"LD_PRELOAD=" P2O_FILE_FAULTS_PATH};
    if (GetParam()) environment.emplace_back("PLAIN_DISK=1");
    if (!fault.empty()) environment.push_back(fault);
    return ClientLaunch(folder, words, environment);
  }
  static Words Convert(const char* model) {
    return {"convert", model, "-o", "out/m.onnx", "--external-data"};
  }

  Files Saved(const Words& words) const {
    const Result result = RunToEnd(Prepare(words));
    EXPECT_EQ(result.code, 0) << result.err;
    return ReadFolder(folder / "out");
  }

  Files Visible() const {
    Files files = ReadFolder(folder / "out");
    std::erase_if(files, [](const auto& file) { return file.first.starts_with('.'); });
    return files;
  }

  TempFolder folder;
};

INSTANTIATE_TEST_SUITE_P(, Saving, testing::Bool(),
                         [](const auto& run) { return run.param ? "PlainDisk" : "ThisDisk"; });

TEST_P(Saving, AfterAKillAModelIsWholeAndTheNextRunTidiesUp) {
  const Files fresh = Saved(Convert("new"));
  const Files old = Saved(Convert("old"));
  int step = 0;
  for (; RunToEnd(Prepare(Convert("new"), Format("KILL_AT={}", step))).code == kKilled; ++step) {
    SCOPED_TRACE(step);
    if (fs::exists(folder / "out/m.onnx")) {
      EXPECT_TRUE(Visible() == old || Visible() == fresh);
    }
    EXPECT_TRUE(Saved(Convert("old")) == old);
  }
  EXPECT_GE(step, 8);
  EXPECT_TRUE(ReadFolder(folder / "out") == fresh);
}

TEST_P(Saving, AKilledFirstRunDoesNotStandInTheWay) {
  const Files old = Saved(Convert("old"));
  int step = 0;
  for (;; ++step) {
    fs::remove_all(folder / "out");
    fs::create_directory(folder / "out");
    if (RunToEnd(Prepare(Convert("new"), Format("KILL_AT={}", step))).code != kKilled) break;
    EXPECT_TRUE(Saved(Convert("old")) == old) << step;
  }
  EXPECT_GE(step, 4);
}

TEST_P(Saving, AFailedStepLeavesTheOldResult) {
  const Files fresh = Saved(Convert("new"));
  const Files old = Saved(Convert("old"));
  int step = 0;
  for (; RunToEnd(Prepare(Convert("new"), Format("FAIL_AT={}", step))).code != 0; ++step) {
    ASSERT_TRUE(ReadFolder(folder / "out") == old) << step;
  }
  EXPECT_EQ(step, 8);  // For each file a sync, a name, and two renames.
  EXPECT_TRUE(ReadFolder(folder / "out") == fresh);
}

TEST_P(Saving, OnlyAReplacementIsSyncedAndThatComesFirst) {
  for (const Words& words : {Words{"convert", "old", "-o", "alone.onnx"}, Convert("old")}) {
    EXPECT_THAT(RunToEnd(Prepare(words)).err, Not(HasSubstr("sync")));
    EXPECT_THAT(RunToEnd(Prepare(words)).err,
                testing::StartsWith(words == Convert("old") ? "sync\nsync\n" : "sync\n"));
  }
}

TEST_P(Saving, AKillWhileWritingLeavesAPartOnlyOnAPlainDisk) {
  Saved(Convert("old"));
  ASSERT_EQ(RunToEnd(Prepare(Convert("new"), "KILL_AT=0")).code, kKilled);
  EXPECT_EQ(ReadFolder(folder / "out").size(), GetParam() ? 4U : 2U);
  EXPECT_THAT(Saved({"convert", "old", "-o", "out/other.onnx"}),
              ElementsAre(Key("m.onnx"), Key("m.onnx.data"), Key("other.onnx")));
}

TEST_P(Saving, ALiveRunKeepsItsFiles) {
  const std::string source = P2O_SOURCE_DIR "/tests/data/tiny-cnn.pdparams";
  for (const Words& words :
       {Words{"checkpoint", source, "-o", "out/variables/"}, Words{"convert", "new", "-o", "out/m.onnx"}}) {
    fs::create_directory(folder / "out");
    // A file has a name from its second step on.
    Process slow(Prepare(words, words.front() == "convert" ? "STOP_AT=1" : "STOP_AT=0"));
    ASSERT_TRUE(Eventually([&] { return ReadFile(Format("/proc/{}/stat", slow.pid())).contains(") T "); }));
    EXPECT_THAT(Saved({"convert", "old", "-o", "out/other.onnx"}),
                testing::Contains(Key(testing::StartsWith(".p2o-"))));
    slow.Signal(SIGCONT);
    EXPECT_EQ(slow.Wait(), 0) << slow.err();
  }
  EXPECT_TRUE(Visible() == ReadFolder(folder / "out"));
}

TEST_P(Saving, AKilledFolderIsRemovedByTheNextRun) {
  const Words words = {"checkpoint", P2O_SOURCE_DIR "/tests/data/tiny-cnn.pdparams", "-o", "out/variables/"};
  const Files whole = Saved(words);
  fs::remove_all(folder / "out/variables");
  ASSERT_EQ(RunToEnd(Prepare(words, "KILL_AT=0")).code, kKilled);
  EXPECT_THAT(Visible(), IsEmpty());
  EXPECT_THAT(ReadFolder(folder / "out"), Not(IsEmpty()));
  EXPECT_TRUE(Saved(words) == whole);
}

TEST_P(Saving, TwoRunsAtOnceDoNotMixTheirFiles) {
  const Files old = Saved(Convert("old"));
  Process slow(Prepare(Convert("new"), "STOP_AT=7"));  // Between the data and the model.
  ASSERT_TRUE(Eventually([&] { return ReadFile(Format("/proc/{}/stat", slow.pid())).contains(") T "); }));
  Words forced = Convert("old");
  forced.emplace_back("--force");
  Process second(Prepare(forced));
  ASSERT_TRUE(Eventually([&] { return second.err().contains("sync\nsync\n"); }));
  slow.Signal(SIGCONT);
  EXPECT_EQ(slow.Wait(), 0);
  EXPECT_EQ(second.Wait(), 0);
  EXPECT_TRUE(ReadFolder(folder / "out") == old);
}

}  // namespace
}  // namespace p2o::test
