// Splits C++ into tokens, as far as the rewriter needs. It is given a preprocessed file, so that
// CUDA syntax inside macros is seen too, and it leaves out what came from system headers.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace cuda_emulator::rewriter {

struct Token {
  enum class Kind { word, literal, punctuation, end };

  Kind kind = Kind::end;
  std::string_view text;  // Punctuation is one character, except for `::` and `->`.
  std::size_t offset = 0;
  std::string_view file;
  int line = 0;

  bool is_word() const { return kind == Kind::word; }
  bool operator==(std::string_view other) const { return text == other; }
};

class Tokens {
 public:
  // Comments and preprocessor lines give no tokens. `source` must outlive this.
  explicit Tokens(std::string_view source);

  std::size_t size() const { return tokens_.size(); }
  // Any index outside the text, (size_t)-1 included, gives a token of kind `end`.
  const Token& operator[](std::size_t index) const {
    return index < tokens_.size() ? tokens_[index] : end_;
  }
  bool opens_group(std::size_t index) const;
  bool closes_group(std::size_t index) const;
  // Whether a < or a > may enclose template arguments, and is no part of <<, <= or >=.
  bool opens_angle(std::size_t index) const;
  bool closes_angle(std::size_t index) const;
  // The other bracket of a (), [] or {} pair; size() if there is none.
  std::size_t partner(std::size_t index) const { return partners_[index]; }
  // The index after this token, or after its whole group if it opens one.
  std::size_t after(std::size_t index) const {
    return (opens_group(index) ? partner(index) : index) + 1;
  }
  // Whether only namespaces and extern "C" blocks enclose the token.
  bool at_namespace_scope(std::size_t index) const { return at_namespace_scope_[index]; }

 private:
  bool is_followed_by(std::size_t index, std::string_view text) const;
  void match_brackets();
  bool opens_namespace(std::size_t index) const;

  std::vector<Token> tokens_;
  std::vector<std::size_t> partners_;
  std::vector<bool> at_namespace_scope_;
  Token end_;
};

}  // namespace cuda_emulator::rewriter
