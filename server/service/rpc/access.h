#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "service/access/credential_files.h"
#include "service/access/token_set.h"
#include "service/jobs/caller.h"
#include "service/rpc/server.h"

namespace grpc {
class CallbackServerContext;
class ServerCredentials;
namespace experimental {
class InMemoryCertificateProvider;
}
}  // namespace grpc

namespace p2o::service {

// Empty if the caller sent none.
std::string_view Metadata(const grpc::CallbackServerContext& context, const char* key);

// Who may call the server: its certificates and tokens, as their files now hold them.
class Access {
 public:
  // Throws if a file is unfit.
  explicit Access(AccessOptions options);

  std::shared_ptr<grpc::ServerCredentials> Credentials() const;
  // Throws unless the call may go on. Thread-safe.
  Caller Identify(const grpc::CallbackServerContext& context) const;

  // Takes up files that have changed. In place of one that is unfit, as halfway through a rotation, the last
  // good contents stay. But those that let callers in stay only for a few reloads, since the change may have
  // been meant to shut one out. Call it from one thread at a time.
  void Reload();

 private:
  // Each returns whether anything changed.
  bool LoadTokens();
  bool LoadIdentity();
  bool LoadClientAuthorities();

  const AccessOptions options_;
  TokenSet tokens_;
  Identity identity_;
  std::string client_authorities_;
  std::shared_ptr<grpc::experimental::InMemoryCertificateProvider> provider_;
  std::string last_faults_;
  int token_faults_ = 0;  // The failed reloads in a row, as is the next.
  std::atomic<int> authority_faults_ = 0;
};

}  // namespace p2o::service
