#include "support/command_line.h"

#include "tests/support/testing.h"

namespace terrane {
namespace {

TEST(CommandLine, ASwitchSetToFalseIsRefusedAndNotTakenAsOn) {
  int forced = 0;
  const auto run = [&forced](const Arguments& arguments) {
    forced += arguments.Has("--force") ? 1 : 0;
    return absl::OkStatus();
  };
  const Command program = {.name = "program", .options = {Option{"--force", "", "Go ahead"}}, .run = run};
  const auto status_with = [&program](const char* word) {
    const char* const words[] = {"program", word};
    return RunProgram(program, 2, words);
  };
  for (const char* word : {"--force=false", "--force=0", "--force=no"})
    EXPECT_EQ(status_with(word), 2) << word;
  EXPECT_EQ(forced, 0);
  for (const char* word : {"--force", "--force=true"}) EXPECT_EQ(status_with(word), 0) << word;
  EXPECT_EQ(forced, 2);
}

TEST(CommandLine, ANumberIsWithinItsRange) {
  Arguments arguments;
  arguments.Set("--speed", {"2.5"});
  EXPECT_EQ(ValueOf(arguments.Number("--speed", 0.5, 2.5)), 2.5);
  for (const char* text : {"0.25", "3", "nan", "inf", "2m", ""}) {
    arguments.Set("--speed", {text});
    EXPECT_THAT(arguments.Number("--speed", 0.5, 2.5),
                FailsWith(absl::StatusCode::kInvalidArgument, "allowed: a number from 0.5 to 2.5"));
  }
}

TEST(CommandLine, AFlagNamesAKeyAndAVariable) {
  EXPECT_EQ(KeyFor("--tls-client-key"), "tls_client_key");
  EXPECT_EQ(VariableFor("--tls-client-key"), "TERRANE_TLS_CLIENT_KEY");
}

}  // namespace
}  // namespace terrane
