#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/worker_pool.h"
#include "service/rpc/metrics.h"
#include "service/rpc/request_record.h"
#include "service/rpc/server.h"

namespace p2o::service {

// What all calls share. It outlives them.
struct Backend {
  const ServerOptions& options;
  WorkerPool& pool;
  Metrics& metrics;

  void Account(const RequestRecord& record) const {
    metrics.Count(record);
    Log(record);
  }
};

using ConvertReactor = grpc::ServerBidiReactor<v1::ConvertRequest, v1::ConvertResponse>;
using InspectReactor = grpc::ServerReadReactor<v1::InspectRequest>;

// The reactors own themselves.
ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context);
InspectReactor* StartInspectCall(const Backend& backend, grpc::CallbackServerContext& context,
                                 v1::InspectResponse& response);

}  // namespace p2o::service
