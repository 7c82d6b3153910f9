#include "service/rpc/reflection.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>
#include <utility>

#include "service/rpc/health.pb.h"
#include "service/rpc/messages.h"
#include "service/rpc/reflection.pb.h"
#include "service/rpc/status.h"

namespace p2o::service {
namespace {

using google::protobuf::FileDescriptor;
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

void AddWithImports(const FileDescriptor* first, Response& response) {
  std::vector files = {first};
  for (size_t next = 0; next < files.size(); ++next) {
    const FileDescriptor& file = *files[next];
    google::protobuf::FileDescriptorProto copy;
    file.CopyTo(&copy);
    response.mutable_file_descriptor_response()->add_file_descriptor_proto(copy.SerializeAsString());
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (!std::ranges::contains(files, file.dependency(i))) files.push_back(file.dependency(i));
    }
  }
}

Response Answer(const Request& request, const std::vector<std::string>& services) {
  const google::protobuf::DescriptorPool& pool = *google::protobuf::DescriptorPool::generated_pool();
  Response response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  const FileDescriptor* file = nullptr;
  if (request.has_file_by_filename()) file = pool.FindFileByName(request.file_by_filename());
  if (request.has_file_containing_symbol())
    file = pool.FindFileContainingSymbol(request.file_containing_symbol());
  if (file != nullptr) {
    AddWithImports(file, response);
  } else if (request.has_list_services()) {
    for (const std::string& name : services)
      response.mutable_list_services_response()->add_service()->set_name(name);
  } else if (request.has_all_extension_numbers_of_type()) {
    response.mutable_all_extension_numbers_response()->set_base_type_name(
        request.all_extension_numbers_of_type());
  } else {
    response.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
    response.mutable_error_response()->set_error_message("the server has no such file, symbol or extension");
  }
  return response;
}

class Conversation final : public grpc::ServerGenericBidiReactor {
 public:
  explicit Conversation(const std::vector<std::string>& services) : services_(services) {
    StartRead(&message_);
  }

  void OnReadDone(bool ok) override {
    constexpr size_t kMostRequestBytes = 4096;
    if (!ok) return Finish(grpc::Status::OK);
    try {
      if (message_.Length() > kMostRequestBytes) throw LimitExceeded("the request is too long for a name");
      Decode<Request>(message_, kMostRequestBytes,
                      [&](const Request& request) { message_ = Encode(Answer(request, services_)); });
      StartWrite(&message_);
    } catch (const Error& error) {
      Finish(ToStatus(error));
    }
  }

  void OnWriteDone(bool ok) override {
    message_.Clear();
    ok ? StartRead(&message_) : Finish(grpc::Status::CANCELLED);
  }

  void OnDone() override { delete this; }

 private:
  const std::vector<std::string>& services_;
  grpc::ByteBuffer message_;
};

}  // namespace

Reflection::Reflection(std::vector<std::string> services) : services_(std::move(services)) {
  for (const auto* message : {grpc::health::v1::HealthCheckRequest::descriptor(), Request::descriptor()})
    services_.emplace_back(message->file()->service(0)->full_name());
}

grpc::ServerGenericBidiReactor* Reflection::CreateReactor(grpc::GenericCallbackServerContext* context) {
  for (const char* version : {"v1", "v1alpha"}) {  // They differ only in name.
    if (context->method() == Format("/grpc.reflection.{}.ServerReflection/ServerReflectionInfo", version))
      return new Conversation(services_);
  }
  return CallbackGenericService::CreateReactor(context);
}

}  // namespace p2o::service
