#include "service/jobs/worker_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <memory>
#include <thread>
#include <vector>

namespace p2o::service {
namespace {

// Keeps one worker busy for as long as it lives.
class Blocker {
 public:
  explicit Blocker(WorkerPool& pool) : place_(pool.TryReserve()) {
    place_->Submit([started = started_, released = released_] {
      started->count_down();
      released->wait();
    });
    started_->wait();
  }
  Blocker(const Blocker&) = delete;
  Blocker& operator=(const Blocker&) = delete;
  ~Blocker() { released_->count_down(); }

 private:
  std::shared_ptr<std::latch> started_ = std::make_shared<std::latch>(1);
  std::shared_ptr<std::latch> released_ = std::make_shared<std::latch>(1);
  std::unique_ptr<WorkerPool::Place> place_;
};

TEST(WorkerPool, RefusesOnlyWhileTheQueueIsFull) {
  WorkerPool pool(1, 2);
  const auto first = pool.TryReserve();
  auto second = pool.TryReserve();
  ASSERT_TRUE(first && second);
  EXPECT_EQ(pool.TryReserve(), nullptr);
  second.reset();
  EXPECT_NE(pool.TryReserve(), nullptr);
}

TEST(WorkerPool, RunsTasksAtOnceAndTheyLeaveTheQueue) {
  WorkerPool pool(2, 1);
  const Blocker first(pool);
  const Blocker second(pool);
  EXPECT_EQ(pool.load().workers, 2);
  EXPECT_EQ(pool.load().busy_workers, 2);
  EXPECT_EQ(pool.load().queue_length, 0);
}

TEST(WorkerPool, RunsTasksInOrderOfSubmissionNotOfReservation) {
  std::vector<int> order;
  std::latch done(2);
  WorkerPool pool(1, 3);
  const auto never_submitted = pool.TryReserve();
  const auto early = pool.TryReserve();
  auto blocker = std::make_unique<Blocker>(pool);
  const auto late = pool.TryReserve();
  const auto task = [&](int id) {
    return [&, id] {
      order.push_back(id);
      done.count_down();
    };
  };
  late->Submit(task(1));
  early->Submit(task(2));
  blocker.reset();
  done.wait();
  EXPECT_EQ(order, (std::vector{1, 2}));
}

TEST(WorkerPool, GivingUpAPlaceDropsItsTaskAtOnce) {
  const auto runs = std::make_shared<int>(0);
  {
    WorkerPool pool(1, 1);
    const Blocker blocker(pool);
    auto place = pool.TryReserve();
    place->Submit([runs] { ++*runs; });
    place.reset();
    EXPECT_EQ(runs.use_count(), 1);
    EXPECT_EQ(pool.load().queue_length, 0);
  }
  EXPECT_EQ(*runs, 0);
}

TEST(WorkerPool, ATaskMayOwnItsPlaceAndThePoolWaitsForIt) {
  std::latch started(1);
  bool finished = false;
  {
    WorkerPool pool(1, 1);
    auto place = pool.TryReserve();
    WorkerPool::Place& same = *place;
    same.Submit([&, place = std::move(place)] {
      started.count_down();
      std::this_thread::yield();
      finished = true;
    });
    started.wait();
  }
  EXPECT_TRUE(finished);
}

TEST(WorkerPool, LosesNoTaskAndNoPlaceUnderContention) {
  constexpr int kCallers = 8;
  constexpr int kRounds = 200;
  std::atomic<int> completed = 0;
  WorkerPool pool(3, 4);
  const auto call = [&] {
    for (int round = 0; round < kRounds; ++round) {
      std::unique_ptr<WorkerPool::Place> place;
      while (!(place = pool.TryReserve())) std::this_thread::yield();
      if (round % 2 == 0) {
        place->Submit([] {});  // Given up in a race with the workers.
        continue;
      }
      const auto done = std::make_shared<std::latch>(1);
      place->Submit([&completed, done] {
        ++completed;
        done->count_down();
      });
      done->wait();
    }
  };
  std::vector<std::jthread> callers(kCallers);
  for (std::jthread& caller : callers) caller = std::jthread(call);
  callers.clear();
  EXPECT_EQ(completed, kCallers * kRounds / 2);
  EXPECT_EQ(pool.load().queue_length, 0);
}

}  // namespace
}  // namespace p2o::service
