#include "suite/source_lines.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>
#include <sstream>

#include "emulator/text.hpp"
#include "suite/session.hpp"

namespace life::checks {
namespace {

struct ClosePipe {
  void operator()(std::FILE* pipe) const { pclose(pipe); }
};

// addr2line prints each address, and under it one place for each level of inlining.
void look_up(const std::vector<std::uint32_t>& addresses, std::map<std::uint32_t, int>& lines) {
  // The path goes through the environment, so that the shell never reads it as code.
  setenv("LIFE_WORKER", session().program.c_str(), 1);
  std::ostringstream command;
  command << "addr2line --addresses --inlines -e \"$LIFE_WORKER\"" << std::hex;
  for (const std::uint32_t address : addresses) command << ' ' << address;
  const std::unique_ptr<std::FILE, ClosePipe> pipe(popen(command.str().c_str(), "r"));

  const std::string marker = "/" + session().source.filename().string() + ":";
  std::uint32_t address = 0;
  std::array<char, 8192> buffer{};
  while (pipe && std::fgets(buffer.data(), buffer.size(), pipe.get()) != nullptr) {
    const std::string answer = buffer.data();
    if (answer.starts_with("0x")) {
      address = std::strtoul(answer.c_str(), nullptr, 16);
    } else if (const std::size_t found = answer.rfind(marker);
               found != std::string::npos && lines[address] == 0) {
      lines[address] = std::atoi(answer.c_str() + found + marker.size());
    }
  }
}

}  // namespace

std::vector<int> students_lines(const std::vector<std::uint32_t>& addresses) {
  static std::map<std::uint32_t, int> known;
  constexpr std::size_t fits_a_command_line = 4096;
  std::vector<std::uint32_t> unknown;
  for (const std::uint32_t address : addresses) {
    if (unknown.size() < fits_a_command_line && known.emplace(address, 0).second) {
      unknown.push_back(address);
    }
  }
  if (!unknown.empty()) look_up(unknown, known);
  std::vector<int> lines;
  lines.reserve(addresses.size());
  for (const std::uint32_t address : addresses) lines.push_back(known[address]);
  return lines;
}

int students_line(const cuda_emulator::Site& site) {
  for (const int line : students_lines(site)) {
    if (line != 0) return line;
  }
  return 0;
}

std::string place_of(int line) {
  return cuda_emulator::text(session().source.filename().string(), ":", line);
}

std::string source_text(int line) {
  constexpr std::size_t longest = 100;
  std::ifstream file(session().source);
  std::string content;
  for (int number = 1; number <= line && std::getline(file, content); ++number) {
  }
  content.erase(0, content.find_first_not_of(" \t"));
  content.erase(content.find_last_not_of(" \t\r") + 1);
  return content.size() <= longest ? content : content.substr(0, longest) + "...";
}

}  // namespace life::checks
