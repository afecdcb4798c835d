#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "core/step/step.h"

namespace terrane {

// A step for a search that finds out its inputs one by one, and would take quadratic time if it began again
// after each. `start()` gives a std::unique_ptr to the work, whose `T Resume(StepContext&)` is called on each
// run. The work is kept while it waits for inputs. Its result must not depend on where it had to wait.
template <class T, class Start>
Step<T> MakeResumedStep(const StepInfo& info, Start start) {
  struct Waiting {
    std::mutex mutex;
    decltype(start()) work;
  };
  return MakeStep<T>(info,
                     [start = std::move(start), waiting = std::make_shared<Waiting>()](StepContext& context) {
                       const std::lock_guard lock(waiting->mutex);
                       auto work = waiting->work ? std::move(waiting->work) : start();
                       T result = work->Resume(context);
                       if (context.waiting()) waiting->work = std::move(work);
                       return result;
                     });
}

}  // namespace terrane
