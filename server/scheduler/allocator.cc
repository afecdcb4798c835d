#include "server/scheduler/allocator.h"

#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>

namespace terrane {

#ifdef __GLIBC__
namespace {

constexpr int64_t kSpareWhenIdle = int64_t{8} << 20;
constexpr int64_t kSpareWhenBusy = int64_t{64} << 20;
// Looking walks every free block with its heap locked, so it gets only a small share of the time.
constexpr int kPausePerLook = 50;

int64_t SpareBytes() {
  int64_t pages = 0;
  int64_t resident = 0;
  int64_t of_files = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident >> of_files;
  const struct mallinfo2 heaps = mallinfo2();
  return (resident - of_files) * sysconf(_SC_PAGESIZE) - static_cast<int64_t>(heaps.uordblks + heaps.hblkhd);
}

std::chrono::nanoseconds OwnCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void TuneAllocatorForGrids() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void LimitHeaps(int workers) {
  if (std::getenv("MALLOC_ARENA_MAX") == nullptr) mallopt(M_ARENA_MAX, workers + 1);
}

bool FreedMemory::GiveBack(bool busy) {
  if (std::chrono::steady_clock::now() < next_look_) return false;
  const std::chrono::nanoseconds before = OwnCpuTime();
  const int64_t spare = SpareBytes();
  next_look_ = std::chrono::steady_clock::now() + kPausePerLook * (OwnCpuTime() - before);
  least_spare_ = std::min(least_spare_, spare);
  if (spare - least_spare_ < (busy ? kSpareWhenBusy : kSpareWhenIdle)) return false;
  malloc_trim(0);
  least_spare_ = SpareBytes();
  return true;
}
#else
void TuneAllocatorForGrids() {}
void LimitHeaps(int /*workers*/) {}
bool FreedMemory::GiveBack(bool /*busy*/) { return false; }
#endif

}  // namespace terrane
