// Writes a whole board, with its dead margins, so that reading it back moves no cell.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "life/board.hpp"
#include "life/lesson.hpp"
#include "life/rule.hpp"

namespace life::patterns {

enum class Format {
  rle,    // Also keeps the rule and the edges.
  cells,  // Has no place for them.
};

// The format that a file's ending asks for: .rle or .cells, in either case.
std::optional<Format> format_for(const std::filesystem::path& path);

// Hands the text over in pieces, since a large board's text is many times its size.
using TextSink = std::function<void(std::string_view)>;
void write_pattern(const Board& board, Rule rule, Edges edges, Format format, const TextSink& sink);

// The same for a board that is never whole in memory. A source hands on its rows from the top down,
// as boards of the full width.
using RowSink = std::function<void(const Board&)>;
using RowSource = std::function<void(const RowSink&)>;
void write_pattern(const RowSource& source, const Config& board, Rule rule, Format format,
                   const TextSink& sink);

}  // namespace life::patterns
