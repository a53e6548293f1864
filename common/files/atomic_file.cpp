#include "files/atomic_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

namespace life::files {
namespace {

namespace fs = std::filesystem;

struct Drafts {
  std::mutex mutex;
  std::set<fs::path> paths;
  unsigned long started = 0;
};

Drafts& drafts() {
  static Drafts all;
  return all;
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status existing = fs::status(path_, error);
  if (fs::exists(existing) && !fs::is_regular_file(existing)) {
    // A pipe or a device is written in place: a rename would replace it with a plain file.
    stream_.reset(std::fopen(path_.c_str(), "wbe"));
    if (!stream_) fail(errno);
    return;
  }
  // A rename asks only the folder's permission, but a read-only file is one that the user keeps.
  if (fs::exists(existing) && access(path_.c_str(), W_OK) != 0) fail(errno);
  target_ = fs::weakly_canonical(path_, error);
  if (error) fail(error.value());

  const std::lock_guard lock(drafts().mutex);
  do {
    draft_ = target_.parent_path() / (".life-" + std::to_string(getpid()) + "-" +
                                      std::to_string(drafts().started++) + ".part");
    stream_.reset(std::fopen(draft_.c_str(), "wbxe"));
  } while (!stream_ && errno == EEXIST);
  if (!stream_) fail(errno);
  drafts().paths.insert(draft_);
  if (fs::exists(existing)) fs::permissions(draft_, existing.permissions(), error);
}

AtomicFile::~AtomicFile() {
  if (draft_.empty()) return;
  const std::lock_guard lock(drafts().mutex);
  unlink(draft_.c_str());
  drafts().paths.erase(draft_);
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail(errno);
}

void AtomicFile::commit() {
  // A full disk may show only now, when the last buffer is flushed.
  if (std::fclose(stream_.release()) != 0) fail(errno);
  if (draft_.empty()) return;
  const std::lock_guard lock(drafts().mutex);
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) fail(errno);
  drafts().paths.erase(draft_);
  draft_.clear();
}

void AtomicFile::fail(int error_number) const {
  throw std::runtime_error("cannot write " + path_.string() + ": " +
                           std::generic_category().message(error_number));
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

void abandon_drafts() {
  drafts().mutex.lock();
  for (const fs::path& draft : drafts().paths) unlink(draft.c_str());
}

}  // namespace life::files
