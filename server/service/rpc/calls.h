#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <string>
#include <string_view>

#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/admission.h"
#include "service/jobs/transfer_clock.h"
#include "service/jobs/watchdog.h"
#include "service/jobs/worker_pool.h"
#include "service/machine/connection_meter.h"
#include "service/rpc/access.h"
#include "service/rpc/metrics.h"
#include "service/rpc/request_record.h"
#include "service/rpc/server.h"
#include "service/runner/runner.h"

namespace p2o::service {

inline constexpr int kMaxMessageBytes = TransferClock::kMostMessageBytes;
inline constexpr const char* kRequestIdKey = "x-request-id";

// Gives a call its id, which its trailers return.
inline RequestRecord BeginRequest(std::string_view rpc, grpc::CallbackServerContext& context) {
  RequestRecord record{.rpc = rpc, .id = RequestId(Metadata(context, kRequestIdKey)), .peer = context.peer()};
  context.AddTrailingMetadata(kRequestIdKey, record.id);
  return record;
}

// What all calls share. Each part outlives the calls and the workers that use it.
struct Backend {
  const ServerOptions& options;
  const Access& access;
  Admission& admission;
  Runner& runner;
  WorkerPool& pool;
  Watchdog& watchdog;
  ConnectionMeter& meter;  // For the watchdog's thread alone.
  Metrics& metrics;
  const std::atomic<Clock::time_point>& closing_time;  // When the calls that are left must end.

  void Account(const RequestRecord& record) const {
    metrics.Count(record);
    Log(record);
  }
};

// Their messages are encoded; see messages.h.
using ConvertReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;
using InspectReactor = grpc::ServerReadReactor<grpc::ByteBuffer>;

// The reactors own themselves.
ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context);
ConvertReactor* StartCheckpointCall(const Backend& backend, grpc::CallbackServerContext& context);
InspectReactor* StartInspectCall(const Backend& backend, grpc::CallbackServerContext& context,
                                 grpc::ByteBuffer& response);

}  // namespace p2o::service
