// Only a file that is cut short or corrupt is called damaged, or is to be downloaded again.

#include <gmock/gmock.h>

#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Refusal(const Files& files) {
  const Problem problem = ConvertFiles(files).error.value().problems().front();
  return Format("{}: {}. {}", CodeOf(problem.reason), problem.message, problem.remedy);
}

auto SaysOnly(const char* text) {
  return AllOf(HasSubstr(text), Not(ContainsRegex("damaged|corrupt|truncated|ownload|HTML")));
}

Files Edited(Files files, const char* name, std::string_view from, std::string_view to) {
  Replace(files.at(name), from, to);
  return files;
}

TEST(Blame, SparesFilesOfOtherKinds) {
  const std::string pieces =
      "\x0a\x0e\x0a\x05<unk>\x15\0\0\0\0\x18\x02\x0a\x0f\x0a\x06<html>\x15\0\0\0\0\x18\x03"s;
  EXPECT_THAT(Refusal({{"model", pieces}}), SaysOnly("SentencePiece"));
  for (const char* text :
       {"<unk>\n<s>\n</s>\nthe\n", R"(<?xml version="1.0"?><net name="cnn"><layers/></net>)"})
    EXPECT_THAT(Refusal({{"model", text}}), SaysOnly("UNRECOGNIZED_FILE"));
}

TEST(Blame, FallsOnFailedDownloads) {
  for (const std::string& start : {R"({"base_code":{"ma)"s, "\x0a\x81"s, std::string(5000, '\0')})
    EXPECT_THAT(Refusal({{"inference.json", start}}), HasSubstr("Download"));
  EXPECT_THAT(Refusal({{"model", R"(<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>)"}}),
              HasSubstr("WEB_PAGE"));
}

TEST(Blame, SparesWeightsOfAnUnknownType) {
  EXPECT_THAT(Refusal(Edited(PirSample(), "inference.json", "0.t_f32", "0.t_f8e4m3fn")),
              SaysOnly("UNSUPPORTED_TYPE"));
}

TEST(Blame, SparesATokenizersVocabulary) {
  Files files = PdmodelSample();
  // One more block, which declares the persistable variable "a" of the kind VOCAB. Its record comes first.
  files.at("inference.pdmodel") += "\x0a\x0f\x08\x01\x10\0\x1a\x09\x0a\x01\x61\x12\x02\x08\x1b\x18\x01"s;
  files.at("inference.pdiparams").insert(0, "\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0the\0\0\0\0"s);
  EXPECT_THAT(Refusal(files), SaysOnly("vocabulary"));
}

TEST(Blame, SparesWholeFilesThatDoNotAddUp) {
  Files other_weights = PirSample();
  other_weights.at("inference.pdiparams") = FluidSample().at("fc_0.w_0");
  EXPECT_THAT(Refusal(other_weights), SaysOnly("WEIGHTS_MISMATCH"));
  EXPECT_THAT(Refusal(Edited(PirSample(), "inference.json", "[-1,3,8,8]", "[-1,5,8,8]")),
              SaysOnly("MALFORMED_GRAPH"));
  EXPECT_THAT(Refusal(Edited(PirSample(), "inference.json", "EXPLICIT", std::string(2 << 20, 'x'))),
              SaysOnly("LIMIT_EXCEEDED"));
}

}  // namespace
}  // namespace p2o::testing
