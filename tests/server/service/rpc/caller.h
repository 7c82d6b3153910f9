#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "google/rpc/error_details.pb.h"
#include "p2o/v1/converter_service.pb.h"
#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {

using Requests = std::vector<v1::ConvertRequest>;

// A header, then chunks without checksums.
Requests ConvertRequests(const Files& files, const v1::ConvertOptions& options = {},
                         size_t chunk_bytes = 100'000);

// How a call ended, and all that it returned.
struct Outcome {
  std::string code;  // Such as "OK".
  std::string message;
  std::string request_id;  // From the trailers.
  google::rpc::ErrorInfo error_info;
  google::rpc::RetryInfo retry_info;
  std::vector<v1::Problem> problems;

  std::vector<v1::ConvertResponse> responses;
  std::string model;
  v1::Inspection inspection;
  std::map<std::string, int64_t> omitted;  // From the inspection.

  // Such as "UNAVAILABLE SERVER_BUSY", or "OK".
  std::string verdict() const {
    return error_info.reason().empty() ? code : code + " " + error_info.reason();
  }
};

struct CallerOptions {
  std::string tls_ca;  // These three are PEM text. Without the first there is no TLS.
  std::string tls_cert;
  std::string tls_key;
  std::map<std::string, std::string> metadata;
};

// Calls a server through the generated stubs. It keeps gRPC's headers out of the tests.
class Caller {
 public:
  // A Convert call, step by step.
  class Call {
   public:
    Call(const Caller& caller, std::chrono::milliseconds timeout = std::chrono::minutes(2));
    ~Call();

    void Send(const Requests& requests);
    void CloseUpload();
    void Cancel();
    // Throws if the reply has ended.
    v1::ConvertResponse Read();
    // Reads to the end of the reply.
    Outcome Finish();

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

  // A call of any method, with serialized messages.
  class Stream {
   public:
    Stream(const Caller& caller, const std::string& method);
    ~Stream();

    void Write(const std::string& request, bool is_last);
    // Nothing once the call has ended.
    std::optional<std::string> Read();

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

  // It has a connection of its own.
  explicit Caller(const std::string& address, const CallerOptions& options = {});
  ~Caller();

  Outcome Convert(const Requests& requests) const;
  Outcome Inspect(const Files& files, bool full_listing = false) const;
  v1::GetCapabilitiesResponse GetCapabilities() const;
  // One serialized message each way, for the services that have no stubs here. Throws if the call fails.
  std::string Exchange(const std::string& method, const std::string& request) const;

 private:
  struct Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace p2o::test
