#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "core/step/key.h"
#include "core/step/step.h"

namespace terrane {

// Keeps products by key within a budget of bytes, forgetting the least recently used. Thread-safe.
//
// Costly products age apart from cheap ones and may keep up to two thirds of the budget. Otherwise a run of
// tiles would flush the coarse erosion under them, which is read seldom and takes far longer to make again.
class MemoryCache {
 public:
  // Charged for each entry on top of Product::bytes, so that empty products are bounded too.
  static constexpr size_t kEntryOverhead = 160;

  struct Stats {
    size_t bytes = 0;
    uint64_t hits = 0;
  };

  explicit MemoryCache(size_t capacity) : capacity_(capacity) {}

  // The product, which stays valid after eviction, or none.
  Product Get(const Key& key);
  // A key that is present only counts as used. Does nothing if the product alone is over the budget.
  void Put(const Key& key, const Product& product, bool costly);
  void Clear();
  // Lets it hold this many bytes beyond its capacity, and forgets what no longer fits.
  void Borrow(size_t bytes);

  size_t capacity() const { return capacity_; }
  Stats stats() const;

 private:
  struct Entry {
    Key key;
    Product product;
    bool costly = false;
  };
  struct Shelf {
    std::list<Entry> entries;  // Most recently used first.
    size_t bytes = 0;
  };

  // Makes the entry the most recently used. Null if there is none.
  const Entry* Touch(const Key& key);
  // Moves entries to `evicted` until there is room for `charge` more bytes.
  void MakeRoom(size_t charge, std::list<Entry>& evicted);
  Shelf& ShelfFor(bool costly) { return shelves_[costly ? 1 : 0]; }
  size_t bytes() const { return shelves_[0].bytes + shelves_[1].bytes; }

  const size_t capacity_;
  mutable std::mutex mutex_;
  std::array<Shelf, 2> shelves_;
  absl::flat_hash_map<Key, std::list<Entry>::iterator, KeyHash> index_;
  size_t borrowed_ = 0;
  uint64_t hits_ = 0;
};

}  // namespace terrane
