#include "emulator/report/source_lines.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "emulator/format.hpp"

namespace cuda_emulator::report {
namespace dwarf {

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

// One compiled file.
class Unit {
 public:
  // dwarf_getscopes would miss a lambda, whose entry lies inside a function that its code does not.
  explicit Unit(Dwarf_Die root) : root_(root) {
    std::vector<Dwarf_Die> unvisited{root};
    while (!unvisited.empty()) {
      Dwarf_Die entry = unvisited.back();
      unvisited.pop_back();
      if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) inlined_calls_.push_back(entry);
      Dwarf_Die child;
      for (int end = dwarf_child(&entry, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        unvisited.push_back(child);
      }
    }
    std::reverse(inlined_calls_.begin(), inlined_calls_.end());
  }

  // The innermost first.
  std::vector<Place> places_of(Dwarf_Addr address) {
    Dwarf_Line* row = dwarf_getsrc_die(&root_, address);
    int line = 0;
    Dwarf_Files* files = nullptr;
    if (dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(&root_, &files, nullptr) != 0) return {};
    std::vector<Place> places{{absolute(dwarf_linesrc(row, nullptr, nullptr)), line}};
    for (Dwarf_Die& call : inlined_calls_) {
      if (dwarf_haspc(&call, address) != 1) continue;
      const char* file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr);
      places.push_back({absolute(file), static_cast<int>(number_of(call, DW_AT_call_line))});
    }
    return places;
  }

 private:
  std::string absolute(const char* path) {
    if (path == nullptr) return "";
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&root_, DW_AT_comp_dir, &attribute));
    return *path == '/' || folder == nullptr ? path : fmt::format("{}/{}", folder, path);
  }

  Dwarf_Die root_;
  std::vector<Dwarf_Die> inlined_calls_;  // Each after those inside it.
};

}  // namespace dwarf

using dwarf::Unit;

class SourceLines::DebugInformation {
 public:
  explicit DebugInformation(const std::string& program)
      : file_(open(program.c_str(), O_RDONLY | O_CLOEXEC)),
        dwarf_(file_ < 0 ? nullptr : dwarf_begin(file_, DWARF_C_READ)) {
    Dwarf_Die root;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
      units.emplace_back(root);
    }
  }
  DebugInformation(const DebugInformation&) = delete;
  DebugInformation& operator=(const DebugInformation&) = delete;
  ~DebugInformation() {
    dwarf_end(dwarf_);
    if (file_ >= 0) close(file_);
  }

  std::vector<Unit> units;

 private:
  int file_;
  Dwarf* dwarf_;
};

SourceLines::SourceLines(const std::string& program, OwnFile own_file, DevicePlaces device_places)
    : debug_information_(std::make_unique<DebugInformation>(program)),
      own_file_(own_file),
      device_places_(device_places) {}

SourceLines::~SourceLines() = default;

std::optional<SourceLine> SourceLines::at(std::uint32_t address) const {
  if (address >= device_code)
    return device_places_ != nullptr ? first_own(device_places_(address)) : std::nullopt;
  for (Unit& unit : debug_information_->units) {
    if (auto line = first_own(unit.places_of(address))) return line;
  }
  return std::nullopt;
}

std::optional<SourceLine> SourceLines::first_own(const std::vector<Place>& places) const {
  for (const Place& place : places) {
    const std::optional<SourceFile> file = own_file_(place.path);
    if (file && place.line > 0) return SourceLine{*file, place.line};
  }
  return std::nullopt;
}

std::optional<SourceLine> SourceLines::innermost(const Site& site) const {
  for (const std::uint32_t address : site) {
    if (auto line = at(address)) return line;
  }
  return std::nullopt;
}

std::string SourceLine::place() const { return fmt::format("{}:{}", file.name, number); }

std::string SourceLine::text() const {
  constexpr std::size_t longest = 100;
  std::ifstream lines(file.path);
  std::string content;
  for (int read = 0; read < number && std::getline(lines, content); ++read) {
  }
  content.erase(0, content.find_first_not_of(" \t"));
  content.erase(content.find_last_not_of(" \t\r") + 1);
  return content.size() <= longest ? content : content.substr(0, longest) + "...";
}

}  // namespace cuda_emulator::report
