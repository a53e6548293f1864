// Small tools for taking text apart. They work on bytes, because comments come in any encoding.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace life::patterns {

constexpr bool is_digit(char symbol) { return symbol >= '0' && symbol <= '9'; }
constexpr bool is_blank(char symbol) { return symbol == ' ' || symbol == '\t'; }
constexpr bool contains(std::string_view text, char symbol) {
  return text.find(symbol) != std::string_view::npos;
}

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

// Removes and returns the text before the first of the separators, and removes that too.
std::string_view take_until(std::string_view& text, std::string_view separators);

// The whole text as a signed number. One too long for 64 bits comes back as a merely huge one, so
// that it is refused as too large and not as nonsense.
std::optional<std::int64_t> to_integer(std::string_view text);

// Two numbers with blanks or a comma between them.
struct Coordinates {
  std::int64_t x = 0;
  std::int64_t y = 0;
};
std::optional<Coordinates> to_coordinates(std::string_view text);

// A file's text for a message: in quotes, cut short, and safe to print on a terminal.
std::string in_quotes(std::string_view text);

// The lines of a text, which may end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  std::optional<std::string_view> next();
  // Of the line that next() last returned, from 1.
  int number() const { return number_; }

 private:
  std::string_view rest_;
  int number_ = 0;
};

}  // namespace life::patterns
