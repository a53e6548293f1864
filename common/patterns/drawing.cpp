// Patterns drawn a character a cell. Plaintext writes ".O."; a grid, as it is typed or saved from a
// spreadsheet, writes "0 X 0" or "0,1,0".
#include <algorithm>
#include <array>

#include "patterns/formats.hpp"

namespace life::patterns {
namespace {

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#')) return line.starts_with('!');
  // "#..#" and "#N/A,1,0" are rows gone wrong, and to skip them would lose cells.
  const std::string word = lower_case(take_until(line, " \t:").substr(1));
  return std::all_of(word.begin(), word.end(),
                     [](char symbol) { return symbol >= 'a' && symbol <= 'z'; });
}

// Whether any two symbols have no blank between them.
bool is_packed(std::string_view row) {
  const auto touch = [](char left, char right) { return !is_blank(left) && !is_blank(right); };
  return std::adjacent_find(row.begin(), row.end(), touch) != row.end();
}

PatternError not_a_cell(std::string_view text) {
  return PatternError{
      in_quotes(text) +
      " is not a cell; write . or 0 for dead and O or X for live, and start a comment with !"};
}

// The meaning of a symbol depends on which others the drawing uses, so this looks at all of it.
class Style {
 public:
  explicit Style(Lines lines) {
    while (const auto line = lines.next()) {
      if (is_comment(*line)) continue;
      for (const char symbol : trimmed(*line)) used_[static_cast<unsigned char>(symbol)] = true;
    }
  }

  // What stands between the cells of a table, in which an empty field is a dead cell.
  std::string_view delimiter() const {
    for (const std::string_view candidate : {",", ";", "\t"}) {
      if (uses(candidate)) return candidate;
    }
    return {};
  }

  bool is_plaintext() const { return !uses("01Xx"); }
  bool spells_out_dead_cells() const { return uses(".0") || letter_o_is_dead(); }

  bool is_alive(char symbol) const {
    switch (symbol) {
      case '.':
      case '0': return false;
      case '*':
      case '1':
      case 'X':
      case 'x': return true;
      case 'O':
      case 'o':
        if (letter_o_is_dead() && uses(".")) {
          throw PatternError("with both . and X in the pattern, O could be dead or live");
        }
        return !letter_o_is_dead();
      default: throw not_a_cell({&symbol, 1});
    }
  }

 private:
  bool uses(std::string_view symbols) const {
    return std::any_of(symbols.begin(), symbols.end(),
                       [this](char symbol) { return used_[static_cast<unsigned char>(symbol)]; });
  }

  // Beside X or 1, the letter O is a zero.
  bool letter_o_is_dead() const { return uses("Oo") && uses("Xx1"); }

  std::array<bool, 256> used_{};
};

class RowReader {
 public:
  RowReader(const Style& style, Canvas& canvas)
      : style_(style), delimiter_(style.delimiter()), canvas_(canvas) {
    canvas_.add_run(0, 0, 0, false);  // Leading empty rows are part of the pattern.
  }

  bool has_cells() const { return has_cells_; }

  void read(std::string_view line) {
    x_ = 0;
    if (!delimiter_.empty()) {
      read_fields(line);
    } else if (!trimmed(line).empty()) {
      read_symbols(trimmed(line));
      check_blanks_are_not_cells(line);
    }
    // An empty line is a dead row, but one above a typed grid is only space.
    if (has_cells_ || style_.is_plaintext() || !trimmed(line).empty()) ++y_;
  }

 private:
  void read_fields(std::string_view line) {
    // In a table that writes its dead cells, a tab at the start only indents.
    if (style_.spells_out_dead_cells() && delimiter_ == "\t") line = trimmed(line);
    while (!line.empty()) {
      std::string_view field = trimmed(take_until(line, delimiter_));
      if (field.size() >= 2 && field.starts_with('"') && field.ends_with('"')) {
        field = trimmed(field.substr(1, field.size() - 2));
      }
      if (field == "0.0" || field == "1.0") field.remove_suffix(2);
      if (is_packed(field)) throw not_a_cell(field);
      if (field.empty()) ++x_;
      read_symbols(field);
    }
  }

  void read_symbols(std::string_view symbols) {
    for (const char symbol : symbols) {
      if (is_blank(symbol)) continue;
      canvas_.add_run(x_++, y_, 1, style_.is_alive(symbol));
      has_cells_ = true;
    }
  }

  // Some people draw dead cells as spaces. Dropping those would give another pattern.
  void check_blanks_are_not_cells(std::string_view line) {
    const std::string_view row = trimmed(line);
    const bool has_gaps = std::any_of(row.begin(), row.end(), is_blank);
    bool is_unclear = has_gaps && is_packed(row);

    if (!style_.spells_out_dead_cells()) {
      const std::size_t indent = line.find_first_not_of(" \t");
      if (first_indent_ == std::string_view::npos) first_indent_ = indent;
      any_row_has_gaps_ |= has_gaps;
      any_row_is_packed_ |= is_packed(row);
      is_unclear = indent != first_indent_ || (any_row_has_gaps_ && any_row_is_packed_) ||
                   row.find("  ") != std::string_view::npos;
    }
    if (is_unclear) {
      throw PatternError(
          "the blanks here could be dead cells or only spacing; write . or 0 for dead");
    }
  }

  const Style& style_;
  std::string_view delimiter_;
  Canvas& canvas_;
  std::int64_t x_ = 0;
  std::int64_t y_ = 0;
  bool has_cells_ = false;
  std::size_t first_indent_ = std::string_view::npos;
  bool any_row_has_gaps_ = false;
  bool any_row_is_packed_ = false;
};

}  // namespace

void read_drawing(Reading& reading) {
  const Style style(reading.lines);
  RowReader rows(style, reading.canvas);
  while (const auto line = reading.lines.next()) {
    if (!is_comment(*line)) rows.read(*line);
  }
  if (!rows.has_cells()) throw PatternError("there is no pattern in this file");
}

}  // namespace life::patterns
