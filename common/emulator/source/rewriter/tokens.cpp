#include "emulator/source/rewriter/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>
#include <utility>

namespace cuda_emulator::rewriter {
namespace {

bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte >= 0x80;
}

bool is_digit(char character) { return character >= '0' && character <= '9'; }

class Scanner {
 public:
  explicit Scanner(std::string_view source) : source_(source) {}

  std::vector<Token> scan() {
    std::vector<Token> tokens;
    while (position_ < source_.size()) {
      const std::size_t start = position_;
      const Token::Kind kind = scan_one();
      const std::string_view text = source_.substr(start, position_ - start);
      if (kind != Token::Kind::end) {
        tokens.push_back({kind, text, start, file_, line_});
      }
      line_ += static_cast<int>(std::count(text.begin(), text.end(), '\n'));
      // Nearly all of a preprocessed file is system headers, and only the next marker can end one.
      if (std::exchange(enters_system_header_, false)) {
        position_ = std::min(source_.find("\n# ", position_), source_.size() - 1) + 1;
      }
    }
    return tokens;
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return position_ + ahead < source_.size() ? source_[position_ + ahead] : '\0';
  }
  bool looking_at(std::string_view text) const {
    return source_.substr(position_).starts_with(text);
  }
  void skip_past(std::string_view closer, std::size_t from) {
    const std::size_t found = source_.find(closer, from);
    position_ = found == std::string_view::npos ? source_.size() : found + closer.size();
  }
  // Stops at `closer`, or at the end of the line if there is none.
  void skip_escaped_until(char closer) {
    while (position_ < source_.size() && peek() != closer && peek() != '\n') {
      if (looking_at("\\\r\n")) ++position_;
      position_ += peek() == '\\' ? 2 : 1;
    }
    position_ = std::min(position_, source_.size());
  }

  // Returns `end` for what is not a token.
  Token::Kind scan_one() {
    const char first = peek();
    if (looking_at("/*")) {
      skip_past("*/", position_ + 2);
    } else if (looking_at("//")) {
      skip_escaped_until('\n');
    } else if (first == '#') {
      scan_directive();
    } else if (std::isspace(static_cast<unsigned char>(first)) != 0) {
      ++position_;
    } else if (first == '"' || first == '\'') {
      ++position_;
      skip_escaped_until(first);
      if (peek() == first) ++position_;
      return Token::Kind::literal;
    } else if (is_word_character(first)) {
      return scan_word();
    } else {
      position_ += looking_at("::") || looking_at("->") ? 2 : 1;
      return Token::Kind::punctuation;
    }
    return Token::Kind::end;
  }

  Token::Kind scan_word() {
    const std::size_t start = position_;
    const bool is_number = is_digit(peek());
    while (is_word_character(peek()) || (is_number && (peek() == '.' || peek() == '\''))) {
      ++position_;
    }
    const std::string_view word = source_.substr(start, position_ - start);
    if (peek() == '"' &&
        (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R")) {
      const std::size_t open = std::min(source_.find('(', position_), source_.size());
      skip_past(")" + std::string(source_.substr(position_ + 1, open - position_ - 1)) + '"', open);
      return Token::Kind::literal;
    }
    return is_number ? Token::Kind::literal : Token::Kind::word;
  }

  // A line marker reads `# 12 "file" 1 3`, where the flag 3 means a system header.
  void scan_directive() {
    const std::size_t start = position_;
    skip_escaped_until('\n');
    const std::string_view line = source_.substr(start, position_ - start);
    const std::size_t open = line.find('"');
    const std::size_t close = line.rfind('"');
    if (line.size() < 3 || !is_digit(line[2]) || open == close) return;
    std::from_chars(line.data() + 2, line.data() + open, line_);
    --line_;
    file_ = line.substr(open + 1, close - open - 1);
    enters_system_header_ = line.find('3', close) != std::string_view::npos;
  }

  std::string_view source_;
  std::size_t position_ = 0;
  std::string_view file_;
  int line_ = 1;
  bool enters_system_header_ = false;
};

}  // namespace

Tokens::Tokens(std::string_view source) : tokens_(Scanner(source).scan()) {
  end_.offset = source.size();
  match_brackets();
}

bool Tokens::opens_group(std::size_t index) const {
  const Token& token = (*this)[index];
  return token == "(" || token == "[" || token == "{";
}

bool Tokens::closes_group(std::size_t index) const {
  const Token& token = (*this)[index];
  return token == ")" || token == "]" || token == "}";
}

bool Tokens::is_followed_by(std::size_t index, std::string_view text) const {
  return (*this)[index + 1] == text && (*this)[index + 1].offset == (*this)[index].offset + 1;
}

bool Tokens::opens_angle(std::size_t index) const {
  return (*this)[index] == "<" && (*this)[index - 1].is_word() && !is_followed_by(index, "<") &&
         !is_followed_by(index, "=");
}

bool Tokens::closes_angle(std::size_t index) const {
  return (*this)[index] == ">" && !is_followed_by(index, "=");
}

bool Tokens::opens_namespace(std::size_t index) const {
  if ((*this)[index] != "{") return false;
  if ((*this)[index - 2] == "extern") return true;
  for (--index; (*this)[index].is_word() || (*this)[index] == "::"; --index) {
    if ((*this)[index] == "namespace") return true;
  }
  return false;
}

void Tokens::match_brackets() {
  partners_.assign(size(), size());
  at_namespace_scope_.assign(size(), true);
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < size(); ++index) {
    if (closes_group(index) && !open.empty()) {
      partners_[index] = open.back();
      partners_[open.back()] = index;
      open.pop_back();
    }
    at_namespace_scope_[index] =
        open.empty() || (at_namespace_scope_[open.back()] && opens_namespace(open.back()));
    if (opens_group(index)) open.push_back(index);
  }
}

}  // namespace cuda_emulator::rewriter
