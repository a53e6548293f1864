// Files and child processes. Whatever the machine refuses is thrown as a std::system_error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_emulator::driver {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view content);
// The folder that holds a file, as an absolute path.
std::string folder_of(const std::string& file);

// The names of a build's intermediate files, which go when this does.
class Temporaries {
 public:
  // With no stem they get a folder of their own, in TMPDIR.
  explicit Temporaries(std::string stem);
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries();

  std::string file(std::string_view suffix);

 private:
  std::string stem_;
  std::string own_folder_;
  Words files_;
};

struct Finished {
  int status = 0;
  int signal = 0;      // If one ended it.
  std::string output;  // The start of both streams.

  bool succeeded() const { return status == 0 && signal == 0; }
};

// If `output_file` is named, standard output goes there.
Finished run_step(const Words& command, const std::string& output_file = "");

// Turns this process into the program that is open as `descriptor`.
[[noreturn]] void become(int descriptor, const Words& arguments);

}  // namespace cuda_emulator::driver
