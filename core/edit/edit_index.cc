#include "core/edit/edit_index.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <mutex>
#include <utility>
#include <vector>

namespace terrane {
namespace {

// A leaf's place in the trie, the top bit first: its sizes, its centre along a Z-curve, and its digest.
using Path = std::array<uint64_t, 4>;
constexpr int kPathBits = 256;
// A subtree of up to this many leaves is one node, a bucket, and has one hash. Any larger one is a branch.
constexpr size_t kBucketLeaves = 16;

int BitOf(const Path& path, int bit) { return static_cast<int>(path[bit / 64] >> (63 - bit % 64) & 1); }

int FirstDifference(const Path& a, const Path& b) {
  for (int word = 0; word < kPathBits / 64; ++word) {
    if (a[word] != b[word]) return 64 * word + std::countl_zero(a[word] ^ b[word]);
  }
  return kPathBits;
}

uint64_t SizeClass(double metres) { return std::ilogb(std::clamp(metres, 0x1p-8, 0x1p50)) + 8; }

// The low 32 bits, with a zero between each two.
uint64_t Spread(uint64_t bits) {
  bits &= 0xFFFFFFFF;
  bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
  bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
  bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return (bits | bits << 1) & 0x5555555555555555;
}

Path PathOf(const EditLeaf& leaf) {
  const Box& box = leaf.box;
  const auto cell = [](double from, double to) {
    return static_cast<uint64_t>(std::clamp((from + to) / 2, -0x1p44, 0x1p44) + 0x1p45);
  };
  const uint64_t x = cell(box.min.x, box.max.x);
  const uint64_t z = cell(box.min.z, box.max.z);
  const double extent = std::max(box.max.x - box.min.x, box.max.z - box.min.z);
  const auto digest = std::bit_cast<std::array<uint64_t, 2>>(leaf.digest.bytes);
  return {SizeClass(leaf.width) << 56 | SizeClass(extent) / 2 << 48 | Spread(x >> 32) | Spread(z >> 32) << 1,
          Spread(x) | Spread(z) << 1, digest[0], digest[1]};
}

}  // namespace

struct EditIndex::Node {
  Path path{};          // That of any leaf under it.
  int bit = kPathBits;  // On which a branch's children differ.
  std::array<std::shared_ptr<const Node>, 2> children;
  std::vector<EditLeaf> leaves;  // Of a bucket, in the order of their paths.

  Box outer;  // Holds every leaf's box.
  Box inner;  // A box that "touches" this, though it may be inside out, touches every leaf's.
  double least_width = kInfinity;
  double most_width = 0;
  WaterProof proof;  // For all of its leaves.

  // Of a branch, worked out when first asked for. Those near the root, which every edit replaces, seldom are.
  mutable std::once_flag digested;
  mutable Key digest;

  bool is_bucket() const { return !leaves.empty(); }

  void Cover(const Box& more, const Box& common, double least, double most) {
    outer = outer.Union(more);
    inner = {{std::max(inner.min.x, common.min.x), std::max(inner.min.z, common.min.z)},
             {std::min(inner.max.x, common.max.x), std::min(inner.max.z, common.max.z)}};
    least_width = std::min(least_width, least);
    most_width = std::max(most_width, most);
  }
};

namespace {

using Node = EditIndex::Node;
using NodePtr = std::shared_ptr<const Node>;

struct Sorted {
  Path path;
  const EditLeaf* leaf;
};
using Run = std::span<const Sorted>;

void AppendSorted(std::span<const EditLeaf> leaves, std::vector<Sorted>& all) {
  for (const EditLeaf& leaf : leaves) all.push_back({PathOf(leaf), &leaf});
  if (!std::ranges::is_sorted(all, {}, &Sorted::path)) std::ranges::sort(all, {}, &Sorted::path);
  all.erase(
      std::unique(all.begin(), all.end(), [](const Sorted& a, const Sorted& b) { return a.path == b.path; }),
      all.end());
}

std::array<Run, 2> Halves(Run run, int bit) {
  const auto middle =
      std::ranges::partition_point(run, [bit](const Sorted& one) { return BitOf(one.path, bit) == 0; });
  return {Run(run.begin(), middle), Run(middle, run.end())};
}

NodePtr Bucket(std::vector<EditLeaf> leaves) {
  if (leaves.empty()) return nullptr;
  auto node = std::make_shared<Node>();
  node->path = PathOf(leaves[0]);
  node->outer = node->inner = leaves[0].box;
  node->proof = leaves[0].proof;
  for (const EditLeaf& leaf : leaves) {
    node->Cover(leaf.box, leaf.box, leaf.width, leaf.width);
    node->proof = node->proof.And(leaf.proof);
  }
  node->leaves = std::move(leaves);
  return node;
}

// REQUIRES: the paths of the two, of which either may be null, differ first on `bit`.
NodePtr Joined(int bit, NodePtr low, NodePtr high) {
  if (!low || !high) return low ? low : high;
  if (low->is_bucket() && high->is_bucket() && low->leaves.size() + high->leaves.size() <= kBucketLeaves) {
    std::vector<EditLeaf> leaves(low->leaves.size() + high->leaves.size());
    std::ranges::copy(high->leaves, std::ranges::copy(low->leaves, leaves.begin()).out);
    return Bucket(std::move(leaves));
  }
  auto node = std::make_shared<Node>();
  node->path = low->path;
  node->bit = bit;
  node->outer = low->outer;
  node->inner = low->inner;
  node->proof = low->proof.And(high->proof);
  node->children = {std::move(low), std::move(high)};
  for (const NodePtr& child : node->children)
    node->Cover(child->outer, child->inner, child->least_width, child->most_width);
  return node;
}

NodePtr Built(Run run) {
  if (run.size() > kBucketLeaves) {
    const int bit = FirstDifference(run.front().path, run.back().path);
    const auto [low, high] = Halves(run, bit);
    return Joined(bit, Built(low), Built(high));
  }
  std::vector<EditLeaf> leaves(run.size());
  std::ranges::transform(run, leaves.begin(), [](const Sorted& one) { return *one.leaf; });
  return Bucket(std::move(leaves));
}

NodePtr With(const NodePtr& node, Run run) {
  if (run.empty()) return node;
  if (node == nullptr) return Built(run);
  if (node->is_bucket()) {
    std::vector<Sorted> all(run.begin(), run.end());
    AppendSorted(node->leaves, all);
    return Built(all);
  }
  const int bit = std::min({node->bit, FirstDifference(node->path, run.front().path),
                            FirstDifference(node->path, run.back().path)});
  std::array<NodePtr, 2> sides;
  if (bit == node->bit) {
    sides = node->children;
  } else {
    sides[BitOf(node->path, bit)] = node;
  }
  const auto [low, high] = Halves(run, bit);
  return Joined(bit, With(sides[0], low), With(sides[1], high));
}

NodePtr Without(const NodePtr& node, std::span<const uint64_t> ids, const Box& area) {
  if (!node->outer.Touches(area)) return node;
  if (node->is_bucket()) {
    const auto stays = [&](const EditLeaf& leaf) {
      return !leaf.box.Touches(area) || !std::ranges::binary_search(ids, leaf.id);
    };
    if (std::ranges::all_of(node->leaves, stays)) return node;
    std::vector<EditLeaf> rest(std::ranges::count_if(node->leaves, stays));
    std::ranges::copy_if(node->leaves, rest.begin(), stays);
    return Bucket(std::move(rest));
  }
  const std::array rest = {Without(node->children[0], ids, area), Without(node->children[1], ids, area)};
  return rest == node->children ? node : Joined(node->bit, rest[0], rest[1]);
}

struct Query {
  Box box{{-kInfinity, -kInfinity}, {kInfinity, kInfinity}};
  double least_width = 0;

  bool Finds(const EditLeaf& leaf) const { return leaf.box.Touches(box) && leaf.width >= least_width; }
  bool FindsNone(const Node& node) const { return !node.outer.Touches(box) || node.most_width < least_width; }
  bool FindsAll(const Node& node) const { return node.inner.Touches(box) && node.least_width >= least_width; }
};

// Stops, and gives false, once `visit` does.
template <class Visit>
bool Walk(const Node* node, const Query& query, const Visit& visit) {
  if (node == nullptr || query.FindsNone(*node)) return true;
  return std::ranges::all_of(node->leaves,
                             [&](const EditLeaf& leaf) { return !query.Finds(leaf) || visit(leaf); }) &&
         Walk(node->children[0].get(), query, visit) && Walk(node->children[1].get(), query, visit);
}

void FindWorst(const Node* node, const Query& query, const Key& ground, WaterContact& worst) {
  if (node == nullptr || node->proof.On(ground) <= worst || query.FindsNone(*node)) return;
  for (const EditLeaf& leaf : node->leaves) {
    if (query.Finds(leaf)) worst = std::max(worst, leaf.proof.On(ground));
  }
  for (const NodePtr& child : node->children) FindWorst(child.get(), query, ground, worst);
}

// Hashes what a query finds as the tree of those leaves alone, whose buckets need not be this tree's.
class Digester {
 public:
  explicit Digester(const Query& query) : query_(query) {}

  Key Of(const Node& root) { return Closed(Find(root)); }

 private:
  // Either a branch's digest, or the last `few` of `open_`, which may yet share a bucket with others.
  struct Found {
    Key branch;
    size_t few = 0;

    bool empty() const { return few == 0 && branch == Key{}; }
  };

  Found Find(const Node& node) {
    if (query_.FindsNone(node)) return {};
    if (node.is_bucket()) {
      const size_t before = open_.size();
      for (const EditLeaf& leaf : node.leaves) {
        if (query_.Finds(leaf)) open_ += leaf.digest.view();
      }
      return {.few = (open_.size() - before) / sizeof(Key)};
    }
    if (!query_.FindsAll(node)) return FindInChildren(node);
    std::call_once(node.digested, [&] { node.digest = FindInChildren(node).branch; });
    return {node.digest};
  }

  Found FindInChildren(const Node& node) {
    const Found low = Find(*node.children[0]);
    const Found high = Find(*node.children[1]);
    if (low.empty() || high.empty()) return low.empty() ? high : low;
    if (low.few > 0 && high.few > 0 && low.few + high.few <= kBucketLeaves)
      return {.few = low.few + high.few};
    const Key second = Closed(high);
    return {MakeKey(Closed(low), second)};
  }

  Key Closed(const Found& found) {
    if (found.few == 0) return found.branch;
    const size_t start = open_.size() - found.few * sizeof(Key);
    const Key key = MakeKey(std::string_view(open_).substr(start));
    open_.resize(start);
    return key;
  }

  Query query_;
  std::string open_;
};

void Differences(const Node* a, const Node* b, const EditIndex::Visit& visit) {
  if (a == b) return;
  if (a != nullptr && b != nullptr && b->bit < a->bit) std::swap(a, b);
  if (a != nullptr && b != nullptr && !b->is_bucket() && FirstDifference(a->path, b->path) >= a->bit) {
    for (int side = 0; side < 2; ++side) {
      const Node* other = BitOf(b->path, a->bit) == side ? b : nullptr;
      Differences(a->children[side].get(), b->bit == a->bit ? b->children[side].get() : other, visit);
    }
    return;
  }
  // They share no more than a bucket's leaves.
  std::vector<const EditLeaf*> all;
  for (const Node* node : {a, b})
    Walk(node, {}, [&all](const EditLeaf& leaf) { return all.emplace_back(&leaf) != nullptr; });
  std::ranges::sort(all, {}, &EditLeaf::digest);
  for (size_t i = 0; i < all.size(); ++i) {
    if (i + 1 < all.size() && all[i]->digest == all[i + 1]->digest) {
      ++i;
    } else {
      visit(*all[i]);
    }
  }
}

}  // namespace

void EditIndex::Add(std::span<const EditLeaf> leaves) {
  std::vector<Sorted> sorted;
  AppendSorted(leaves, sorted);
  root_ = With(root_, sorted);
}

void EditIndex::Remove(std::span<const uint64_t> ids, const Box& area) {
  if (root_) root_ = Without(root_, ids, area);
}

Key EditIndex::Digest(const Box& box, double least_width) const {
  return root_ ? Digester({box, least_width}).Of(*root_) : Key{};
}

void EditIndex::ForEach(const Box& box, double least_width, const Visit& visit) const {
  Walk(root_.get(), {box, least_width}, [&visit](const EditLeaf& leaf) {
    visit(leaf);
    return true;
  });
}

bool EditIndex::HasMoreThan(size_t count, const Box& box, double least_width) const {
  return !Walk(root_.get(), {box, least_width}, [&count](const EditLeaf&) { return count-- > 0; });
}

WaterContact EditIndex::ContactWith(const Key& ground, const Box& box, double least_width) const {
  WaterContact worst = WaterContact::kNone;
  FindWorst(root_.get(), {box, least_width}, ground, worst);
  return worst;
}

void EditIndex::ForEachDifference(const EditIndex& other, const Visit& visit) const {
  Differences(root_.get(), other.root_.get(), visit);
}

}  // namespace terrane
