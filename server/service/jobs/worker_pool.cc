#include "service/jobs/worker_pool.h"

#include <utility>

namespace p2o::service {

WorkerPool::Place::~Place() {
  const std::scoped_lock lock(pool_.mutex_);
  if (started_) return;
  std::erase(pool_.ready_, this);
  --pool_.load_.queue_length;
}

void WorkerPool::Place::Submit(Task task) {
  const std::scoped_lock lock(pool_.mutex_);
  task_ = std::move(task);
  pool_.ready_.push_back(this);
  pool_.submitted_.notify_one();
}

WorkerPool::WorkerPool(int workers, int max_queue) : max_queue_(max_queue), load_{.workers = workers} {
  for (int i = 0; i < workers; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  }
}

std::unique_ptr<WorkerPool::Place> WorkerPool::TryReserve() {
  const std::scoped_lock lock(mutex_);
  if (load_.queue_length >= max_queue_) return nullptr;
  std::unique_ptr<Place> place(new Place(*this));
  ++load_.queue_length;
  return place;
}

WorkerPool::Load WorkerPool::load() const {
  const std::scoped_lock lock(mutex_);
  return load_;
}

void WorkerPool::Work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [this] { return !ready_.empty(); })) {
    Place& place = *ready_.front();
    ready_.pop_front();
    place.started_ = true;
    Task task = std::exchange(place.task_, nullptr);
    --load_.queue_length;
    ++load_.busy_workers;
    lock.unlock();
    task();
    task = nullptr;  // Outside the lock, as what the task owns may include its place.
    lock.lock();
    --load_.busy_workers;
  }
}

}  // namespace p2o::service
