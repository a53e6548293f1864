// Findings as JSON, for other tools. docs/emulator.md describes the format.
#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "emulator/report/layout.hpp"
#include "emulator/report/source_lines.hpp"
#include "emulator/trace.hpp"

namespace cuda_emulator::report {

inline nlohmann::json as_json(const Scene& scene) {
  using nlohmann::json;
  json actors = json::array();
  for (const Scene::Actor& actor : scene.actors) {
    actors.push_back({{"block", actor.block}, {"thread", actor.thread}, {"writes", actor.writes}});
  }
  return {{"memory", scene.memory}, {"bytes", scene.bytes}, {"offset", scene.offset},
          {"size", scene.size},     {"grid", scene.grid},   {"block", scene.block},
          {"actors", actors}};
}

inline nlohmann::json as_json(const Diagnosis& diagnosis, const SourceLines& lines) {
  using nlohmann::json;
  json witnesses = json::array();
  for (const Witness& witness : diagnosis.witnesses) {
    json& entry = witnesses.emplace_back(json{{"text", witness.text}});
    if (const std::optional<SourceLine> line = lines.innermost(witness.site)) {
      entry.update({{"file", line->file.name}, {"line", line->number}, {"source", line->text()}});
    }
  }
  json finding{{"cause", diagnosis.cause},
               {"severity", label_of(diagnosis.severity)},
               {"headline", diagnosis.headline},
               {"witnesses", witnesses},
               {"explanation", diagnosis.explanation}};
  if (!diagnosis.scene.memory.empty()) finding["scene"] = as_json(diagnosis.scene);
  return finding;
}

inline nlohmann::json as_json(const std::vector<Diagnosis>& diagnoses, const SourceLines& lines) {
  nlohmann::json findings = nlohmann::json::array();
  for (const Diagnosis& diagnosis : diagnoses) findings.push_back(as_json(diagnosis, lines));
  return findings;
}

inline nlohmann::json as_json(const Operation& operation) {
  constexpr std::array kinds{"upload", "download", "local_copy", "fill",
                             "kernel", "send",     "receive"};
  const KernelCounts& counts = operation.counts;
  return {{"kind", kinds.at(static_cast<std::size_t>(operation.kind))},
          {"name", operation.name},
          {"stream", operation.stream},
          {"position", operation.position},
          {"may_follow", operation.may_follow},
          {"bytes", operation.bytes},
          {"grid", operation.grid},
          {"block", operation.block},
          {"counts",
           {{"global_loads", counts.global_loads},
            {"global_stores", counts.global_stores},
            {"global_atomics", counts.global_atomics},
            {"global_bytes_loaded", counts.global_bytes_loaded},
            {"global_bytes_stored", counts.global_bytes_stored},
            {"shared_loads", counts.shared_loads},
            {"shared_stores", counts.shared_stores},
            {"shared_bytes_loaded", counts.shared_bytes_loaded},
            {"shared_wavefronts", counts.shared_wavefronts},
            {"ideal_shared_wavefronts", counts.ideal_shared_wavefronts},
            {"shuffles", counts.shuffles},
            {"barriers", counts.barriers},
            {"tensor_multiply_adds", counts.tensor_multiply_adds},
            {"busiest_thread_accesses", counts.busiest_thread_accesses},
            {"warp_requests", counts.warp_requests},
            {"sectors", counts.sectors}}}};
}

// A line of source can hold any bytes.
inline std::string text_of(const nlohmann::json& data, int indent = -1) {
  return data.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace cuda_emulator::report
