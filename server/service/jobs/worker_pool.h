#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "service/jobs/caller.h"

namespace p2o::service {

// Runs tasks on a fixed number of threads. A free thread goes to the caller with the fewest running tasks,
// and among those to the one that has waited longest. That caller's connections take turns in the same way,
// and one connection's tasks run in order. Thread-safe.
class WorkerPool {
 public:
  using Task = std::move_only_function<void()>;  // Must not throw.

  // A task that was submitted. It must not outlive the pool.
  class Place {
   public:
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    // Drops a task that has not started. It does not wait for one that has.
    ~Place();

   private:
    friend class WorkerPool;
    Place(WorkerPool& pool, Caller caller, Task task);

    WorkerPool& pool_;
    const Caller caller_;
    Task task_;  // Null once it has started. Guarded by the pool's mutex.
  };

  explicit WorkerPool(int workers);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  // Waits for the tasks that are running.
  ~WorkerPool() = default;

  [[nodiscard]] std::unique_ptr<Place> Submit(Caller caller, Task task);

  int workers() const { return static_cast<int>(threads_.size()); }
  int busy_workers() const;

 private:
  // The lowest is served next.
  struct Standing {
    int running = 0;
    int64_t turn = 0;  // When it began to wait, or when a task of its last began or ended.

    auto operator<=>(const Standing&) const = default;
  };
  struct Party {
    Standing standing;
    int tasks = 0;  // Waiting or running.
  };
  using Key = std::pair<std::string, std::optional<std::string>>;  // A name, and one connection or all.

  void Work(const std::stop_token& stop);
  // These need the mutex.
  void Note(const Caller& caller, int more_tasks, int more_running);
  Place& TakeNext();

  mutable std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::list<Place*> waiting_;
  std::map<Key, Party> parties_;
  int64_t clock_ = 0;
  int busy_workers_ = 0;
  std::vector<std::jthread> threads_;  // Last, so that the threads end before the rest is destroyed.
};

}  // namespace p2o::service
