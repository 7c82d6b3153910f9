#include "service/jobs/worker_pool.h"

#include <algorithm>
#include <utility>

namespace p2o::service {

WorkerPool::Place::Place(WorkerPool& pool, Caller caller, Task task)
    : pool_(pool), caller_(std::move(caller)), task_(std::move(task)) {}

WorkerPool::Place::~Place() {
  const std::scoped_lock lock(pool_.mutex_);
  if (pool_.waiting_.remove(this) > 0) pool_.Note(caller_, -1, 0);
}

WorkerPool::WorkerPool(int workers) {
  for (int i = 0; i < workers; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
}

std::unique_ptr<WorkerPool::Place> WorkerPool::Submit(Caller caller, Task task) {
  std::unique_ptr<Place> place(new Place(*this, std::move(caller), std::move(task)));
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(place.get());
  Note(place->caller_, 1, 0);
  submitted_.notify_one();
  return place;
}

int WorkerPool::busy_workers() const {
  const std::scoped_lock lock(mutex_);
  return busy_workers_;
}

void WorkerPool::Note(const Caller& caller, int more_tasks, int more_running) {
  busy_workers_ += more_running;
  for (const Key& key : {Key(caller.name, std::nullopt), Key(caller.name, caller.connection)}) {
    Party& party = parties_[key];
    if (party.tasks == 0 || more_running != 0) party.standing.turn = ++clock_;
    party.standing.running += more_running;
    party.tasks += more_tasks;
    if (party.tasks == 0) parties_.erase(key);
  }
}

WorkerPool::Place& WorkerPool::TakeNext() {
  const auto next = std::ranges::min_element(waiting_, {}, [&](const Place* place) {
    const Caller& caller = place->caller_;
    return std::pair(parties_.at({caller.name, std::nullopt}).standing,
                     parties_.at({caller.name, caller.connection}).standing);
  });
  Place& place = **next;
  waiting_.erase(next);
  return place;
}

void WorkerPool::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    Place& place = TakeNext();
    const Caller caller = place.caller_;
    Task task = std::exchange(place.task_, nullptr);
    Note(caller, 0, 1);
    lock.unlock();
    task();
    task = nullptr;  // Outside the lock, as what the task owns may include its place.
    lock.lock();
    Note(caller, -1, -1);
  }
}

}  // namespace p2o::service
