#pragma once

#include <memory>
#include <string>

#include "service/jobs/worker_pool.h"
#include "service/rpc/request_record.h"

namespace prometheus {
class Exposer;
}

namespace p2o::service {

// The server's Prometheus metrics, and the HTTP endpoint that shows them. Thread-safe.
class Metrics {
 public:
  // An empty `address` opens no endpoint. `pool` must outlive this object.
  Metrics(const WorkerPool& pool, const std::string& address);
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  // Counts a call that has ended.
  void Count(const RequestRecord& record);
  // The endpoint's port. There must be an endpoint.
  int port() const;

 private:
  class Series;
  std::shared_ptr<Series> series_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace p2o::service
