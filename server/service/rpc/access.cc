#include "service/rpc/access.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <grpcpp/server_context.h>

#include <algorithm>
#include <utility>

#include "service/rpc/log.h"
#include "service/rpc/status.h"

namespace p2o::service {
namespace {

namespace tls = grpc::experimental;

constexpr int kToleratedFaults = 4;

void Require(const absl::Status& status) {
  if (!status.ok()) throw InternalError(Format("cannot set up TLS: {}", Printable(status.message())));
}

// A pipe, as from a shell's <(...), gives its contents only once.
bool IsReloadable(const std::string& path) {
  std::error_code ignored;
  return !path.empty() && !std::filesystem::is_other(path, ignored);
}

// A mesh's certificates differ only in an alternative name, and others only in their subject.
std::string NamesIn(const grpc::AuthContext& certificate) {
  std::string names;
  for (const char* property : {GRPC_X509_SUBJECT_PROPERTY_NAME, GRPC_X509_SAN_PROPERTY_NAME}) {
    for (const grpc::string_ref& name : certificate.FindPropertyValues(property))
      names += " " + Printable({name.data(), name.size()});
  }
  return names;
}

}  // namespace

std::string_view Metadata(const grpc::CallbackServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return {};
  return {found->second.data(), found->second.size()};
}

Access::Access(AccessOptions options) : options_(std::move(options)) {
  // Later an empty file may revoke every token, but a server that starts with one is a mistake.
  if (!options_.token_file.empty() && !LoadTokens()) {
    throw BadCredentials("--token-file", options_.token_file, "holds no token",
                         "Write one on each line, such as from `openssl rand -hex 32`.");
  }
  if (options_.tls_cert.empty()) return;
  provider_ = std::make_shared<tls::InMemoryCertificateProvider>();
  LoadIdentity();
  if (!options_.tls_client_ca.empty()) LoadClientAuthorities();
}

std::shared_ptr<grpc::ServerCredentials> Access::Credentials() const {
  if (!provider_) return grpc::InsecureServerCredentials();
  absl::StatusOr<tls::TlsServerCredentialsOptions> options =
      tls::TlsServerCredentialsOptions::Create(provider_);
  Require(options.status());
  if (!options_.tls_client_ca.empty()) {
    options->set_root_certificate_provider(provider_);
    options->set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(*options);
}

Caller Access::Identify(const grpc::CallbackServerContext& context) const {
  if (authority_faults_ > kToleratedFaults) {
    throw Error(Reason::kUnauthenticated, "the server has no authority for client certificates",
                "Restore the file that the server's --tls-client-ca names.");
  }
  const std::string_view authorization = Metadata(context, "authorization");
  std::optional<TokenOwner> owner;
  if (!options_.token_file.empty()) {
    owner = tokens_.Find(authorization);
    if (!owner) {
      throw Error(
          Reason::kUnauthenticated,
          authorization.empty() ? "the server requires a token" : "the server does not accept this token",
          "Give --token-file a file that holds one of the server's tokens. Other callers send it as the "
          "metadata `authorization: Bearer TOKEN`.");
    }
  }
  Caller caller{.connection = context.peer()};
  if (owner && !owner->name.empty()) {
    caller.name = "token " + owner->name;
  } else if (!options_.tls_client_ca.empty()) {
    caller.name = "certificate" + NamesIn(*context.auth_context());
  } else if (owner) {
    caller.name = Format("token on line {}", owner->line);
  } else {
    caller.name = "connection " + caller.connection;
  }
  return caller;
}

void Access::Reload() {
  std::string faults;
  const auto attempt = [&](const char* flag, bool (Access::*load)()) {
    try {
      if ((this->*load)()) Log(Severity::kInfo, "reloaded", {{"flag", flag}});
    } catch (const Error& error) {
      faults += Format("{}{}", faults.empty() ? "" : "; ", error.what());
    }
  };
  if (IsReloadable(options_.token_file)) attempt("--token-file", &Access::LoadTokens);
  if (IsReloadable(options_.tls_cert) && IsReloadable(options_.tls_key)) {
    attempt("--tls-cert", &Access::LoadIdentity);
  }
  if (IsReloadable(options_.tls_client_ca)) attempt("--tls-client-ca", &Access::LoadClientAuthorities);
  if (std::exchange(last_faults_, faults) != faults && !faults.empty()) {
    Log(Severity::kWarning, "reload_failed", {{"message", faults}});
  }
}

bool Access::LoadTokens() {
  const TokenFile file = ReadTokenFile(options_.token_file);
  token_faults_ = file.fault ? std::min(token_faults_, kToleratedFaults) + 1 : 0;
  if (!file.fault) return tokens_.Assign(file.tokens);
  if (token_faults_ > kToleratedFaults && tokens_.Assign(file.tokens)) {
    Log(Severity::kWarning, "revoked", {{"flag", "--token-file"}, {"tokens_left", file.tokens.size()}});
  }
  throw Error(*file.fault);
}

bool Access::LoadIdentity() {
  Identity identity = ReadIdentity(options_.tls_cert, options_.tls_key);
  if (identity == identity_) return false;
  Require(provider_->UpdateIdentityKeyCertPair(std::vector<tls::IdentityKeyOrSignerCertPair>{
      {.private_key = identity.key, .certificate_chain = identity.certificates}}));
  identity_ = std::move(identity);
  return true;
}

bool Access::LoadClientAuthorities() {
  std::string authorities;
  try {
    authorities = ReadCertificates("--tls-client-ca", options_.tls_client_ca);
  } catch (const Error&) {
    if (authority_faults_++ == kToleratedFaults)
      Log(Severity::kWarning, "revoked", {{"flag", "--tls-client-ca"}});
    throw;
  }
  authority_faults_ = 0;
  if (authorities == client_authorities_) return false;
  Require(provider_->UpdateRoot(authorities));
  client_authorities_ = std::move(authorities);
  return true;
}

}  // namespace p2o::service
