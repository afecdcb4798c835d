#include "core/step/inline_runner.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

struct Count {
  int64_t value = 0;
};
size_t ByteSize(const Count&) { return 0; }

// Asks for its second input only once it has the first, as a step that must look first does.
Step<Count> Fibonacci(int n, int& finished) {
  return MakeStep<Count>({.key = MakeKey("fibonacci", n)}, [n, &finished](StepContext& context) -> Count {
    if (n < 0) context.Fail(absl::InvalidArgumentError("negative"));
    if (n < 2) return {n};
    const auto first = context.Need(Fibonacci(n - 1, finished));
    if (context.stopped()) return {};
    const auto second = context.Need(Fibonacci(n - 2, finished));
    if (context.stopped()) return {};
    ++finished;
    return {first->value + second->value};
  });
}

TEST(InlineRunner, FinishesEachKeyOnce) {
  int finished = 0;
  EXPECT_EQ(ValueOf(InlineRunner().Run(Fibonacci(50, finished)))->value, 12586269025);
  EXPECT_EQ(finished, 49);
}

TEST(InlineRunner, PassesOnAFailure) {
  int finished = 0;
  EXPECT_THAT(InlineRunner().Run(Fibonacci(-1, finished)),
              FailsWith(absl::StatusCode::kInvalidArgument, "negative"));
}

TEST(Key, ValuesDoNotRunTogether) {
  EXPECT_NE(MakeKey("ab", "c"), MakeKey("a", "bc"));
  EXPECT_NE(MakeKey(1, 2), MakeKey(2, 1));
  EXPECT_EQ(MakeKey(0.0), MakeKey(-0.0));
}

TEST(Key, HashesWithSha256) {
  // The example in FIPS 180-2.
  EXPECT_EQ(Sha256Hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Key, IsReadBackFromItsHexAndFromNothingElse) {
  const std::string hex = "000102030405060708090a0b0c0d80ff";
  const Key key{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 128, 255}};
  EXPECT_EQ(key.Hex(), hex);
  EXPECT_EQ(Key::FromHex(hex), key);
  EXPECT_EQ(Key::FromHex("000102030405060708090A0B0C0D80FF"), key);
  for (const std::string& text :
       {std::string(), hex.substr(1), hex + "00", "g" + hex.substr(1), "0x" + hex.substr(2)})
    EXPECT_EQ(Key::FromHex(text), std::nullopt) << text;
}

}  // namespace
}  // namespace terrane
