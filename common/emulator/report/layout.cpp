#include "emulator/report/layout.hpp"

#include <algorithm>

#include "emulator/format.hpp"
#include "emulator/report/source_lines.hpp"

namespace cuda_emulator::report {

std::string wrapped(const std::string& paragraph) {
  constexpr std::size_t width = 94;
  constexpr const char* blanks = " \t\n\v\f\r";
  std::string lines;
  std::size_t line_start = 0;
  for (std::size_t start = paragraph.find_first_not_of(blanks); start != std::string::npos;) {
    const std::size_t end = std::min(paragraph.find_first_of(blanks, start), paragraph.size());
    if (!lines.empty()) {
      const bool fits = lines.size() - line_start + end - start < width;
      lines += fits ? ' ' : '\n';
      if (!fits) line_start = lines.size();
    }
    lines.append(paragraph, start, end - start);
    start = paragraph.find_first_not_of(blanks, end);
  }
  return lines;
}

std::string as_text(const Diagnosis& diagnosis, const SourceLines& lines) {
  std::string all = wrapped(diagnosis.headline);
  bool is_first = true;
  for (const Witness& witness : diagnosis.witnesses) {
    const std::optional<SourceLine> line = lines.innermost(witness.site);
    // "allocated" says nothing without its line; a sentence does.
    if (!line && !is_first && witness.text.find(' ') == std::string::npos) continue;
    all += "\n  " + witness.text;
    if (line) all += fmt::format(", at {}\n    | {}", line->place(), line->text());
    is_first = false;
  }
  if (!diagnosis.explanation.empty()) all += "\n" + wrapped(diagnosis.explanation);
  return all;
}

const char* label_of(Severity severity) {
  return severity == Severity::suspicion ? "note" : "error";
}

}  // namespace cuda_emulator::report
