#include "patterns/scanning.hpp"

#include <algorithm>

namespace life::patterns {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& symbol : lower) {
    if (symbol >= 'A' && symbol <= 'Z') symbol = static_cast<char>(symbol - 'A' + 'a');
  }
  return lower;
}

std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view taken = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  constexpr std::int64_t huge = std::int64_t{1} << 58;
  text = trimmed(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !std::all_of(text.begin(), text.end(), is_digit)) return std::nullopt;
  std::int64_t value = 0;
  for (const char digit : text) value = std::min(value * 10 + (digit - '0'), huge);
  return negative ? -value : value;
}

std::optional<Coordinates> to_coordinates(std::string_view text) {
  text = trimmed(text);
  const auto x = to_integer(take_until(text, contains(text, ',') ? "," : " \t"));
  const auto y = to_integer(text);
  if (!x || !y) return std::nullopt;
  return Coordinates{*x, *y};
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 48;
  constexpr std::string_view hex = "0123456789ABCDEF";
  std::string shown = "\"";
  for (const char symbol : text.substr(0, longest)) {
    if (symbol >= ' ' && symbol <= '~') {
      shown += symbol;
    } else {
      shown += {'\\', 'x', hex[(symbol >> 4) & 15], hex[symbol & 15]};
    }
  }
  return shown + (text.size() > longest ? "...\"" : "\"");
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  const auto ends_line = [](char symbol) { return symbol == '\n' || symbol == '\r'; };
  const std::string_view line(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), ends_line));
  rest_.remove_prefix(line.size());
  // CR CR LF is what CRLF becomes when it is converted for Windows a second time.
  for (const std::string_view ending : {"\r\r\n", "\r\n", "\r", "\n"}) {
    if (rest_.starts_with(ending)) {
      rest_.remove_prefix(ending.size());
      break;
    }
  }
  ++number_;
  return line;
}

}  // namespace life::patterns
