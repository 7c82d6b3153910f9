#include "engine/base/abridged_yaml.h"

#include <gmock/gmock.h>

#include <random>

#include "engine/base/error.h"
#include "engine/metadata/ocr_dictionary.h"

namespace p2o {
namespace {

TEST(Abridge, KeepsTheEndsOfEachRun) {
  const AbridgedYaml yaml = Abridge("a:\n- 一\n- 二\n- 三\n- 四\n- x\n - 五\n- 六\n- 七\n");
  EXPECT_EQ(yaml.text, "a:\n- 一\n- 四\n- x\n - 五\n- 六\n- 七\n");
  ASSERT_EQ(yaml.runs.size(), 1);
  EXPECT_EQ(yaml.runs[0].line, 1);
  EXPECT_EQ(yaml.runs[0].first, "一");
  EXPECT_THAT(yaml.runs[0].omitted, testing::ElementsAre("二", "三"));
}

std::string Reading(const std::string& text) {
  try {
    const std::optional<OcrDictionary> found = ReadOcrDictionary(*MemoryBytes(text));
    return found ? Format("{} {} {}", found->decoder, found->entries, found->lines) : "none";
  } catch (const Error& error) {
    return error.what();
  }
}

// A space at a line's end means nothing after a plain item, and keeps the line out of any run.
TEST(Abridge, ChangesNoDictionaryAndNoError) {
  const std::vector<std::string> others = {
      "  - a",  "  - >",   "    - 深", "  - '",    "  - [", "    续",
      "Other:", "  list:", "",         "  - \xE4", "---",   "  - \u2028"};
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same draws every time.
  int dictionaries = 0;
  for (int draw = 0; draw < 2000; ++draw) {
    std::string text = "PostProcess:\n  name: CTC\n  character_dict:\n";
    std::string spaced = text;
    for (int line = 0; line < 12; ++line) {
      const bool is_item = random() % 8 != 0;
      const std::string next = is_item ? std::string("  - \xE4\xB8") + static_cast<char>(0x80 + line)
                                       : others[random() % others.size()];
      text += next + "\n";
      spaced += next + (is_item ? " \n" : "\n");
    }
    ASSERT_EQ(Reading(text), Reading(spaced)) << text;
    dictionaries += Reading(text).starts_with("CTC");
  }
  EXPECT_GT(dictionaries, 500);
}

}  // namespace
}  // namespace p2o
