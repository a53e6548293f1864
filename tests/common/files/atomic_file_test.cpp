#include "files/atomic_file.hpp"

#include <gtest/gtest.h>

#include "scratch.hpp"

namespace life::files {
namespace {

namespace fs = std::filesystem;
using namespace life::testing;
using Names = std::set<std::string>;

TEST(AtomicFile, KeepsTheOldFileUntilItIsCommitted) {
  const ScratchFolder folder;
  write_file(folder / "a", "old");
  AtomicFile file(folder / "a");
  file.write(std::string(100'000, 'x'));
  EXPECT_EQ(contents_of(folder / "a"), "old");
  file.commit();
  EXPECT_EQ(contents_of(folder / "a"), std::string(100'000, 'x'));
  EXPECT_EQ(folder.names(), Names{"a"});
}

TEST(AtomicFile, LeavesNothingIfItIsNeverCommitted) {
  const ScratchFolder folder;
  AtomicFile(folder / "a").write("half");
  EXPECT_EQ(folder.names(), Names{});
}

TEST(AtomicFile, WritesThroughALinkAndKeepsPermissions) {
  const ScratchFolder folder;
  const fs::perms private_to_owner = fs::perms::owner_read | fs::perms::owner_write;
  write_file(folder / "a", "old");
  fs::permissions(folder / "a", private_to_owner);
  fs::create_symlink("a", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(contents_of(folder / "a"), "new");
  EXPECT_EQ(fs::status(folder / "a").permissions(), private_to_owner);
}

TEST(AtomicFile, NamesTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_TRUE(refuses([&] { write_file(folder / "no/a", ""); }, "no/a: No such file or directory"));
  EXPECT_TRUE(refuses([&] { write_file(folder.path(), ""); }, "Is a directory"));
}

}  // namespace
}  // namespace life::files
