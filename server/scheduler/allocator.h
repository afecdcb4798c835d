// How the process reuses freed memory, and when it goes back to the system. Without glibc, the allocator
// decides.
#pragma once

#include <chrono>
#include <cstdint>

namespace terrane {

// Makes the process keep freed grids for reuse. glibc would hand them back to the kernel, and faulting their
// pages in again costs more than filling them. Every Scheduler calls this.
void TuneAllocatorForGrids();

// Gives the process one heap for each worker and one more, unless MALLOC_ARENA_MAX is set. glibc would make
// eight for each core, and what is freed in one is of no use to the rest, so their half-empty pages add up
// for hours. Call it before starting threads.
void LimitHeaps(int workers);

// glibc keeps all that is freed below the top of a heap, so a process would stay at its peak for ever.
class FreedMemory {
 public:
  // Call it every second or so. It acts once much has been freed, by any part of the program. A `busy`
  // process keeps more, since it will use it again. Says whether it acted.
  bool GiveBack(bool busy);

 private:
  // The least that has been resident and not in use since the last time: code, stacks and parts of pages.
  int64_t least_spare_ = 0;
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace terrane
