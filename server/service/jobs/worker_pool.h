#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace p2o::service {

// Runs tasks on a fixed number of threads, in the order of their submission. A caller reserves a place in
// the queue before it has a task, so that a full queue refuses a request before its upload. Thread-safe.
class WorkerPool {
 public:
  using Task = std::move_only_function<void()>;  // Must not throw.

  // A place in the queue, held until a worker starts its task. It must not outlive the pool.
  class Place {
   public:
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    // Gives the place up, and drops a task that has not started. It does not wait for one that has.
    ~Place();

    // Call at most once.
    void Submit(Task task);

   private:
    friend class WorkerPool;
    explicit Place(WorkerPool& pool) : pool_(pool) {}

    WorkerPool& pool_;
    Task task_;  // This and `started_` are guarded by the pool's mutex.
    bool started_ = false;
  };

  struct Load {
    int workers = 0;
    int busy_workers = 0;
    int queue_length = 0;  // Places held, with or without a task.
  };

  WorkerPool(int workers, int max_queue);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  // Waits for the tasks that are running.
  ~WorkerPool() = default;

  // Null if the queue is full.
  std::unique_ptr<Place> TryReserve();
  int max_queue() const { return max_queue_; }
  Load load() const;

 private:
  void Work(const std::stop_token& stop);

  const int max_queue_;
  mutable std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<Place*> ready_;
  Load load_;
  std::vector<std::jthread> threads_;  // Last, so that the threads end before the rest is destroyed.
};

}  // namespace p2o::service
