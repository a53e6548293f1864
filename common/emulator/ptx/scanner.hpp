// Cuts PTX into words, numbers, strings and signs.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

#include "emulator/ptx/syntax.hpp"

namespace cuda_emulator::ptx {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { next(); }

  // Empty at the end.
  std::string_view peek() const { return token_; }
  bool at_number() const { return !token_.empty() && is_digit(token_.front()); }
  bool at_directive() const { return token_.starts_with('.'); }

  std::string_view take() {
    if (token_.empty()) fail("more");
    const std::string_view taken = token_;
    next();
    return taken;
  }
  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) fail(token);
  }
  void skip_past(std::string_view token) {
    while (take() != token) {
    }
  }
  std::string word() {
    if (token_.empty() || !is_in_word(token_.front()) || at_number()) fail("a name");
    return std::string(take());
  }

  // Of the next token.
  int line() {
    const auto unseen = text_.substr(counted_, end_ - counted_);
    counted_ = end_;
    return line_ += static_cast<int>(std::count(unseen.begin(), unseen.end(), '\n'));
  }

  [[noreturn]] void fail(std::string_view wanted) {
    throw Unsupported("PTX that has `" + std::string(token_.substr(0, 40)) + "` on line " +
                      std::to_string(line()) + ", in place of " + std::string(wanted));
  }

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%';
  }
  char at(std::size_t index) const { return index < text_.size() ? text_[index] : '\0'; }
  std::size_t after(std::string_view closer, std::size_t from) const {
    const std::size_t found = text_.find(closer, from);
    return found == std::string_view::npos ? text_.size() : found + closer.size();
  }

  void skip_blanks() {
    for (;;) {
      if (at(end_) == '/' && (at(end_ + 1) == '/' || at(end_ + 1) == '*')) {
        end_ = after(at(end_ + 1) == '/' ? "\n" : "*/", end_ + 2);
      } else if (std::isspace(static_cast<unsigned char>(at(end_))) != 0) {
        ++end_;
      } else {
        return;
      }
    }
  }

  void next() {
    skip_blanks();
    const std::size_t start = end_;
    const char first = at(start);
    if (start < text_.size()) ++end_;
    if (first == '"') end_ = after("\"", end_);
    // A word runs on through dots, and a directive ends at the next one.
    while (first == '.' || is_in_word(first)) {
      if (is_in_word(at(end_)) || (at(end_) == '.' && first != '.')) {
        ++end_;
      } else if (at(end_) == ':' && at(end_ + 1) == ':') {
        end_ += 2;
      } else {
        break;
      }
    }
    token_ = text_.substr(start, end_ - start);
  }

  std::string_view text_;
  std::string_view token_;
  std::size_t end_ = 0;
  std::size_t counted_ = 0;
  int line_ = 1;
};

}  // namespace cuda_emulator::ptx
