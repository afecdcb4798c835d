#include "server/access/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "core/base/status_macros.h"
#include "support/files.h"

namespace terrane {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

absl::StatusOr<std::string> ReadPem(const std::string& file) {
  TERRANE_ASSIGN_OR_RETURN(std::string text, ReadFile(file, kMaxPemBytes));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

Owned<BIO> Reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_vfree};
}

// Without it, OpenSSL would ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

Owned<X509> FirstCertificate(const std::string& pem) {
  return {PEM_read_bio_X509(Reading(pem).get(), nullptr, NoPassword, nullptr), X509_free};
}

absl::Status Refuse(const std::string& file, std::string_view why) {
  ERR_clear_error();
  return absl::InvalidArgumentError(fmt::format("{} {}", file, why));
}

}  // namespace

absl::StatusOr<TlsKeys> LoadTlsKeys(const std::string& certificate_file, const std::string& key_file,
                                    const std::string& client_ca_file) {
  constexpr std::string_view kNoCertificate = "holds no certificate in PEM (-----BEGIN CERTIFICATE-----)";
  TlsKeys keys;
  TERRANE_ASSIGN_OR_RETURN(keys.certificates, ReadPem(certificate_file));
  const Owned<X509> certificate = FirstCertificate(keys.certificates);
  if (!certificate) return Refuse(certificate_file, kNoCertificate);
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) < 0)
    return Refuse(certificate_file, "holds a certificate that has expired");

  TERRANE_ASSIGN_OR_RETURN(keys.key, ReadPem(key_file));
  const Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(Reading(keys.key).get(), nullptr, NoPassword, nullptr),
                            EVP_PKEY_free);
  if (!key) return Refuse(key_file, "holds no private key in PEM, or one that needs a password");
  if (X509_check_private_key(certificate.get(), key.get()) != 1)
    return Refuse(key_file, "is not the key of the first certificate in " + certificate_file);

  if (client_ca_file.empty()) return keys;
  TERRANE_ASSIGN_OR_RETURN(keys.client_authorities, ReadPem(client_ca_file));
  if (!FirstCertificate(keys.client_authorities)) return Refuse(client_ca_file, kNoCertificate);
  return keys;
}

}  // namespace terrane
