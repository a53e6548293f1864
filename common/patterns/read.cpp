#include "patterns/read.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <string>
#include <utility>

#include "patterns/formats.hpp"
#include "patterns/rule_text.hpp"

namespace life::patterns {
namespace {

struct ForeignFormat {
  std::string_view signature;
  std::string_view explanation;
};

constexpr std::array foreign_formats = {
    ForeignFormat{"[M2]", "a macrocell file; open it in Golly and save it as RLE"},
    ForeignFormat{"#MCell", "an MCell file; open it in Golly and save it as RLE"},
    ForeignFormat{"\x1F\x8B", "a gzip file; unpack it first, with gunzip"},
    ForeignFormat{"PK\x03\x04", "a zip archive; unpack it first"},
    ForeignFormat{"<", "a web page or other markup; download the pattern file itself"},
};

void refuse_foreign_formats(std::string_view text, std::string_view name) {
  const std::string_view start =
      text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  for (const auto& [signature, explanation] : foreign_formats) {
    if (start.starts_with(signature)) {
      throw PatternError(std::string(name) + ":1: this is " + std::string(explanation));
    }
  }
  if (contains(text, '\0')) {
    throw PatternError(std::string(name) +
                       " is UTF-16, or is not text at all; a pattern is saved as UTF-8 plain text");
  }
}

using Reader = void (*)(Reading&);

Reader reader_for(std::string_view text) {
  if (is_life_106(text)) return read_life_106;
  if (is_rle(text)) return read_rle;
  if (is_life_105(text)) return read_life_105;
  return read_drawing;
}

std::string read_bytes(const std::filesystem::path& path) {
  const auto failure = [&path](const std::string& reason) {
    return PatternError("cannot read " + path.string() + ": " + reason);
  };
  const std::string too_long = "a pattern file is at most 1 GiB";
  static_assert(max_file_bytes == 1 << 30, "as the message says");

  std::ifstream file(path, std::ios::binary);
  if (!file) throw failure(std::generic_category().message(errno));
  std::string bytes;
  if (std::filesystem::is_regular_file(path)) {  // A pipe's size is known only at its end.
    if (std::filesystem::file_size(path) > max_file_bytes) throw failure(too_long);
    bytes.reserve(std::filesystem::file_size(path));
  }
  std::string chunk(std::size_t{1} << 16, '\0');
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    if (file.bad()) throw failure(std::generic_category().message(errno));
    const std::string_view fresh(chunk.data(), file.gcount());
    if (bytes.size() + fresh.size() > max_file_bytes) throw failure(too_long);
    bytes += fresh;
    if (contains(fresh, '\0')) break;  // Enough to refuse it.
  }
  return bytes;
}

}  // namespace

void Reading::set_rule(std::string_view text) {
  if (!overridden.rule) pattern.universe.rule = parse_rule(text);
  if (!overridden.grid) pattern.universe.grid = parse_grid(text);
}

std::string Reading::at_this_line(std::string_view message) const {
  return std::string(file_name) + ":" + std::to_string(std::max(lines.number(), 1)) + ": " +
         std::string(message);
}

Pattern read_pattern(std::string_view text, std::string_view name, Overridden overridden) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr char dos_end_of_file = '\x1A';
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.ends_with(dos_end_of_file)) text.remove_suffix(1);
  refuse_foreign_formats(text, name);

  const Reader read = reader_for(text);
  Canvas canvas;
  const auto one_pass = [&] {
    Reading reading{Lines(text), canvas, name, overridden};
    try {
      read(reading);
    } catch (const PatternError& error) {
      throw PatternError(reading.at_this_line(error.what()));
    }
    return std::move(reading.pattern);
  };
  Pattern pattern = one_pass();
  canvas.start_painting();
  one_pass();
  pattern.live = canvas.live_box();
  pattern.cells = canvas.take_cells();
  return pattern;
}

Pattern read_pattern_file(const std::filesystem::path& path, Overridden overridden) {
  return read_pattern(read_bytes(path), path.string(), overridden);
}

}  // namespace life::patterns
