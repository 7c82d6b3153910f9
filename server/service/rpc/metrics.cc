#include "service/rpc/metrics.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/pipeline/pipeline.h"
#include "service/machine/process_usage.h"
#include "service/rpc/log.h"

namespace p2o::service {
namespace {

using Buckets = prometheus::Histogram::BucketBoundaries;

const Buckets kBytes = {0x1p16, 0x1p18, 0x1p20, 0x1p22, 0x1p24, 0x1p26, 0x1p28, 0x1p30, 0x1p32, 0x1p34};

// They go past the job timeout, since a call also waits and transfers.
Buckets SecondsPast(Seconds job_timeout) {
  Buckets buckets = {0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 600, 1200};
  while (buckets.back() < 2 * job_timeout.count()) buckets.push_back(2 * buckets.back());
  return buckets;
}

// A counter ignores a step down, as when a fork ends between two readings.
void RaiseTo(prometheus::Counter& counter, double total) { counter.Increment(total - counter.Value()); }

}  // namespace

// Every series exists from the start, at zero, so that rates and alerts see its first event.
class Metrics::Series final : public prometheus::Collectable {
 public:
  explicit Series(const Sources& sources) : sources_(sources) {
    Gauge("p2o_build_info", "Always 1; the label holds the version.", {{"version", std::string(Version())}})
        .Set(1);
    Gauge("p2o_workers", "Jobs that can run at once.").Set(sources.pool.workers());
    AddShared(Resource::kCalls, "p2o_open_calls", "p2o_open_calls_capacity", "Calls that hold anything.");
    AddShared(Resource::kQueue, "p2o_queue_length", "p2o_queue_capacity",
              "Calls that are uploading or awaiting a worker.");
    AddShared(Resource::kSpoolBytes, "p2o_spool_bytes", "p2o_spool_capacity_bytes",
              "Disk space that calls hold.");
    AddShared(Resource::kMessageBytes, "p2o_message_bytes", "p2o_message_capacity_bytes",
              "Memory that headers and unread replies hold.");
    Gauge("p2o_process_start_time_seconds", "When the server started, in Unix time.").SetToCurrentTime();
    AddRequestSeries();

    auto& stages = Histograms("p2o_stage_duration_seconds", "Time in each stage of a successful conversion.");
    for (int stage = v1::STAGE_QUEUE + 1; stage <= v1::Stage_MAX; ++stage) {
      const std::string name = absl::AsciiStrToLower(absl::StripPrefix(v1::Stage_Name(stage), "STAGE_"));
      stages_[stage] = &stages.Add({{"stage", name}}, seconds_);
    }
  }

  void Count(const RequestRecord& record) {
    durations_.at(record.rpc)->Observe(SecondsSince(record.start));
    received_bytes_.Increment(static_cast<double>(record.received_bytes));
    sent_bytes_.Increment(static_cast<double>(record.sent_bytes));
    if (record.upload_bytes) upload_sizes_.Observe(static_cast<double>(*record.upload_bytes));
    if (record.output_bytes) output_sizes_.Observe(static_cast<double>(*record.output_bytes));
    if (record.queue_seconds) queue_times_.Observe(*record.queue_seconds);
    for (const v1::StageTime& time : record.stage_times) {
      if (stages_.contains(time.stage())) stages_.at(time.stage())->Observe(time.seconds());
    }
    Requests(record.rpc, record.code, record.backend).Increment();
  }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const std::scoped_lock lock(collecting_);
    const Admission::Load load = sources_.admission.load();
    for (const Shared& shared : shared_) {
      shared.used->Set(static_cast<double>(load.used[shared.resource]));
      shared.capacity->Set(static_cast<double>(load.capacity[shared.resource]));
    }
    callers_.Set(static_cast<double>(load.callers));
    RaiseTo(displaced_, static_cast<double>(load.displaced));
    busy_workers_.Set(sources_.pool.busy_workers());
    RaiseTo(dropped_lines_, static_cast<double>(DroppedLogLines()));
    RaiseTo(crashes_, static_cast<double>(sources_.runner.crashes()));
    const ProcessUsage usage = MeasureUsage(sources_.runner.processes());
    resident_bytes_.Set(static_cast<double>(usage.resident_bytes));
    open_descriptors_.Set(static_cast<double>(usage.open_descriptors));
    RaiseTo(cpu_seconds_, usage.cpu_seconds);
    return registry_.Collect();
  }

 private:
  struct Shared {
    Resource resource;
    prometheus::Gauge* used;
    prometheus::Gauge* capacity;
  };

  void AddShared(Resource resource, const char* used, const char* capacity, const char* help) {
    shared_.push_back(
        {resource, &Gauge(used, help), &Gauge(capacity, Format("The limit of {}.", used).c_str())});
  }

  void AddRequestSeries() {
    auto& durations =
        Histograms("p2o_request_duration_seconds", "Time from a call's start to its end, with transfers.");
    for (const char* rpc : {"Convert", "ConvertCheckpoint", "Inspect", "GetCapabilities"}) {
      durations_[rpc] = &durations.Add({{"rpc", rpc}}, seconds_);
    }
    for (const grpc::StatusCode code : {grpc::OK, grpc::UNAUTHENTICATED})
      Requests("GetCapabilities", code, {});
    for (const grpc::StatusCode code :
         {grpc::OK, grpc::CANCELLED, grpc::INVALID_ARGUMENT, grpc::DEADLINE_EXCEEDED,
          grpc::RESOURCE_EXHAUSTED, grpc::FAILED_PRECONDITION, grpc::INTERNAL, grpc::UNAVAILABLE,
          grpc::DATA_LOSS, grpc::UNAUTHENTICATED}) {
      Requests("Inspect", code, {});
      Requests("Convert", code, {});
      Requests("ConvertCheckpoint", code, {});
      for (int backend = v1::Backend_MIN; backend <= v1::Backend_MAX; ++backend) {
        Requests("Convert", code, static_cast<v1::Backend>(backend));
      }
    }
  }

  prometheus::Gauge& Gauge(const char* name, const char* help, const prometheus::Labels& labels = {}) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry_).Add(labels);
  }

  prometheus::Family<prometheus::Counter>& Counters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry_);
  }

  prometheus::Family<prometheus::Histogram>& Histograms(const char* name, const char* help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry_);
  }

  prometheus::Counter& Requests(std::string_view rpc, grpc::StatusCode code,
                                std::optional<v1::Backend> backend) {
    return requests_.Add(
        {{"rpc", std::string(rpc)}, {"code", CodeName(code)}, {"backend", BackendName(backend)}});
  }

  const Sources sources_;
  const Buckets seconds_ = SecondsPast(sources_.job_timeout);
  mutable std::mutex collecting_;
  prometheus::Registry registry_;

  prometheus::Family<prometheus::Counter>& requests_ =
      Counters("p2o_requests_total", "Calls that have ended.");
  prometheus::Counter& received_bytes_ = Counters("p2o_received_bytes_total", "File bytes received.").Add({});
  prometheus::Counter& sent_bytes_ = Counters("p2o_sent_bytes_total", "Artifact bytes sent.").Add({});
  prometheus::Histogram& queue_times_ =
      Histograms("p2o_queue_duration_seconds", "Time from an upload's end to a worker.").Add({}, seconds_);
  prometheus::Histogram& upload_sizes_ =
      Histograms("p2o_upload_size_bytes", "Size of each whole upload.").Add({}, kBytes);
  prometheus::Histogram& output_sizes_ =
      Histograms("p2o_output_size_bytes", "Size of each conversion's artifacts together.").Add({}, kBytes);
  std::map<std::string_view, prometheus::Histogram*> durations_;
  std::map<int, prometheus::Histogram*> stages_;

  prometheus::Gauge& busy_workers_ = Gauge("p2o_busy_workers", "Workers that are running a job.");
  std::vector<Shared> shared_;
  prometheus::Gauge& callers_ = Gauge("p2o_callers", "Callers that have an open call.");
  prometheus::Counter& displaced_ =
      Counters("p2o_displaced_calls_total", "Calls that were ended to make room for another.").Add({});
  prometheus::Counter& dropped_lines_ =
      Counters("p2o_log_dropped_lines_total", "Lines that were lost because the log was not read.").Add({});
  prometheus::Counter& crashes_ =
      Counters("p2o_worker_crashes_total", "Worker processes that died unasked.").Add({});
  prometheus::Gauge& resident_bytes_ =
      Gauge("p2o_process_resident_memory_bytes", "Resident memory, with that of worker processes.");
  prometheus::Gauge& open_descriptors_ = Gauge("p2o_process_open_fds", "The server's open file descriptors.");
  prometheus::Counter& cpu_seconds_ =
      Counters("p2o_process_cpu_seconds_total", "CPU time, with that of worker processes.").Add({});
};

Metrics::Metrics(const Sources& sources, const std::string& address)
    : series_(std::make_shared<Series>(sources)) {
  if (address.empty()) return;
  try {
    // A connection holds a thread, so a few idle ones must not block a scrape.
    constexpr size_t kThreads = 8;
    exposer_ = std::make_unique<prometheus::Exposer>(address, kThreads);
  } catch (const std::exception&) {
    throw Error(Reason::kIoError, Format("cannot serve metrics on {}", address),
                "The port is in use, or the address is not this machine's. Give --metrics-listen another, "
                "or \"off\".");
  }
  exposer_->RegisterCollectable(series_);
}

Metrics::~Metrics() = default;

void Metrics::Count(const RequestRecord& record) { series_->Count(record); }

int Metrics::port() const { return exposer_ ? exposer_->GetListeningPorts().front() : 0; }

}  // namespace p2o::service
