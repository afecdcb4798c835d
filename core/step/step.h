// A step is a pure function with a key: a tile, or something that tiles are made from.
//
// A step names its inputs by asking for them (StepContext::Need). If one is not ready, the step returns
// early, and whoever runs it makes the missing inputs and runs it again from the top. So nothing blocks, the
// list of inputs cannot disagree with the code that reads them, and a step that must look first, such as one
// that follows a river, simply asks again. Ask for all that you can before testing stopped(), so that inputs
// are made in parallel, and ask before doing costly work, which a restart would repeat.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "core/step/key.h"

namespace terrane {

class StepContext;

// A step's result. Immutable, so any number of threads may share it.
struct Product {
  std::shared_ptr<const void> value;  // Null for "none".
  size_t bytes = 0;                   // What it costs a cache.
};

template <class T>
Product MakeProduct(T made) {
  auto value = std::make_shared<const T>(std::move(made));
  const size_t bytes = sizeof(T) + ByteSize(*value);
  return {std::move(value), bytes};
}

// A product as bytes, for caches outside the process.
struct ProductFormat {
  std::string (*write)(const void* value);
  Product (*read)(std::string_view bytes);  // None if they are not a product.
};

struct StepInfo {
  Key key;                   // Equal keys mean equal products.
  std::string_view name;     // A literal, for metrics: "height", "erosion_window".
  size_t working_bytes = 0;  // Roughly the most memory that one run holds.
  bool costly = false;       // Once started, worth finishing and caching even if nobody still waits.
  const ProductFormat* format = nullptr;  // Set if the product is worth keeping on disk.
  // Takes a fraction of a millisecond, which is less than a restart. So a runner may make it in the middle of
  // the step that asks for it, and two threads may then both make it.
  bool quick = false;
};

// A step of any type, as a scheduler sees it.
struct AnyStep {
  StepInfo info;
  // Thread-safe, and keeps alive all that it reads. Its result counts only if the context is not stopped().
  std::function<Product(StepContext&)> run;
};

template <class T>
struct Step : AnyStep {};

// `make` takes a StepContext& and returns a T, for which ByteSize(const T&) must exist.
template <class T, class Make>
Step<T> MakeStep(const StepInfo& info, Make make) {
  return {{info, [make = std::move(make)](StepContext& context) { return MakeProduct<T>(make(context)); }}};
}

// One run of one step. Not thread-safe.
class StepContext {
 public:
  virtual ~StepContext() = default;

  // The product of `input`, or null if it is not ready, in which case this run is stopped().
  template <class T>
  std::shared_ptr<const T> Need(const Step<T>& input) {
    Product product = Find(input);
    if (product.value == nullptr) waiting_ = true;
    return std::static_pointer_cast<const T>(std::move(product.value));
  }

  // Fails the step, unless it is also waiting: what goes wrong on incomplete inputs means nothing.
  void Fail(absl::Status status) {
    if (!waiting_) status_.Update(std::move(status));
  }

  // Whether this run's result will be thrown away. Once true it stays true: return anything, soon.
  bool stopped() const { return waiting_ || !status_.ok() || cancelled(); }

  bool waiting() const { return waiting_; }
  const absl::Status& status() const { return status_; }

 protected:
  // The product if it is ready. Otherwise none, and the runner notes that this step waits for `input`.
  virtual Product Find(const AnyStep& input) = 0;
  // True once nobody wants this run's result. Called often, so cheap.
  virtual bool cancelled() const { return false; }

 private:
  bool waiting_ = false;
  absl::Status status_;
};

}  // namespace terrane
