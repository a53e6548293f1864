// What the tests of files, patterns and pictures share.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include "life/board.hpp"

namespace life::testing {

// An empty folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "life-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
      found.insert(entry.path().filename());
    }
    return found;
  }

 private:
  std::filesystem::path path_;
};

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

// A board's rows with a slash between them: ".O./..O/OOO".
inline std::string rows_of(const Board& board) {
  std::string rows;
  for (int y = 0; y < board.height(); ++y) {
    if (y > 0) rows += '/';
    for (int x = 0; x < board.width(); ++x) rows += board.get(x, y) ? 'O' : '.';
  }
  return rows;
}

// Passes if the action throws a std::runtime_error whose message has this text in it.
template <typename Action>
::testing::AssertionResult refuses(Action action, const std::string& text) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    if (std::string(error.what()).find(text) != std::string::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "expected: " << text << "\nmessage: " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was refused; expected: " << text;
}

}  // namespace life::testing
