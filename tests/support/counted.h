#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "core/step/step.h"

namespace terrane {

// Makes each input as it is asked for, and counts them by name.
class CountingContext final : public StepContext {
 public:
  std::map<std::string, int, std::less<>> made;

 private:
  Product Find(const AnyStep& input) override {
    if (!products_.contains(input.info.key)) {
      ++made[std::string(input.info.name)];
      Product product = input.run(*this);
      products_[input.info.key] = std::move(product);
    }
    return products_[input.info.key];
  }

  std::unordered_map<Key, Product, KeyHash> products_;
};

}  // namespace terrane
