#include "service/rpc/converter_service.h"

#include "engine/pipeline/pipeline.h"
#include "p2o/v1/converter_service.grpc.pb.h"
#include "service/rpc/status.h"

namespace p2o::service {
namespace {

v1::ServerLimits AdvertisedLimits(const ServerOptions& options) {
  v1::ServerLimits limits;
  limits.set_max_upload_bytes(options.upload_limits.bytes);
  limits.set_max_files(options.upload_limits.files);
  limits.set_max_message_bytes(kMaxMessageBytes);
  limits.set_max_expanded_bytes(options.max_expanded_bytes);
  limits.set_max_graph_bytes(options.graph_limits.graph_bytes);
  limits.set_max_operators(options.graph_limits.operators);
  limits.set_max_nesting(options.graph_limits.nesting);
  limits.set_max_output_bytes(options.max_output_bytes);
  limits.set_max_calls(options.max_calls);
  limits.set_max_queue(options.max_queue);
  limits.set_max_job_memory_bytes(options.isolate_processes ? options.max_job_memory_bytes : 0);
  limits.set_job_timeout_seconds(options.job_timeout.count());
  limits.set_stall_timeout_seconds(options.stall_timeout.count());
  return limits;
}

using Api = v1::ConverterService;
using EncodedService = Api::WithRawCallbackMethod_Convert<Api::WithRawCallbackMethod_ConvertCheckpoint<
    Api::WithRawCallbackMethod_Inspect<Api::WithGenericMethod_GetCapabilities<Api::Service>>>>;

class ConverterService final : public EncodedService {
 public:
  explicit ConverterService(const Backend& backend) : backend_(backend) {}

  ConvertReactor* Convert(grpc::CallbackServerContext* context) override {
    return StartConvertCall(backend_, *context);
  }

  ConvertReactor* ConvertCheckpoint(grpc::CallbackServerContext* context) override {
    return StartCheckpointCall(backend_, *context);
  }

  InspectReactor* Inspect(grpc::CallbackServerContext* context, grpc::ByteBuffer* response) override {
    return StartInspectCall(backend_, *context, *response);
  }

 private:
  Backend backend_;
};

grpc::Status AdmitAndAccount(const Backend& backend, grpc::CallbackServerContext& context) {
  RequestRecord record = BeginRequest("GetCapabilities", context);
  grpc::Status status;
  try {
    record.caller = backend.access.Identify(context).name;
  } catch (const Error& error) {
    status = ToStatus(error);
    record.code = status.error_code();
    record.reason = CodeOf(error.reason());
  }
  backend.Account(record);
  return status;
}

}  // namespace

std::unique_ptr<grpc::Service> MakeConverterService(const Backend& backend) {
  return std::make_unique<ConverterService>(backend);
}

ShortCalls::Methods CapabilityMethods(const Backend& backend) {
  v1::GetCapabilitiesResponse fixed;
  *fixed.mutable_capabilities() = GetCapabilities();
  *fixed.mutable_limits() = AdvertisedLimits(backend.options);
  const auto answer = [backend, fixed](const std::string& /*request*/) {
    v1::GetCapabilitiesResponse response = fixed;
    response.mutable_limits()->set_max_spool_bytes(backend.admission.load().capacity[Resource::kSpoolBytes]);
    return response.SerializeAsString();
  };
  const auto admit = [backend](grpc::CallbackServerContext& context) {
    return AdmitAndAccount(backend, context);
  };
  return {{Format("/{}/GetCapabilities", kConverterService), {.answer = answer, .admit = admit}}};
}

}  // namespace p2o::service
