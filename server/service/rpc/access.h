#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "service/access/credential_files.h"
#include "service/access/token_set.h"
#include "service/rpc/server.h"

namespace grpc {
class ServerCredentials;
namespace experimental {
class InMemoryCertificateProvider;
}
}  // namespace grpc

namespace p2o::service {

// Who may call the server: its certificates and tokens, as their files now hold them.
class Access {
 public:
  // Throws if a file is unfit.
  explicit Access(AccessOptions options);

  std::shared_ptr<grpc::ServerCredentials> Credentials() const;
  // Throws unless a call with this `authorization` metadata may go on. Thread-safe.
  void Authenticate(std::string_view authorization) const;

  // Takes up files that have changed. In place of one that is unfit, as halfway through a rotation, the last
  // good contents stay. Call it from one thread at a time.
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
};

}  // namespace p2o::service
