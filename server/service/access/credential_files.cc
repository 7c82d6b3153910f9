#include "service/access/credential_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

namespace p2o::service {
namespace {

template <auto kFree>
struct Free {
  void operator()(auto* object) const { kFree(object); }
};

template <typename Object, auto kFree>
using Owned = std::unique_ptr<Object, Free<kFree>>;

std::string ReadText(std::string_view flag, const std::string& path) {
  constexpr size_t kMaxBytes = 4 << 20;
  constexpr size_t kStepBytes = 4096;
  const Owned<std::FILE, std::fclose> file(std::fopen(path.c_str(), "rbe"));
  std::string text;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const size_t start = text.size();
    if (start > kMaxBytes) throw BadCredentials(flag, path, "is larger than 4 MiB", "Check the path.");
    text.resize(start + kStepBytes);
    text.resize(start + std::fread(text.data() + start, 1, kStepBytes, file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw BadCredentials(flag, path, Format("cannot be read: {}", std::generic_category().message(errno)),
                         "Check the path and its permissions.");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw BadCredentials(flag, path, "is UTF-16 text", "Save it as UTF-8.");
  }
  return std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"));
}

// Null if `pem` holds no such object, or only an encrypted one.
template <typename Object, auto kRead, auto kFree>
Owned<Object, kFree> Parse(const std::string& pem) {
  const Owned<BIO, BIO_free> source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  pem_password_cb* const no_password = [](char*, int, int, void*) { return -1; };
  Owned<Object, kFree> object(kRead(source.get(), nullptr, no_password, nullptr));
  ERR_clear_error();
  return object;
}

// Takes the first word off `line`, if it passes `test` and more follows.
std::string_view TakeWordIf(std::string_view& line, bool (*test)(std::string_view)) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  if (word.size() == line.size() || !test(word)) return {};
  line = absl::StripAsciiWhitespace(line.substr(word.size()));
  return word;
}

}  // namespace

Error BadCredentials(std::string_view flag, const std::string& path, std::string_view fault,
                     std::string remedy) {
  return {Reason::kBadCredentials, Format("{} {} {}", flag, Quoted(path), fault), std::move(remedy)};
}

TokenFile ReadTokenFile(const std::string& path) {
  constexpr std::string_view kFlag = "--token-file";
  std::string text;
  try {
    text = ReadText(kFlag, path);
  } catch (const Error& error) {
    return {.fault = error};
  }
  TokenFile file;
  int number = 0;
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view name = TakeWordIf(line, [](std::string_view word) { return word.ends_with(':'); });
    TakeWordIf(line, [](std::string_view word) { return absl::EqualsIgnoreCase(word, "Bearer"); });
    if (std::ranges::all_of(line, absl::ascii_isgraph) && !(name.empty() && line.ends_with(':'))) {
      file.tokens.push_back(
          {std::string(line), {.name = Printable(absl::StripSuffix(name, ":")), .line = number}});
    } else if (!file.fault) {
      file.fault = BadCredentials(
          kFlag, path, Format("has a space, a character outside ASCII or only a name on line {}", number),
          "Write TOKEN or NAME: TOKEN on each line, with a token such as from `openssl rand -hex 32`.");
    }
  }
  return file;
}

std::vector<std::string> ReadTokens(const std::string& path) {
  TokenFile file = ReadTokenFile(path);
  if (file.fault) throw Error(*file.fault);
  std::vector<std::string> secrets;
  secrets.reserve(file.tokens.size());
  for (Token& token : file.tokens) secrets.push_back(std::move(token.secret));
  return secrets;
}

std::string ReadCertificates(std::string_view flag, const std::string& path) {
  std::string pem = ReadText(flag, path);
  if (!Parse<X509, PEM_read_bio_X509, X509_free>(pem)) {
    throw BadCredentials(flag, path, "holds no PEM certificate",
                         "Give a file with a line -----BEGIN CERTIFICATE-----.");
  }
  return pem;
}

Identity ReadIdentity(const std::string& certificate_path, const std::string& key_path) {
  constexpr std::string_view kKeyFlag = "--tls-key";
  Identity identity{.certificates = ReadCertificates("--tls-cert", certificate_path),
                    .key = ReadText(kKeyFlag, key_path)};
  const auto key = Parse<EVP_PKEY, PEM_read_bio_PrivateKey, EVP_PKEY_free>(identity.key);
  if (!key) {
    throw BadCredentials(kKeyFlag, key_path, "holds no unencrypted PEM private key",
                         "Give the certificate's key, without a passphrase.");
  }
  const auto certificate = Parse<X509, PEM_read_bio_X509, X509_free>(identity.certificates);
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    ERR_clear_error();
    throw BadCredentials(kKeyFlag, key_path, "is not the key of the first certificate in --tls-cert",
                         "Give a certificate and a key that belong together.");
  }
  return identity;
}

}  // namespace p2o::service
