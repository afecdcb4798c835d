// With libFuzzer, a program that searches for inputs that break a target. Without, one that tries the
// target's seeds and the files that it is given. Limits are in CPU time, so that they mean the same on a busy
// machine.
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/fuzz/fuzz.h"
#include "tests/support/shared_data.h"

namespace terrane::fuzz {
namespace {

void TryWithinLimit(std::string_view input) {
  constexpr itimerval kLimit = {.it_value = {.tv_sec = 60}};
  [[maybe_unused]] static const auto previous = std::signal(SIGPROF, [](int) { std::abort(); });
  setitimer(ITIMER_PROF, &kLimit, nullptr);
  Try(input);
}

}  // namespace
}  // namespace terrane::fuzz

#ifdef TERRANE_FUZZ

// Adds the seeds to the corpus, whose folder is the last argument.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : terrane::fuzz::Seeds())
    std::ofstream(corpus / ("seed-" + std::to_string(++number)), std::ios::binary) << seed;
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// Now and then swaps a decimal number for an extreme one, which changes of single bytes seldom reach.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  constexpr std::string_view kNumbers[] = {
      "0",     "1",      "-1",         "2",          "0.01",
      "0.999", "1e-30",  "5e-324",     "90",         "360",
      "16384", "-16384", "65536",      "1e6",        "1e8",
      "5e12",  "-5e12",  "2147483647", "4294967296", "9223372036854775807",
      "3e38",  "1e308",  "inf",        "-inf",       "nan"};
  constexpr std::string_view kDigits = "0123456789.-";
  std::minstd_rand random(seed);
  std::string text(reinterpret_cast<const char*>(data), size);
  const size_t digit = text.find_first_of(kDigits.substr(0, 10), random() % (size + 1));
  if (digit == std::string::npos || random() % 3 != 0) return LLVMFuzzerMutate(data, size, max_size);
  const size_t start = text.find_last_not_of(kDigits, digit) + 1;
  text.replace(start, text.find_first_not_of(kDigits, digit) - start,
               kNumbers[random() % std::size(kNumbers)]);
  return text.copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const seconds = std::getenv("TERRANE_FUZZ_SECONDS");
  tms ticks{};
  times(&ticks);
  const auto used =
      (ticks.tms_utime + ticks.tms_stime + ticks.tms_cutime + ticks.tms_cstime) / sysconf(_SC_CLK_TCK);
  // libFuzzer takes this signal as a request to finish.
  if (seconds != nullptr && used >= std::atoi(seconds)) std::raise(SIGUSR1);
  terrane::fuzz::TryWithinLimit({reinterpret_cast<const char*>(data), size});
  return 0;
}

#else

int main(int argc, char** argv) {
  for (const std::string& seed : terrane::fuzz::Seeds()) terrane::fuzz::TryWithinLimit(seed);
  for (int i = 1; i < argc; ++i) {
    std::fprintf(stderr, "%s\n", argv[i]);
    terrane::fuzz::TryWithinLimit(terrane::ReadFileBytes(argv[i]));
  }
}

#endif
