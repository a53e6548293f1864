// From addresses in a program to the lines of its author's files.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emulator/trace.hpp"

namespace cuda_emulator::report {

struct SourceFile {
  std::string name;  // As it is shown.
  std::string path;  // Where it is read.
};

struct SourceLine {
  SourceFile file;
  int number = 0;

  std::string place() const;  // "add.cu:41"
  // Without its indentation, and cut to fit a terminal.
  std::string text() const;
};

class SourceLines {
 public:
  // Is given a path from the debug information, and answers only for the author's own files.
  using OwnFile = std::optional<SourceFile> (*)(const std::string& path);
  using DevicePlaces = std::vector<Place> (*)(std::uint32_t entry);

  // A program that cannot be read, or has no debug information, has no lines.
  SourceLines(const std::string& program, OwnFile own_file, DevicePlaces device_places = nullptr);
  SourceLines(const SourceLines&) = delete;
  SourceLines& operator=(const SourceLines&) = delete;
  ~SourceLines();

  // For code that was inlined from elsewhere, this is the line of the call.
  std::optional<SourceLine> at(std::uint32_t address) const;
  std::optional<SourceLine> innermost(const Site& site) const;

 private:
  class DebugInformation;

  std::optional<SourceLine> first_own(const std::vector<Place>& places) const;

  std::unique_ptr<DebugInformation> debug_information_;
  OwnFile own_file_;
  DevicePlaces device_places_;
};

}  // namespace cuda_emulator::report
