// Life 1.05, which places blocks of drawn rows, and Life 1.06, which lists live cells.
#include "patterns/formats.hpp"

namespace life::patterns {
namespace {

bool has_version(std::string_view text, std::string_view version) {
  Lines lines(text);
  while (const auto untrimmed = lines.next()) {
    std::string_view line = trimmed(*untrimmed);
    if (line.empty()) continue;
    if (!line.starts_with('#')) break;
    if (lower_case(take_until(line, " \t")) == "#life") return trimmed(line).starts_with(version);
  }
  return false;
}

Coordinates coordinates_in(std::string_view text) {
  const auto coordinates = to_coordinates(text);
  if (!coordinates) throw PatternError("expected two numbers, x and y, not " + in_quotes(text));
  return *coordinates;
}

void read_remark(std::string_view line, Reading& reading) {
  const std::string_view word = take_until(line, " \t");
  if (word == "#R" || word == "#r") reading.set_rule(line);
  if (word == "#I") throw PatternError("#I includes another pattern, which only XLife can do");
}

void read_row(std::string_view row, Coordinates start, Canvas& canvas) {
  for (const char symbol : row) {
    if (!contains(".*Oo", symbol)) {
      throw PatternError(in_quotes({&symbol, 1}) +
                         " has no meaning in Life 1.05; a cell is . (dead) or * (live)");
    }
    canvas.add_run(start.x++, start.y, 1, symbol != '.');
  }
}

}  // namespace

bool is_life_105(std::string_view text) {
  if (has_version(text, "1.05")) return true;
  // XLife's files have the blocks but no version.
  Lines lines(text);
  while (const auto untrimmed = lines.next()) {
    std::string_view line = trimmed(*untrimmed);
    if (take_until(line, " \t") == "#P") return true;
  }
  return false;
}

void read_life_105(Reading& reading) {
  Coordinates next_row;
  while (const auto untrimmed = reading.lines.next()) {
    const std::string_view line = trimmed(*untrimmed);
    if (line == "#P") {
      next_row = {};
    } else if (line.starts_with("#P") && (is_digit(line[2]) || contains(" \t-", line[2]))) {
      next_row = coordinates_in(line.substr(2));
    } else if (line.starts_with('#')) {
      read_remark(line, reading);
    } else if (!line.empty()) {
      read_row(line, next_row, reading.canvas);
      ++next_row.y;
    }
  }
  reading.pattern.position = reading.canvas.origin();
}

bool is_life_106(std::string_view text) { return has_version(text, "1.06"); }

void read_life_106(Reading& reading) {
  while (const auto untrimmed = reading.lines.next()) {
    const std::string_view line = trimmed(*untrimmed);
    if (line.starts_with('#')) {
      read_remark(line, reading);
    } else if (!line.empty()) {
      const Coordinates cell = coordinates_in(line);
      reading.canvas.add_run(cell.x, cell.y, 1, true);
    }
  }
  reading.pattern.position = reading.canvas.origin();
}

}  // namespace life::patterns
