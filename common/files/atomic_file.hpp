#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace life::files {

// A file that appears whole or not at all. Bytes go to a hidden draft beside it, which commit()
// renames; until then an older file of that name is untouched. Every failure throws
// std::runtime_error with one line that names the file and the cause.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  [[noreturn]] void fail(int error_number) const;

  std::filesystem::path path_;    // As the user gave it, for messages.
  std::filesystem::path target_;  // With links followed, so that a link stays a link.
  std::filesystem::path draft_;   // Empty once there is nothing to clean up.
  std::unique_ptr<std::FILE, Close> stream_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// Removes the drafts of all open files, and blocks for good any thread that would start or commit
// one. For a program that is about to die of a signal.
void abandon_drafts();

}  // namespace life::files
