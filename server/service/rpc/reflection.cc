#include "service/rpc/reflection.h"

#include <google/protobuf/descriptor.pb.h>

#include <algorithm>

#include "service/rpc/health.pb.h"
#include "service/rpc/reflection.pb.h"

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

}  // namespace

ShortCalls::Methods ReflectionMethods(std::vector<std::string> services) {
  for (const auto* message : {grpc::health::v1::HealthCheckRequest::descriptor(), Request::descriptor()})
    services.emplace_back(message->file()->service(0)->full_name());
  const ShortCalls::Method method{
      .kind = ShortCalls::Kind::kConversation,
      .answer = [services](const std::string& encoded) -> ShortCalls::Answer {
        Request request;
        if (!request.ParseFromString(encoded))
          return std::unexpected(grpc::Status(grpc::INVALID_ARGUMENT, "the request is malformed"));
        return Answer(request, services).SerializeAsString();
      }};
  return {{"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", method},
          {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", method}};
}

}  // namespace p2o::service
