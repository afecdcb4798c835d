#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "core/base/math.h"
#include "core/edit/water_proof.h"
#include "core/step/key.h"
#include "core/tile/address.h"

namespace terrane {

// One box of one edit: all that keys need, so that an edit is read only when a tile is made from it.
struct EditLeaf {
  Key digest;  // Of what it does, of its place in the order, and of which of its boxes this is.
  Box box;
  double width = 0;
  uint64_t id = 0;
  WaterProof proof;
};

// Edits by place and size. Copies share all that they have in common, so each revision can keep its own, and
// any number of threads may read one.
//
// It is a Merkle tree over a radix trie, whose shape depends only on what it holds. The digest of the edits
// near a box is the root that a tree of those alone would have: no other edit can change it, and finding it
// costs only the nodes that the box's edge cuts.
class EditIndex {
 public:
  using Visit = std::function<void(const EditLeaf&)>;

  void Add(std::span<const EditLeaf> leaves);
  // Takes out the leaves that touch `area` and have one of these ids, which are in order.
  void Remove(std::span<const uint64_t> ids, const Box& area);

  bool empty() const { return root_ == nullptr; }

  // Of the leaves that touch `box` and are at least this wide. All zero if there is none.
  Key Digest(const Box& box, double least_width = 0) const;
  // Those leaves, in the order in which they are quickest to Add.
  void ForEach(const Box& box, double least_width, const Visit& visit) const;
  bool HasMoreThan(size_t count, const Box& box, double least_width) const;
  // The most that any of those leaves may do to the water of the ground that has this digest.
  WaterContact ContactWith(const Key& ground, const Box& box, double least_width) const;

  // Visits all that only one of the two holds.
  void ForEachDifference(const EditIndex& other, const Visit& visit) const;

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

}  // namespace terrane
