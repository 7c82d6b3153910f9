// How a problem's mentions of options reach a caller.

#include <gmock/gmock.h>

#include "engine/base/mention.h"
#include "engine/report/job.h"
#include "engine/report/respelling.h"

namespace p2o {
namespace {

std::string Bracketed(const TextPiece& mention) { return Format("<{}>", mention.option); }

TEST(Mentions, ReadAsTheApisFields) {
  const auto read = [](const std::string& remedy) { return ToMessage({.remedy = remedy}).remedy(); };
  EXPECT_EQ(read(Format("Pass {}, not {}.", Mention(Option::kOpset, "17"), Mention(Option::kExactOpset))),
            "Pass `opset = 17`, not `exact_opset`.");
  EXPECT_EQ(read(Mention(Option::kNms, "none")), "`nms = NMS_MODE_NONE`");
  EXPECT_EQ(read(Mention(Option::kRenames, "a\n", "b")), R"(`renames = {"a\n": "b"}`)");
  EXPECT_EQ(read(MentionName("x")), R"("x")");
}

TEST(Mentions, KeepAnyNameOnTheWayThroughAServer) {
  const std::string name = "模,\x01" + Mention(Option::kNoCheck);
  const Problem problem{.reason = Reason::kUnknownName,
                        .message = "型 " + MentionName(name),
                        .remedy = Mention(Option::kRenames, name, "") + Mention(Option::kFp16)};
  const v1::Problem sent = ToMessage(problem);
  ASSERT_EQ(sent.remedy_mentions_size(), 2);
  EXPECT_THAT(sent.remedy_mentions(0).values(), ::testing::ElementsAre(name, ""));
  const Problem received = FromMessage(sent);
  EXPECT_EQ(received.reason, problem.reason);
  EXPECT_EQ(received.message, problem.message);
  EXPECT_EQ(received.remedy, problem.remedy);
}

TEST(Mentions, CannotBeForgedByAName) {
  const std::string name = Mention(Option::kNoCheck) + " `no_check`";
  v1::Problem problem =
      ToMessage({.message = Quoted(name), .remedy = Printable(name) + Mention(Option::kFp16)});
  Respell(problem, Bracketed);
  EXPECT_EQ(problem.message(), Quoted(name));
  EXPECT_EQ(problem.remedy(), Printable(name) + "<fp16>");
}

TEST(Mentions, AtFaultyPlacesLeaveTheTextAlone) {
  // Reversed, past the end, inside a character, and overlapping the first.
  for (const auto& [start, end] : {std::pair(5U, 2U), {2U, 99U}, {3U, 5U}, {2U, 4U}, {0U, 2U}}) {
    v1::Problem problem;
    problem.set_remedy("a 模 b");
    problem.add_remedy_mentions()->set_end(1);
    v1::OptionMention& faulty = *problem.add_remedy_mentions();
    faulty.set_start(start);
    faulty.set_end(end);
    Respell(problem, Bracketed);
    EXPECT_EQ(problem.remedy(), "<> 模 b") << start << " " << end;
    EXPECT_EQ(problem.remedy_mentions_size(), 1);
  }
}

}  // namespace
}  // namespace p2o
