#include "patterns/write.hpp"

#include <string>
#include <utility>

#include "patterns/rule_text.hpp"
#include "patterns/runs.hpp"
#include "patterns/scanning.hpp"

namespace life::patterns {
namespace {

// Breaks RLE data into the customary short lines, never inside a run.
class RleLines {
 public:
  explicit RleLines(const TextSink& sink) : sink_(sink) {}

  void add(int count, char tag) {
    constexpr std::size_t longest_line = 70;
    if (count == 0) return;
    const std::string digits = count == 1 ? "" : std::to_string(count);
    if (line_.size() + digits.size() + 1 > longest_line) end_line();
    line_ += digits;
    line_ += tag;
  }

  void end_line() {
    line_ += '\n';
    sink_(line_);
    line_.clear();
  }

 private:
  const TextSink& sink_;
  std::string line_;
};

void write_rle(const RowSource& source, const Config& board, Rule rule, const TextSink& sink) {
  // Golly numbers a bounded grid's cells from its middle.
  sink("#CXRLE Pos=" + std::to_string(-(board.width / 2)) + "," +
       std::to_string(-(board.height / 2)) + "\n");
  sink("x = " + std::to_string(board.width) + ", y = " + std::to_string(board.height) +
       ", rule = " + rule_text(rule) + grid_suffix({{board.width, board.height}, board.edges}) +
       "\n");
  RleLines lines(sink);
  int ended_rows = 0;  // Since the last live cell.
  source([&](const Board& rows) {
    for (int y = 0; y < rows.height(); ++y, ++ended_rows) {
      int written_x = 0;
      for_each_run(rows, y, [&](int x, int length) {
        lines.add(std::exchange(ended_rows, 0), '$');
        lines.add(x - written_x, 'b');
        lines.add(length, 'o');
        written_x = x + length;
      });
    }
  });
  lines.add(1, '!');
  lines.end_line();
}

void write_cells(const Board& board, const TextSink& sink) {
  std::string line;
  for (int y = 0; y < board.height(); ++y) {
    line.assign(board.width(), '.');
    for_each_run(board, y, [&line](int x, int length) { line.replace(x, length, length, 'O'); });
    line += '\n';
    sink(line);
  }
}

}  // namespace

std::optional<Format> format_for(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".rle") return Format::rle;
  if (ending == ".cells") return Format::cells;
  return std::nullopt;
}

void write_pattern(const Board& board, Rule rule, Edges edges, Format format,
                   const TextSink& sink) {
  write_pattern([&](const RowSink& take) { take(board); }, {board.width(), board.height(), edges},
                rule, format, sink);
}

void write_pattern(const RowSource& source, const Config& board, Rule rule, Format format,
                   const TextSink& sink) {
  switch (format) {
    case Format::rle: return write_rle(source, board, rule, sink);
    case Format::cells: return source([&](const Board& rows) { write_cells(rows, sink); });
  }
}

}  // namespace life::patterns
