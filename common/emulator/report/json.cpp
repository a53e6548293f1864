#include "emulator/report/json.hpp"

#include <nlohmann/json.hpp>

#include "emulator/report/layout.hpp"

namespace cuda_emulator::report {

std::string as_json(const std::vector<Diagnosis>& diagnoses, const SourceLines& lines) {
  using nlohmann::json;
  json findings = json::array();
  for (const Diagnosis& diagnosis : diagnoses) {
    json witnesses = json::array();
    for (const Witness& witness : diagnosis.witnesses) {
      json& entry = witnesses.emplace_back(json{{"text", witness.text}});
      if (const std::optional<SourceLine> line = lines.innermost(witness.site)) {
        entry.update({{"file", line->file.name}, {"line", line->number}, {"source", line->text()}});
      }
    }
    findings.push_back({{"cause", diagnosis.cause},
                        {"severity", label_of(diagnosis.severity)},
                        {"headline", diagnosis.headline},
                        {"witnesses", witnesses},
                        {"explanation", diagnosis.explanation}});
  }
  // A line of source can hold any bytes.
  return json{{"format", 1}, {"findings", findings}}.dump(2, ' ', false,
                                                          json::error_handler_t::replace);
}

}  // namespace cuda_emulator::report
