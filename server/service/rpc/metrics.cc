#include "service/rpc/metrics.h"

#include <absl/strings/ascii.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <map>
#include <string_view>
#include <vector>

#include "engine/pipeline/pipeline.h"

namespace p2o::service {

// Every series exists from the start, at zero, so that rates and alerts see its first event.
class Metrics::Series final : public prometheus::Collectable {
 public:
  explicit Series(const WorkerPool& pool) : pool_(pool) {
    AddGauge("p2o_build_info", "Always 1; the label holds the version.",
             {{"version", std::string(Version())}})
        .Set(1);
    AddGauge("p2o_workers", "Worker threads.").Set(pool.load().workers);

    const prometheus::Histogram::BucketBoundaries seconds = {0.005, 0.025, 0.1, 0.25, 0.5, 1,
                                                             2.5,   5,     10,  30,   60,  300};
    auto& durations = prometheus::BuildHistogram()
                          .Name("p2o_request_duration_seconds")
                          .Help("Time from a call's start to its end, with transfers.")
                          .Register(registry_);
    for (const char* rpc : {"Convert", "Inspect", "GetCapabilities"}) {
      durations_[rpc] = &durations.Add({{"rpc", rpc}}, seconds);
    }
    Requests("GetCapabilities", grpc::OK);
    for (const grpc::StatusCode code :
         {grpc::OK, grpc::CANCELLED, grpc::INVALID_ARGUMENT, grpc::DEADLINE_EXCEEDED,
          grpc::RESOURCE_EXHAUSTED, grpc::FAILED_PRECONDITION, grpc::INTERNAL, grpc::UNAVAILABLE,
          grpc::DATA_LOSS}) {
      Requests("Convert", code);
      Requests("Inspect", code);
    }

    auto& stages = prometheus::BuildHistogram()
                       .Name("p2o_stage_duration_seconds")
                       .Help("Time in the queue, and in each stage of a conversion that succeeded.")
                       .Register(registry_);
    for (int stage = v1::STAGE_QUEUE; stage <= v1::Stage_MAX; ++stage) {
      const std::string name = v1::Stage_Name(stage).substr(std::string_view("STAGE_").size());
      stages_[stage] = &stages.Add({{"stage", absl::AsciiStrToLower(name)}}, seconds);
    }
  }

  void Count(const RequestRecord& record) {
    Requests(record.rpc, record.code).Increment();
    durations_.at(record.rpc)->Observe(SecondsSince(record.start));
    received_bytes_.Increment(static_cast<double>(record.received_bytes));
    sent_bytes_.Increment(static_cast<double>(record.sent_bytes));
    for (const v1::StageTime& time : record.stage_times) stages_.at(time.stage())->Observe(time.seconds());
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const WorkerPool::Load load = pool_.load();
    busy_workers_.Set(load.busy_workers);
    queue_length_.Set(load.queue_length);
    return registry_.Collect();
  }

 private:
  prometheus::Gauge& AddGauge(const char* name, const char* help, const prometheus::Labels& labels = {}) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry_).Add(labels);
  }

  prometheus::Family<prometheus::Counter>& AddCounters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry_);
  }

  prometheus::Counter& Requests(std::string_view rpc, grpc::StatusCode code) {
    return requests_.Add({{"rpc", std::string(rpc)}, {"code", CodeName(code)}});
  }

  const WorkerPool& pool_;
  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& requests_ =
      AddCounters("p2o_requests_total", "Calls that have ended.");
  prometheus::Counter& received_bytes_ =
      AddCounters("p2o_received_bytes_total", "File bytes received.").Add({});
  prometheus::Counter& sent_bytes_ = AddCounters("p2o_sent_bytes_total", "Artifact bytes sent.").Add({});
  prometheus::Gauge& busy_workers_ = AddGauge("p2o_busy_workers", "Workers that are running a job.");
  prometheus::Gauge& queue_length_ =
      AddGauge("p2o_queue_length", "Calls that are uploading or awaiting a worker.");
  std::map<std::string_view, prometheus::Histogram*> durations_;
  std::map<int, prometheus::Histogram*> stages_;
};

Metrics::Metrics(const WorkerPool& pool, const std::string& address)
    : series_(std::make_shared<Series>(pool)) {
  if (address.empty()) return;
  try {
    // A connection holds a thread, so a few idle ones must not block a scrape.
    constexpr size_t kThreads = 8;
    exposer_ = std::make_unique<prometheus::Exposer>(address, kThreads);
  } catch (const std::exception&) {
    throw Error(ErrorKind::kIo, "IO_ERROR", Format("cannot serve metrics on {}", address),
                "The port is in use, or the address is not this machine's. Give --metrics-listen another, "
                "or \"off\".");
  }
  exposer_->RegisterCollectable(series_);
}

Metrics::~Metrics() = default;

void Metrics::Count(const RequestRecord& record) { series_->Count(record); }

int Metrics::port() const { return exposer_->GetListeningPorts().front(); }

}  // namespace p2o::service
