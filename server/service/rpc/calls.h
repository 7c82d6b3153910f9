#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <string>
#include <string_view>

#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/spool_budget.h"
#include "service/jobs/watchdog.h"
#include "service/jobs/worker_pool.h"
#include "service/rpc/access.h"
#include "service/rpc/metrics.h"
#include "service/rpc/request_record.h"
#include "service/rpc/server.h"
#include "service/runner/runner.h"

namespace p2o::service {

inline constexpr const char* kRequestIdKey = "x-request-id";

// Empty if the caller sent none.
inline std::string_view Metadata(const grpc::CallbackServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

// Gives a call its id, which its trailers return.
inline RequestRecord BeginRequest(std::string_view rpc, grpc::CallbackServerContext& context) {
  RequestRecord record{.rpc = rpc, .id = RequestId(Metadata(context, kRequestIdKey)), .peer = context.peer()};
  context.AddTrailingMetadata(kRequestIdKey, record.id);
  return record;
}

// What all calls share. Each part outlives the calls and the workers that use it.
struct Backend {
  const ServerOptions& options;
  const JobLimits& limits;
  const Access& access;
  SpoolBudget& budget;
  Runner& runner;
  WorkerPool& pool;
  Watchdog& watchdog;
  Metrics& metrics;

  void Authenticate(const grpc::CallbackServerContext& context) const {
    access.Authenticate(Metadata(context, "authorization"));
  }

  void Account(const RequestRecord& record) const {
    metrics.Count(record);
    Log(record);
  }
};

using ConvertReactor = grpc::ServerBidiReactor<v1::ConvertRequest, v1::ConvertResponse>;
using CheckpointReactor =
    grpc::ServerBidiReactor<v1::ConvertCheckpointRequest, v1::ConvertCheckpointResponse>;
using InspectReactor = grpc::ServerReadReactor<v1::InspectRequest>;

// The reactors own themselves.
ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context);
CheckpointReactor* StartCheckpointCall(const Backend& backend, grpc::CallbackServerContext& context);
InspectReactor* StartInspectCall(const Backend& backend, grpc::CallbackServerContext& context,
                                 v1::InspectResponse& response);

}  // namespace p2o::service
