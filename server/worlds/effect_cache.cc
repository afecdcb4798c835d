#include "server/worlds/effect_cache.h"

#include <vector>

namespace terrane {
namespace {

constexpr size_t kGenerationBytes = size_t{32} << 20;

// An estimate. An effect holds what it read of its record, which may also be kept for the cache alone.
size_t MemoryOf(const EditRecord& edit, const Effect& effect) {
  constexpr size_t kPlainEffectBytes = 1200;
  const size_t vertices =
      effect.feature && effect.feature->line ? effect.feature->line->vertices().size() : 0;
  return kPlainEffectBytes + 3 * edit.bytes().size() + 2 * sizeof(Point) * vertices +
         sizeof(Box) * effect.pieces.size();
}

}  // namespace

EffectCache::Generation EffectCache::AddLocked(const Name& name, Entry entry) {
  young_bytes_ += MemoryOf(entry.edit, *entry.effect);
  young_.insert_or_assign(name, std::move(entry));
  if (young_bytes_ <= kGenerationBytes) return {};
  young_bytes_ = 0;
  return std::exchange(old_, std::exchange(young_, {}));
}

void EffectCache::Find(std::span<const EditRecord> edits, const Key& vocabulary,
                       std::span<EffectPtr> effects) {
  std::vector<Generation> dropped;
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; i < edits.size(); ++i) {
    const Name name{edits[i].bytes().data(), vocabulary.bytes};
    if (const auto young = young_.find(name); young != young_.end()) {
      effects[i] = young->second.effect;
    } else if (auto old = old_.extract(name)) {
      effects[i] = old.mapped().effect;
      if (Generation gone = AddLocked(name, std::move(old.mapped())); !gone.empty())
        dropped.push_back(std::move(gone));
    }
  }
}

void EffectCache::Add(const EditRecord& edit, const Key& vocabulary, EffectPtr effect) {
  Generation dropped;
  const std::lock_guard lock(mutex_);
  dropped = AddLocked({edit.bytes().data(), vocabulary.bytes}, {edit, std::move(effect)});
}

void EffectCache::Age() {
  Generation dropped;
  const std::lock_guard lock(mutex_);
  young_bytes_ = 0;
  dropped = std::exchange(old_, std::exchange(young_, {}));
}

}  // namespace terrane
