#include <memory>
#include <utility>

#include "service/rpc/job_call.h"
#include "service/rpc/request_source.h"

namespace p2o::service {
namespace {

class InspectCall final : public JobCall<InspectReactor, v1::InspectRequest> {
 public:
  InspectCall(const Backend& backend, grpc::CallbackServerContext& context, v1::InspectResponse& response)
      : JobCall("Inspect", backend, context), response_(response) {}

 protected:
  void CheckHeader(const Header& header) override { ValidateOptions(header.options()); }

  void Run(const Header& header, const FileSet& files, std::stop_token stop) override {
    const JobControl control{.stop = std::move(stop)};
    const RequestSource source({.files = &files, .graph_file = header.graph_file()}, options(), control);
    v1::Inspection inspection = Inspect(source.get(), {header.options(), header.list_tensors()}, control);
    Step([&] {
      *response_.mutable_inspection() = std::move(inspection);
      End(grpc::Status::OK);
    });
  }

 private:
  v1::InspectResponse& response_;
};

}  // namespace

InspectReactor* StartInspectCall(const Backend& backend, grpc::CallbackServerContext& context,
                                 v1::InspectResponse& response) {
  return std::make_shared<InspectCall>(backend, context, response)->Start();
}

}  // namespace p2o::service
