#include <memory>
#include <utility>

#include "service/rpc/job_call.h"

namespace p2o::service {
namespace {

class InspectCall final : public JobCall<InspectReactor, v1::InspectRequest> {
 public:
  InspectCall(const Backend& backend, grpc::CallbackServerContext& context, v1::InspectResponse& response)
      : JobCall("Inspect", backend, context), response_(response) {}

 protected:
  void Describe(const Header& header, Job& job) override {
    job.set_kind(Job::INSPECT);
    *job.mutable_options() = header.options();
    job.set_graph_file(header.checkpoint().empty() ? header.graph_file() : header.checkpoint());
    job.set_list_tensors(header.list_tensors());
  }

  void OnResult(JobEvent result, std::unique_ptr<Workspace> workspace) override {
    workspace.reset();
    *response_.mutable_inspection() = std::move(*result.mutable_inspection());
    End(grpc::Status::OK);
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
