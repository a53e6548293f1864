// The only file of `life` that uses MPI. An error in any of these calls ends all ranks.
#include <mpi.h>

#include <numeric>

#include "app/run/ranks.hpp"

namespace life::app {
namespace {

int words_in(const Board* board) {
  return board == nullptr ? 0 : static_cast<int>(board->word_count());
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank_on_machine);
    MPI_Comm_size(machine, &count_on_machine);
    MPI_Comm_free(&machine);
  }
  ~MpiRanks() override { MPI_Finalize(); }

  void trade(const Board* sent, int to, Board* received, int from) override {
    MPI_Sendrecv(sent == nullptr ? nullptr : sent->row(0), words_in(sent), MPI_UINT64_T,
                 sent == nullptr ? MPI_PROC_NULL : to, 0,
                 received == nullptr ? nullptr : received->row(0), words_in(received), MPI_UINT64_T,
                 received == nullptr ? MPI_PROC_NULL : from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  std::vector<std::string> pool(const std::string& text) override {
    const int length = static_cast<int>(text.size());
    std::vector<int> lengths(count);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(count + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::string all(starts.back(), '\0');
    MPI_Allgatherv(text.data(), length, MPI_CHAR, all.data(), lengths.data(), starts.data(),
                   MPI_CHAR, MPI_COMM_WORLD);
    std::vector<std::string> texts(count);
    for (int other = 0; other < count; ++other) {
      texts[other] = all.substr(starts[other], lengths[other]);
    }
    return texts;
  }

  void abort() override { MPI_Abort(MPI_COMM_WORLD, 1); }
};

}  // namespace
}  // namespace life::app

life::app::Ranks* life_join_mpi() { return new life::app::MpiRanks; }
