#include "service/jobs/worker_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <list>
#include <memory>
#include <thread>
#include <vector>

namespace p2o::service {
namespace {

// Keeps one worker busy for as long as it lives.
class Blocker {
 public:
  explicit Blocker(WorkerPool& pool, const Caller& caller = {}) {
    place_ = pool.Submit(caller, [started = started_, released = released_] {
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

// The order in which one free worker runs a task of each caller, by their indices. The worker becomes free
// when a task of `last` ends, and the others stay busy with tasks of `running`.
std::vector<int> Order(const std::vector<Caller>& callers, const Caller& last,
                       const std::vector<Caller>& running = {}) {
  std::vector<int> order;
  std::latch done(std::ssize(callers));
  WorkerPool pool(1 + static_cast<int>(running.size()));
  std::list<Blocker> blockers;
  for (const Caller& caller : running) blockers.emplace_back(pool, caller);
  blockers.emplace_back(pool, last);
  EXPECT_EQ(pool.busy_workers(), pool.workers());
  std::vector<std::unique_ptr<WorkerPool::Place>> places;
  places.reserve(callers.size());
  for (const Caller& caller : callers) {
    places.push_back(pool.Submit(caller, [&, index = static_cast<int>(places.size())] {
      order.push_back(index);
      done.count_down();
    }));
  }
  blockers.pop_back();
  done.wait();
  return order;
}

TEST(WorkerPool, CallersTakeTurnsAndSoDoTheirConnections) {
  const Caller a{"a", "1"};
  const Caller a2{"a", "2"};
  const Caller b{"b", "3"};
  EXPECT_EQ(Order({a, a, a}, a), (std::vector{0, 1, 2}));
  EXPECT_EQ(Order({a, a, a, b, b}, a), (std::vector{3, 0, 4, 1, 2}));
  EXPECT_EQ(Order({a, a, a2, b, b}, a), (std::vector{3, 2, 4, 0, 1}));
  EXPECT_EQ(Order({a, b, b}, b, {a}), (std::vector{1, 2, 0}));
}

TEST(WorkerPool, GivingUpAPlaceDropsItsTaskAtOnce) {
  const auto runs = std::make_shared<int>(0);
  {
    WorkerPool pool(1);
    const Blocker blocker(pool);
    pool.Submit({}, [runs] { ++*runs; }).reset();
    EXPECT_EQ(runs.use_count(), 1);
  }
  EXPECT_EQ(*runs, 0);
}

TEST(WorkerPool, ATaskMayOwnItsPlaceAndThePoolWaitsForIt) {
  std::latch both(2);
  bool finished = false;
  {
    WorkerPool pool(1);
    auto place = std::make_shared<std::unique_ptr<WorkerPool::Place>>();
    *place = pool.Submit({}, [&, place] {
      both.arrive_and_wait();
      std::this_thread::yield();
      finished = true;
    });
    place = nullptr;
    both.arrive_and_wait();
  }
  EXPECT_TRUE(finished);
}

TEST(WorkerPool, LosesNoTaskUnderContention) {
  constexpr int kCallers = 8;
  constexpr int kRounds = 100;
  std::atomic<int> completed = 0;
  WorkerPool pool(3);
  const auto call = [&] {
    for (int round = 0; round < kRounds; ++round) {
      const Caller caller{std::to_string(round % 3), std::to_string(round % 2)};
      pool.Submit(caller, [] {}).reset();  // Given up in a race with the workers.
      const auto done = std::make_shared<std::latch>(1);
      const auto place = pool.Submit(caller, [&completed, done] {
        ++completed;
        done->count_down();
      });
      done->wait();
    }
  };
  std::vector<std::jthread> callers(kCallers);
  for (std::jthread& caller : callers) caller = std::jthread(call);
  callers.clear();
  EXPECT_EQ(completed, kCallers * kRounds);
}

}  // namespace
}  // namespace p2o::service
