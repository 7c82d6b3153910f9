#include "service/rpc/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include "engine/pipeline/pipeline.h"
#include "p2o/v1/converter_service.grpc.pb.h"
#include "service/rpc/calls.h"

namespace p2o::service {
namespace {

constexpr int kMaxMessageBytes = 4 << 20;

class ConverterService final : public v1::ConverterService::CallbackService {
 public:
  explicit ConverterService(const Backend& backend) : backend_(backend) {
    *capabilities_.mutable_capabilities() = p2o::GetCapabilities();
    v1::ServerLimits& limits = *capabilities_.mutable_limits();
    limits.set_max_upload_bytes(backend.options.upload_limits.bytes);
    limits.set_max_files(backend.options.upload_limits.files);
    limits.set_max_expanded_bytes(backend.options.max_expanded_bytes);
    limits.set_max_message_bytes(kMaxMessageBytes);
  }

  ConvertReactor* Convert(grpc::CallbackServerContext* context) override {
    return StartConvertCall(backend_, *context);
  }

  InspectReactor* Inspect(grpc::CallbackServerContext* context, v1::InspectResponse* response) override {
    return StartInspectCall(backend_, *context, *response);
  }

  grpc::ServerUnaryReactor* GetCapabilities(grpc::CallbackServerContext* context,
                                            const v1::GetCapabilitiesRequest* /*request*/,
                                            v1::GetCapabilitiesResponse* response) override {
    const RequestRecord record{.rpc = "GetCapabilities", .peer = context->peer()};
    *response = capabilities_;
    backend_.Account(record);
    grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

 private:
  Backend backend_;
  v1::GetCapabilitiesResponse capabilities_;
};

std::string WithPort(const std::string& address, int port) {
  return Format("{}:{}", address.substr(0, address.rfind(':')), port);
}

}  // namespace

// In the order of their dependence, so that calls end first and workers last.
struct Server::Parts {
  ServerOptions options;
  WorkerPool pool{options.workers, options.max_queue};
  Metrics metrics{pool, options.metrics_listen};
  ConverterService service{{.options = options, .pool = pool, .metrics = metrics}};
  int port = 0;
  std::unique_ptr<grpc::Server> server;
};

Server::Server(const ServerOptions& options) : parts_(std::make_unique<Parts>(options)) {
  try {
    const Spool trial(options.spool_dir);
  } catch (const Error& error) {
    throw Error(ErrorKind::kIo, "IO_ERROR",
                Format("{}: {}", Quoted(options.spool_dir.native()), error.what()),
                "Give --spool-dir a folder that exists and is writable.");
  }

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.AddListeningPort(options.listen, grpc::InsecureServerCredentials(), &parts_->port);
  builder.RegisterService(&parts_->service);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  // Otherwise a second server would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // A fixed window bounds what each upload has in memory. Left alone, gRPC grows it to tens of megabytes.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  // A long conversion is a silent stream, so pings are how each side learns that the other has gone.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10'000);
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) {
    throw Error(ErrorKind::kIo, "IO_ERROR", Format("cannot listen on {}", options.listen),
                "The port is in use, or the address is not this machine's. Choose another with --listen.");
  }
  parts_->server->GetHealthCheckService()->SetServingStatus(v1::ConverterService::service_full_name(), true);
}

Server::~Server() {
  parts_->server->GetHealthCheckService()->Shutdown();
  using Clock = std::chrono::system_clock;
  parts_->server->Shutdown(Clock::now() +
                           std::chrono::duration_cast<Clock::duration>(parts_->options.shutdown_timeout));
}

std::string Server::address() const { return WithPort(parts_->options.listen, parts_->port); }

std::string Server::metrics_address() const {
  const std::string& address = parts_->options.metrics_listen;
  return address.empty() ? "" : WithPort(address, parts_->metrics.port());
}

}  // namespace p2o::service
