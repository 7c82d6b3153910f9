#include "service/rpc/server.h"

#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <malloc.h>

#include <thread>

#include "engine/pipeline/pipeline.h"
#include "service/machine/machine.h"
#include "service/rpc/converter_service.h"
#include "service/rpc/health.h"
#include "service/rpc/log.h"
#include "service/rpc/reflection.h"
#include "service/runner/process_runner.h"

namespace p2o::service {
namespace {

worker::JobLimits LimitsOfJobs(const ServerOptions& options) {
  worker::JobLimits limits;
  limits.set_files(options.upload_limits.files);
  limits.set_expanded_bytes(options.max_expanded_bytes);
  limits.set_graph_bytes(options.graph_limits.graph_bytes);
  limits.set_operators(options.graph_limits.operators);
  limits.set_nesting(options.graph_limits.nesting);
  limits.set_output_bytes(options.max_output_bytes);
  limits.set_memory_bytes(options.max_job_memory_bytes);
  return limits;
}

std::unique_ptr<Runner> MakeRunner(const ServerOptions& options) {
  if (!options.isolate_processes) return std::make_unique<ThreadRunner>(LimitsOfJobs(options));
  auto runner = std::make_unique<ProcessRunner>(LimitsOfJobs(options));
  if (!runner->filters_system_calls()) {
    Log(Severity::kWarning, "no_seccomp",
        {{"message", "worker processes can open files and sockets, as seccomp is not available"}});
  }
  return runner;
}

void RequireSpoolFolder(const std::filesystem::path& folder) {
  try {
    const Spool trial(folder);
  } catch (const Error& error) {
    throw Error(Reason::kIoError, Format("{}: {}", Quoted(folder.native()), error.what()),
                "Give --spool-dir a folder that exists and is writable.");
  }
}

void SetUpForTransfers(grpc::ServerBuilder& builder, const ServerOptions& options) {
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // A fixed window bounds what each upload has in memory. Left alone, gRPC grows it to tens of megabytes.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, std::max(1024, 2 * options.max_calls));
  // A last resort, as past it gRPC ends any stream. It leaves room for a window and a message of every
  // upload.
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(
      std::max(options.own_memory_bytes, int64_t{options.max_queue} * 2 * kMaxMessageBytes)));
  // A waiting caller sends nothing, so pings are how each side learns that the other has gone.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  if (options.max_connection_age > Seconds(0)) {
    // Callers then look the name up again, and find new servers. With no limit on the grace, no call is cut.
    const auto age = std::chrono::ceil<std::chrono::milliseconds>(options.max_connection_age);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, static_cast<int>(age.count()));
  }
}

// One gRPC port, with health checks and reflection.
class Listener {
 public:
  // `methods` and `services` are those besides the two.
  Listener(grpc::ServerBuilder& builder, std::string_view flag, const std::string& address,
           const std::shared_ptr<grpc::ServerCredentials>& credentials, Seconds stall_timeout,
           ShortCalls::Methods methods = {}, std::vector<std::string> services = {}) {
    methods.merge(HealthMethods(health_));
    methods.merge(ReflectionMethods(std::move(services)));
    builder.RegisterCallbackGenericService(&short_calls_.emplace(std::move(methods), stall_timeout));
    builder.AddListeningPort(address, credentials, &port_);
    // Otherwise a second server would share the port in silence.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    server_ = builder.BuildAndStart();
    if (!server_) {
      throw Error(
          Reason::kIoError, Format("cannot listen on {}", address),
          Format("The port is in use, or the address is not this machine's. Choose another with {}.", flag));
    }
  }

  int port() const { return port_; }
  Health& health() { return health_; }

  void Close(Seconds timeout) const {
    server_->Shutdown(std::chrono::system_clock::now() +
                      std::chrono::duration_cast<Clock::duration>(timeout));
  }

 private:
  Health health_;
  std::optional<ShortCalls> short_calls_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

std::string AsBound(const std::string& address, int port) {
  return address.empty() ? "off" : Format("{}:{}", address.substr(0, address.rfind(':')), port);
}

}  // namespace

// In the order of their dependence, so that calls end first and workers last.
struct Server::Parts {
  ServerOptions options;
  Access access{options.access};
  Admission admission{
      {options.max_calls, options.max_queue, options.max_spool_bytes, options.own_memory_bytes / 4}};
  std::atomic<Clock::time_point> closing_time = Clock::time_point::max();
  ConnectionMeter meter;
  std::unique_ptr<Runner> runner = MakeRunner(options);
  WorkerPool pool{options.workers};
  Watchdog timeouts{std::chrono::milliseconds(100)};
  Watchdog chores{std::chrono::seconds(1)};  // Apart, so that a slow disk delays no timeout.
  Metrics metrics{
      {.pool = pool, .admission = admission, .runner = *runner, .job_timeout = options.job_timeout},
      options.metrics_listen};
  Backend backend{.options = options,
                  .access = access,
                  .admission = admission,
                  .runner = *runner,
                  .pool = pool,
                  .watchdog = timeouts,
                  .meter = meter,
                  .metrics = metrics,
                  .closing_time = closing_time};
  std::unique_ptr<grpc::Service> service = MakeConverterService(backend);
  std::optional<Listener> probes;
  std::optional<Listener> api;

  // Other programs may share the disk.
  void FitSpoolToDisk() {
    const int64_t room = SpoolRoom(options.spool_dir, admission.load().used[Resource::kSpoolBytes]);
    admission.SetCapacity(Resource::kSpoolBytes, std::min(options.max_spool_bytes, room));
  }
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) {
  Parts& parts = *parts_;
  RequireSpoolFolder(options.spool_dir);
  parts.FitSpoolToDisk();

  grpc::ServerBuilder builder;
  builder.RegisterService(parts.service.get());
  SetUpForTransfers(builder, options);
  parts.api.emplace(builder, "--listen", options.listen, parts.access.Credentials(), options.stall_timeout,
                    CapabilityMethods(parts.backend), std::vector<std::string>{kConverterService});
  if (!options.health_listen.empty()) {
    grpc::ServerBuilder plain;
    plain.SetMaxReceiveMessageSize(4096);
    plain.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 64);
    parts.probes.emplace(plain, "--health-listen", options.health_listen, grpc::InsecureServerCredentials(),
                         options.stall_timeout);
  }

  parts.chores.Repeat([&parts] {
    parts.access.Reload();
    parts.FitSpoolToDisk();
    // Without this, an idle server keeps the memory of its busiest moment.
    if (parts.admission.load().callers == 0) malloc_trim(0);
    return true;
  });
  Log(Severity::kInfo, "serving",
      {{"version", Version()},
       {"listen", AsBound(options.listen, parts.api->port())},
       {"metrics_listen", AsBound(options.metrics_listen, parts.metrics.port())},
       {"health_listen", AsBound(options.health_listen, parts.probes ? parts.probes->port() : 0)},
       {"workers", options.workers},
       {"job_memory_bytes", options.isolate_processes ? options.max_job_memory_bytes : 0},
       {"spool_bytes", parts.admission.load().capacity[Resource::kSpoolBytes]},
       {"isolation", options.isolate_processes ? "process" : "thread"}});
}

bool Server::Stop() {
  Parts& parts = *parts_;
  parts.api->health().is_alive = false;
  parts.api->health().is_ready = false;
  if (parts.probes) parts.probes->health().is_ready = false;
  Log(Severity::kInfo, "draining");
  std::this_thread::sleep_for(parts.options.shutdown_delay);
  // Calls end themselves first, with a status that tells a client that they did not kill the server.
  const Seconds timeout = parts.options.shutdown_timeout;
  parts.closing_time = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout);
  parts.api->Close(timeout + Seconds(1));
  if (parts.probes) parts.probes->Close(Seconds(0));
  for (int waits = 0; waits < 100 && parts.pool.busy_workers() > 0; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return parts.pool.busy_workers() == 0;
}

Server::~Server() = default;

}  // namespace p2o::service
