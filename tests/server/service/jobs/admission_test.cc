#include "service/jobs/admission.h"

#include <gmock/gmock.h>

#include <list>
#include <thread>

#include "tests/server/service/jobs/reason.h"

namespace p2o::service {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum Resource;

class Shares : public testing::Test {
 protected:
  // Calls are numbered from 1.
  Admission::Ticket& Open(const std::string& name, const std::string& connection = "") {
    const auto on_displaced = [this, number = tickets.size() + 1](const Error&) {
      displaced.push_back(number);
    };
    return tickets.emplace_back(admission, Caller{name, connection}, on_displaced);
  }

  std::string Claim(Resource resource, int64_t amount, const std::string& name,
                    const std::string& connection = "") {
    return ReasonOf([&] { Open(name, connection).Hold(resource, amount); });
  }

  Admission::Ticket& Call(int number) { return *std::next(tickets.begin(), number - 1); }

  Admission admission{{4, 4, 100, 100}};
  std::list<Admission::Ticket> tickets;
  std::vector<size_t> displaced;
};

TEST_F(Shares, ALoneCallerMayHaveAllAndGivesWayUntilTheSharesAreEqual) {
  for (int i = 0; i < 4; ++i) ASSERT_EQ(Claim(kQueue, 1, "greedy"), "accepted");
  EXPECT_EQ(Claim(kQueue, 1, "greedy"), "SERVER_BUSY");
  EXPECT_EQ(Claim(kQueue, 1, "polite"), "accepted");
  EXPECT_EQ(Claim(kQueue, 1, "greedy"), "SERVER_BUSY");
  EXPECT_EQ(Claim(kQueue, 1, "polite"), "accepted");
  EXPECT_EQ(Claim(kQueue, 1, "polite"), "SERVER_BUSY");
  EXPECT_THAT(displaced, ElementsAre(4, 3));
  EXPECT_EQ(admission.load().used[kQueue], 4);
  EXPECT_EQ(admission.load().displaced, 2);
  EXPECT_EQ(ReasonOf([&] { Call(4).Hold(kSpoolBytes, 1); }), "SERVER_BUSY");
}

TEST_F(Shares, MoreConnectionsGainACallerNothingButShareItsPart) {
  for (const char* connection : {"a", "b", "b", "b"})
    ASSERT_EQ(Claim(kCalls, 1, "team", connection), "accepted");
  EXPECT_EQ(Claim(kCalls, 1, "team", "c"), "accepted");
  EXPECT_EQ(Claim(kCalls, 1, "other"), "accepted");
  EXPECT_EQ(Claim(kCalls, 1, "team", "d"), "SERVER_BUSY");
  EXPECT_THAT(displaced, ElementsAre(4, 3));
  EXPECT_EQ(admission.load().callers, 2);
}

TEST_F(Shares, ACallThatSendsNothingGivesWayFirstAndARunningOneLast) {
  for (const char* name : {"mute", "greedy", "greedy", "greedy"})
    ASSERT_EQ(Claim(kCalls, 1, name), "accepted");
  Call(1).set_activity(Activity::kSilent);
  Call(2).set_activity(Activity::kPaused);
  Call(3).set_activity(Activity::kActive);
  Call(4).set_activity(Activity::kRunning);
  for (const char* name : {"a", "b", "c"}) EXPECT_EQ(Claim(kCalls, 1, name), "accepted");
  EXPECT_EQ(Claim(kCalls, 1, "d"), "SERVER_BUSY");
  EXPECT_THAT(displaced, ElementsAre(1, 2, 3));
}

TEST_F(Shares, APausedCallDoesNotGiveWayToACallerWithMore) {
  for (const char* name : {"slow", "greedy", "greedy", "greedy"})
    ASSERT_EQ(Claim(kQueue, 1, name), "accepted");
  Call(1).set_activity(Activity::kSilent);
  EXPECT_EQ(Claim(kQueue, 1, "greedy"), "SERVER_BUSY");
  EXPECT_THAT(displaced, IsEmpty());
}

TEST_F(Shares, APromiseHoldsNothing) {
  for (int i = 0; i < 3; ++i) Open("boaster").Expect(kSpoolBytes, 100);
  EXPECT_EQ(admission.load().used[kSpoolBytes], 0);
  EXPECT_EQ(Claim(kSpoolBytes, 100, "other"), "accepted");
  EXPECT_EQ(ReasonOf([&] { Open("boaster").Expect(kSpoolBytes, 1); }), "SPOOL_FULL");
  EXPECT_EQ(ReasonOf([&] { Open("small").Expect(kSpoolBytes, 1); }), "accepted");
  EXPECT_EQ(ReasonOf([&] { Open("huge").Expect(kSpoolBytes, 101); }), "JOB_TOO_LARGE");
  EXPECT_THAT(displaced, IsEmpty());
}

TEST_F(Shares, OfTwoEqualUploadsThatDoNotBothFitTheEarlierEnds) {
  for (const char* name : {"a", "b"}) Open(name).Expect(kSpoolBytes, 90);
  Call(1).Hold(kSpoolBytes, 70);
  Call(2).Hold(kSpoolBytes, 30);
  EXPECT_EQ(ReasonOf([&] { Call(2).Hold(kSpoolBytes, 31); }), "SPOOL_FULL");
  EXPECT_EQ(ReasonOf([&] { Call(1).Hold(kSpoolBytes, 71); }), "accepted");
  EXPECT_THAT(displaced, ElementsAre(2));
}

TEST_F(Shares, NoCallGivesWayInVain) {
  ASSERT_EQ(Claim(kMessageBytes, 30, "a"), "accepted");
  ASSERT_EQ(Claim(kMessageBytes, 35, "b"), "accepted");
  ASSERT_EQ(Claim(kMessageBytes, 35, "b"), "accepted");
  EXPECT_EQ(Claim(kMessageBytes, 60, "c"), "SERVER_BUSY");
  EXPECT_FALSE(Open("d").TryHold(kMessageBytes, 1));
  EXPECT_THAT(displaced, IsEmpty());
}

TEST(Admission, IsNeverOverdrawn) {
  Admission admission({0, 0, 10, 0});
  const auto contend = [&](int size) {
    for (int i = 0; i < 500; ++i) {
      Admission::Ticket ticket(admission, {std::to_string(size), ""}, [](const Error&) {});
      ReasonOf([&] { ticket.Hold(kSpoolBytes, size); });
      EXPECT_LE(admission.load().used[kSpoolBytes], 10);
      std::this_thread::yield();
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (const int size : {3, 4, 5, 6}) threads.emplace_back(contend, size);
  threads.clear();
  EXPECT_EQ(admission.load().used[kSpoolBytes], 0);
}

}  // namespace
}  // namespace p2o::service
