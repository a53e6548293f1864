#include "checks/source_lines.hpp"

#include <algorithm>
#include <fstream>
#include <regex>

#include "checks/session.hpp"

namespace life::checks {
namespace {

using cuda_emulator::report::SourceFile;
using cuda_emulator::report::SourceLine;

// The worker only names the file. What is read is always the session's own copy.
std::optional<SourceFile> if_students(const std::string& path) {
  const std::string name = session().source.filename();
  if (!path.ends_with("/" + name)) return std::nullopt;
  return SourceFile{name, session().source};
}

// A worker sends a place in device code as its line in the student's file.
std::vector<cuda_emulator::Place> in_device_code(std::uint32_t entry) {
  return {{session().source, static_cast<int>(entry - cuda_emulator::device_code)}};
}

SourceLine numbered(int line) { return {{session().source.filename(), session().source}, line}; }

int number_of(const std::optional<SourceLine>& line) { return line ? line->number : 0; }

}  // namespace

const cuda_emulator::report::SourceLines& students_source() {
  static const cuda_emulator::report::SourceLines lines(session().program, if_students,
                                                        in_device_code);
  return lines;
}

std::vector<int> students_lines(const std::vector<std::uint32_t>& addresses) {
  std::vector<int> lines;
  lines.reserve(addresses.size());
  for (const std::uint32_t address : addresses) {
    lines.push_back(number_of(students_source().at(address)));
  }
  return lines;
}

int students_line(const cuda_emulator::Site& site) {
  return number_of(students_source().innermost(site));
}

int first_line_with(const char* regular_expression) {
  constexpr std::size_t longest_line = 300;  // std::regex recurses for each character.
  const std::regex pattern(regular_expression);
  std::ifstream source(session().source);
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    if (std::regex_search(line.substr(0, std::min(line.find("//"), longest_line)), pattern))
      return number;
  }
  return 0;
}

std::string place_of(int line) { return numbered(line).place(); }
std::string source_text(int line) { return numbered(line).text(); }

}  // namespace life::checks
