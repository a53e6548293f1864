#include "emulator/driver/system.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <system_error>
#include <utility>

namespace cuda_emulator::driver {
namespace {

constexpr std::size_t max_output_bytes = 1 << 20;

[[noreturn]] void fail(const std::string& what, int error = errno) {
  throw std::system_error(error, std::generic_category(), what);
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  int get() const { return number_; }
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

int create(const std::string& path) {
  const int number = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (number < 0) fail("cannot write " + path);
  return number;
}

// Reads to the end, and keeps the start.
std::string read_all(const Descriptor& from, const std::string& name, std::size_t most) {
  std::string content;
  std::array<char, 1 << 16> buffer{};
  while (const ssize_t count = read(from.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail("cannot read " + name);
    if (count > 0 && content.size() < most) content.append(buffer.data(), count);
  }
  return content;
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail("cannot read " + path);
  return read_all(file, path, std::string::npos);
}

void write_file(const std::string& path, std::string_view content) {
  Descriptor file(create(path));
  while (!content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    if (count < 0 && errno != EINTR) fail("cannot write " + path);
    if (count > 0) content.remove_prefix(count);
  }
  if (!file.close()) fail("cannot write " + path);
}

std::string folder_of(const std::string& file) {
  std::array<char, PATH_MAX> resolved{};
  if (realpath(file.c_str(), resolved.data()) == nullptr) fail("cannot find " + file);
  const std::string path = resolved.data();
  return path.substr(0, path.rfind('/'));
}

Temporaries::Temporaries(std::string stem) : stem_(std::move(stem)) {
  if (!stem_.empty()) return;
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  own_folder_ = parent + "/cuda-emulate-XXXXXX";
  if (mkdtemp(own_folder_.data()) == nullptr) fail("cannot write in " + parent);
  stem_ = own_folder_ + "/program";
}

Temporaries::~Temporaries() {
  for (const std::string& file : files_) unlink(file.c_str());
  if (!own_folder_.empty()) rmdir(own_folder_.c_str());
}

std::string Temporaries::file(std::string_view suffix) {
  return files_.emplace_back(stem_ + std::string(suffix));
}

Finished run_step(const Words& command, const std::string& output_file) {
  const Descriptor file(output_file.empty() ? -1 : create(output_file));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot start " + command[0]);
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, file.get() < 0 ? ends[1] : file.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr,
                                 pointers_to(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot start " + command[0], error);
  theirs.close();

  std::string output = read_all(ours, "the output of " + command[0], max_output_bytes);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail("cannot wait for " + command[0]);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          std::move(output)};
}

void become(int descriptor, const Words& arguments) {
  fexecve(descriptor, pointers_to(arguments).data(), environ);
  fail("cannot start the program");
}

}  // namespace cuda_emulator::driver
