// Each benchmark measures Terrane and a peer in one run, and reports the ratio.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace terrane {

struct BenchRow {
  std::string name;
  std::string peer;
  double ratio = 0;    // Higher is better.
  double target = 0;   // The least ratio that the project aims for. 0 for none.
  std::string detail;  // The measurements behind the ratio.
};

struct Bench {
  std::string fastnoise2;  // The path of that peer's shared library, or empty.
  std::function<void(BenchRow)> report;
  std::function<void(const std::string& what, const std::string& why)> skip;
};

// Seconds that this thread spends in `work`, which other processes disturb less than they do the clock.
double ThreadSeconds(const std::function<void()>& work);
// The same for all threads together.
double ProcessSeconds(const std::function<void()>& work);
double WallSeconds(const std::function<void()>& work);

inline double SecondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The least that each contender takes, taking turns for about `seconds` and at least `rounds` times. A
// contender returns its own time, and so can leave its set-up out.
std::vector<double> BestOf(const std::vector<std::function<double()>>& contenders, double seconds,
                           int rounds = 3);

// Seconds for libnoise to make 257 x 257 samples of 8-octave Perlin noise on one thread: the yardstick for
// other ratios. Measured once a run, as the best over several seconds.
double LibnoiseTileSeconds();

}  // namespace terrane
