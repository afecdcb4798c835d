#include "client/cpp/tokens.h"

#include "client/cpp/channel.h"
#include "core/base/status_macros.h"
#include "terrane/v1/token_service.pb.h"

namespace terrane::client {
namespace {

Token Read(const v1::Token& sent) {
  Token token{.id = sent.id(),
              .name = sent.name(),
              .create_time = sent.create_time(),
              .expire_time = sent.expire_time()};
  for (const v1::Grant& grant : sent.grants())
    token.grants.push_back({grant.world(), static_cast<Rights>(grant.rights())});
  return token;
}

}  // namespace

absl::StatusOr<Token> Tokens::Create(const std::vector<Grant>& grants, std::chrono::seconds lifetime,
                                     const std::string& name) const {
  if (!std::in_range<uint32_t>(lifetime.count()))
    return absl::InvalidArgumentError("a token's lifetime must be from 0 to 100 years");
  v1::CreateTokenRequest request;
  request.set_name(name);
  request.set_lifetime_seconds(static_cast<uint32_t>(lifetime.count()));
  for (const Grant& grant : grants) {
    v1::Grant& sent = *request.add_grants();
    sent.set_world(grant.world);
    sent.set_rights(static_cast<v1::Rights>(grant.rights));
  }
  v1::CreateTokenResponse response;
  TERRANE_RETURN_IF_ERROR(client_.channel().Call("/terrane.v1.TokenService/CreateToken", request, response));
  Token token = Read(response.token());
  token.secret = response.secret();
  return token;
}

absl::StatusOr<std::vector<Token>> Tokens::List() const {
  std::vector<Token> tokens;
  v1::ListTokensResponse page;
  TERRANE_RETURN_IF_ERROR(
      client_.channel().Stream("/terrane.v1.TokenService/ListTokens", v1::ListTokensRequest(), page, [&] {
        for (const v1::Token& sent : page.tokens()) tokens.push_back(Read(sent));
        return absl::OkStatus();
      }));
  return tokens;
}

absl::Status Tokens::Revoke(const std::string& id) const {
  v1::RevokeTokenRequest request;
  request.set_id(id);
  v1::RevokeTokenResponse response;
  return client_.channel().Call("/terrane.v1.TokenService/RevokeToken", request, response);
}

}  // namespace terrane::client
