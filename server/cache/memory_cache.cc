#include "server/cache/memory_cache.h"

#include <iterator>

namespace terrane {

const MemoryCache::Entry* MemoryCache::Touch(const Key& key) {
  const auto found = index_.find(key);
  if (found == index_.end()) return nullptr;
  std::list<Entry>& entries = ShelfFor(found->second->costly).entries;
  entries.splice(entries.begin(), entries, found->second);
  return &*found->second;
}

Product MemoryCache::Get(const Key& key) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = Touch(key);
  if (entry == nullptr) return {};
  ++hits_;
  return entry->product;
}

void MemoryCache::MakeRoom(size_t charge, std::list<Entry>& evicted) {
  const size_t budget = capacity_ + borrowed_;
  while (bytes() + charge > budget) {
    const bool from_costly = ShelfFor(false).entries.empty() || ShelfFor(true).bytes > budget / 3 * 2;
    Shelf& shelf = ShelfFor(from_costly);
    const auto oldest = std::prev(shelf.entries.end());
    shelf.bytes -= oldest->product.bytes + kEntryOverhead;
    index_.erase(oldest->key);
    evicted.splice(evicted.end(), shelf.entries, oldest);
  }
}

void MemoryCache::Borrow(size_t bytes) {
  std::list<Entry> evicted;
  const std::lock_guard lock(mutex_);
  borrowed_ = bytes;
  MakeRoom(0, evicted);
}

void MemoryCache::Put(const Key& key, const Product& product, bool costly) {
  const size_t charge = product.bytes + kEntryOverhead;
  if (charge > capacity_) return;
  // Declared before the lock, so that large products are freed after it is released.
  std::list<Entry> evicted;
  const std::lock_guard lock(mutex_);
  if (Touch(key) != nullptr) return;
  MakeRoom(charge, evicted);
  Shelf& shelf = ShelfFor(costly);
  shelf.entries.push_front({key, product, costly});
  shelf.bytes += charge;
  index_.emplace(key, shelf.entries.begin());
}

void MemoryCache::Clear() {
  std::array<Shelf, 2> evicted;
  const std::lock_guard lock(mutex_);
  index_.clear();
  evicted.swap(shelves_);
}

MemoryCache::Stats MemoryCache::stats() const {
  const std::lock_guard lock(mutex_);
  return {.bytes = bytes(), .hits = hits_};
}

}  // namespace terrane
