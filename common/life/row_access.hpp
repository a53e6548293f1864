#pragma once

#include "life/board.hpp"

namespace life {

// A simulation that can give and take a few rows for less than the whole board costs. `rows` is as
// wide as the board, and stands for its rows from `first` down.
class RowAccess {
 public:
  virtual void load_rows(int first, const Board& rows) = 0;
  virtual void store_rows(int first, Board& rows) = 0;

 protected:
  ~RowAccess() = default;
};

}  // namespace life
