#include "server/cache/disk_cache.h"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "tests/support/random_bytes.h"

namespace terrane {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBlock = 4096;

class DiskCacheTest : public testing::Test {
 protected:
  ~DiskCacheTest() override { fs::remove_all(folder); }

  std::shared_ptr<ByteCache> Open(size_t blocks) { return *OpenDiskCache(folder, blocks * kBlock); }
  fs::path FileOf(const Key& key) const { return folder / key.Hex().substr(0, 2) / key.Hex(); }
  size_t Files() const {
    return std::ranges::count_if(fs::recursive_directory_iterator(folder),
                                 [](const fs::directory_entry& entry) { return entry.is_regular_file(); });
  }

  const fs::path folder = fs::path(testing::TempDir()) / ("terrane-cache-" + std::to_string(getpid()));
};

TEST(CacheEntry, OpensAtAnySize) {
  for (const size_t size : {0, 1, 5000, (4 << 20) - 16, 4 << 20, 9 << 20}) {
    const std::string bytes = RandomBytes(size / 2, 1) + std::string(size - size / 2, 'x');
    EXPECT_TRUE(OpenEntry(MakeKey(1), SealEntry(MakeKey(1), bytes)) == bytes) << size;
  }
}

TEST(CacheEntry, NoDamageGivesOtherBytes) {
  const Key key = MakeKey(1);
  const std::string bytes = RandomBytes(100, 1) + std::string(100, 'x');
  const std::string entry = SealEntry(key, bytes);
  EXPECT_FALSE(OpenEntry(MakeKey(2), entry));
  EXPECT_FALSE(OpenEntry(key, entry + "x"));
  for (size_t size = 0; size < entry.size(); ++size) EXPECT_FALSE(OpenEntry(key, entry.substr(0, size)));
  for (size_t bit = 0; bit < 8 * entry.size(); ++bit) {
    std::string damaged = entry;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    EXPECT_EQ(OpenEntry(key, damaged).value_or(bytes), bytes) << "bit " << bit;
  }
}

TEST_F(DiskCacheTest, KeepsTheMostRecentlyUsedAcrossRestarts) {
  auto cache = Open(4);
  for (int i = 0; i < 6; ++i) cache->Put(MakeKey(i), RandomBytes(3000, i));
  EXPECT_EQ(Files(), 4);
  EXPECT_EQ(cache->stats().bytes, 4 * kBlock);
  EXPECT_FALSE(cache->Get(MakeKey(1)));
  for (int i = 2; i < 6; ++i) {
    fs::last_write_time(FileOf(MakeKey(i)), fs::file_time_type::clock::now() - std::chrono::hours(9 - i));
  }
  EXPECT_TRUE(cache->Get(MakeKey(2)));

  cache = Open(2);
  EXPECT_EQ(Files(), 2);
  EXPECT_EQ(cache->Get(MakeKey(2)), RandomBytes(3000, 2));
  EXPECT_EQ(cache->Get(MakeKey(5)), RandomBytes(3000, 5));
}

TEST_F(DiskCacheTest, AnotherKeysFileOrACutOneIsAMiss) {
  const auto cache = Open(9);
  for (int i = 0; i < 2; ++i) cache->Put(MakeKey(i), RandomBytes(3000, i));
  fs::copy_file(FileOf(MakeKey(0)), FileOf(MakeKey(1)), fs::copy_options::overwrite_existing);
  fs::resize_file(FileOf(MakeKey(0)), 1000);
  EXPECT_FALSE(cache->Get(MakeKey(0)));
  EXPECT_FALSE(cache->Get(MakeKey(1)));
  EXPECT_EQ(cache->stats().errors, 2);
  EXPECT_EQ(Files(), 0);
}

TEST_F(DiskCacheTest, GoesOnWhenItsFolderIsDeleted) {
  const auto cache = Open(9);
  cache->Put(MakeKey(1), "one");
  fs::remove_all(folder);
  EXPECT_FALSE(cache->Get(MakeKey(1)));
  cache->Put(MakeKey(1), "one");
  EXPECT_EQ(cache->Get(MakeKey(1)), "one");
}

TEST_F(DiskCacheTest, ClearsWhatACrashLeftAndNothingElse) {
  fs::create_directories(folder);
  std::ofstream(folder / "notes.txt") << "mine";
  std::ofstream(folder / "0a-1-1.unfinished") << "half";
  Open(0);
  EXPECT_EQ(Files(), 1);
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

TEST_F(DiskCacheTest, AWriteThatFailsHalfWayLeavesNothing) {
  const auto cache = Open(99);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  cache->Put(MakeKey(1), RandomBytes(50000, 1));
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(cache->stats().errors, 1);
  EXPECT_EQ(Files(), 0);
  cache->Put(MakeKey(1), RandomBytes(50000, 1));
  EXPECT_EQ(cache->Get(MakeKey(1)), RandomBytes(50000, 1));
}

}  // namespace
}  // namespace terrane
