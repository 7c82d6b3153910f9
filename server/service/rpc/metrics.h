#pragma once

#include <memory>
#include <string>

#include "service/jobs/admission.h"
#include "service/jobs/worker_pool.h"
#include "service/rpc/request_record.h"
#include "service/runner/runner.h"

namespace prometheus {
class Exposer;
}

namespace p2o::service {

// The server's Prometheus metrics, and the HTTP endpoint that shows them. Thread-safe.
class Metrics {
 public:
  // What each scrape reads. It must outlive this object.
  struct Sources {
    const WorkerPool& pool;
    const Admission& admission;
    const Runner& runner;
    Seconds job_timeout;
  };

  // An empty `address` opens no endpoint.
  Metrics(const Sources& sources, const std::string& address);
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  // Counts a call that has ended.
  void Count(const RequestRecord& record);
  // The endpoint's port, or 0 if there is none.
  int port() const;

 private:
  class Series;
  std::shared_ptr<Series> series_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace p2o::service
