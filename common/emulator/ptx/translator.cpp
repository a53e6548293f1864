#include "emulator/ptx/translator.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "emulator/ptx/flow.hpp"
#include "emulator/ptx/instruction.hpp"

namespace cuda_emulator::ptx {
namespace {

const InstructionSet& instruction_set() {
  static const InstructionSet all = [] {
    InstructionSet set;
    for (const auto add :
         {add_integer, add_logic, add_packed, add_real, add_comparisons, add_conversions,
          add_memory, add_atomics, add_collectives, add_calls, add_matrices, add_textures}) {
      add(set);
    }
    return set;
  }();
  return all;
}

bool is_jump(const Statement& one) { return one.opcode == "bra" || one.opcode == "bra.uni"; }
bool is_switch(const Statement& one) { return one.opcode.starts_with("brx."); }
bool is_last(const Statement& one) {
  return one.opcode == "exit" || one.opcode == "ret" || one.opcode == "ret.uni";
}

bool is_poll(const Statement& one) {
  const auto has = [&](const char* word) { return one.opcode.find(word) != std::string::npos; };
  return one.opcode.starts_with("ld.") && !has(".shared") &&
         (has(".volatile") || has(".relaxed") || has(".acquire"));
}

class Translator {
 public:
  Translator(Image& image, Defined<Function> function, Code& code)
      : image_(image), module_(*function.module), function_(*function.thing), code_(code) {}

  void translate() {
    find_blocks();
    if (Library& library = image_.library; library.marks_stretches) {
      first_statement_ = library.statements.size();
      library.statements.resize(first_statement_ + function_.statements.size());
    }
    Successors successors(blocks());
    for (std::size_t block = 0; block + 1 < blocks(); ++block) {
      successors[block] = targets_of(last_of(block));
      if (falls_through(block)) successors[block].push_back(block + 1);
    }
    const std::vector<Placed> order = order_blocks(successors);
    // Latches are numbered after the blocks.
    code_.block_starts.resize(2 * blocks());
    has_latch_.resize(blocks());
    is_open_loop_.resize(blocks());
    for (const Placed& placed : order)
      has_latch_[placed.block] = has_latch_[placed.block] || placed.is_latch;

    Names names(function_, block_of_, code_);
    for (auto placed = order.begin(); placed != order.end(); ++placed) {
      const std::size_t block = placed->block;
      code_.block_starts[number_of(*placed)] = code_.steps.size();
      is_open_loop_[block] = has_latch_[block] && !placed->is_latch;
      if (!placed->is_latch) add_statements(block, names);
      const std::size_t next = placed->is_latch ? block : block + 1;
      const bool goes_on = placed->is_latch || (next < blocks() && falls_through(block));
      if (goes_on && (placed + 1 == order.end() || number_of(placed[1]) != entry_of(next))) {
        Instruction jump(image_, module_, names, code_, unguarded_, site_);
        add_jump(jump, next);
      }
    }
  }

 private:
  std::size_t blocks() const { return starts_.size(); }
  std::size_t number_of(Placed placed) const {
    return placed.block + (placed.is_latch ? blocks() : 0);
  }
  std::size_t entry_of(std::size_t block) const { return number_of({block, is_open_loop_[block]}); }
  const Statement& last_of(std::size_t block) const {
    return function_.statements[starts_[block + 1] - 1];
  }

  bool falls_through(std::size_t block) const {
    const Statement& last = last_of(block);
    return last.guard || !(is_jump(last) || is_switch(last) || is_last(last));
  }

  // The last block is empty, and stands for the function's closing brace.
  void find_blocks() {
    const std::vector<Statement>& statements = function_.statements;
    std::set<std::size_t> starts{0, statements.size()};
    for (const Scope& scope : function_.scopes) {
      for (const auto& [name, statement] : scope.labels) starts.insert(statement);
    }
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (is_jump(statements[i]) || is_switch(statements[i]) || is_last(statements[i]))
        starts.insert(i + 1);
    }
    starts_.assign(starts.begin(), starts.end());
    for (std::size_t block = 0; block < blocks(); ++block) {
      block_of_.resize(block + 1 < blocks() ? starts_[block + 1] : statements.size() + 1, block);
    }
  }

  std::vector<std::size_t> targets_of(const Statement& statement) const {
    if (!is_jump(statement) && !is_switch(statement)) return {};
    const auto find = [&](const Operand& name, auto Scope::*table) -> const auto& {
      const auto* found =
          search_scopes(function_, statement.scope, [&](std::size_t, const Scope& in) {
            const auto entry = (in.*table).find(name.text);
            return entry == (in.*table).end() ? nullptr : &entry->second;
          });
      if (found == nullptr) throw Unsupported("a branch to the unknown label " + name.text);
      return *found;
    };
    if (statement.operands.empty()) throw Unsupported("a branch to nowhere");
    std::vector<std::size_t> targets;
    for (const Operand& label : is_jump(statement)
                                    ? statement.operands
                                    : find(statement.operands.back(), &Scope::jump_tables)) {
      targets.push_back(block_of_[find(label, &Scope::labels)]);
    }
    return targets;
  }

  void add_jump(Instruction& in, std::size_t block) {
    in.emit([to = &code_.block_starts[entry_of(block)]](Warp& warp, Lanes lanes) {
      warp.jump(lanes, *to);
    });
  }

  void add_switch(Instruction& in, const std::vector<std::size_t>& blocks) {
    const Row index = in.source(0, u32);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      in.emit([=, to = &code_.block_starts[entry_of(blocks[i])]](Warp& warp, Lanes lanes) {
        Lanes chosen = 0;
        for_each_lane(lanes, [&](unsigned lane) {
          if (warp.row<std::uint32_t>(index)[lane] == i) chosen |= 1U << lane;
        });
        if (chosen != 0) warp.jump(chosen, *to);
      });
    }
    in.emit([](Warp& warp, Lanes lanes) { warp.refuse(lanes, "a branch beyond its table"); });
  }

  void decode(Instruction& in, const Statement& statement) {
    if (is_jump(statement)) return add_jump(in, targets_of(statement).front());
    if (is_switch(statement)) return add_switch(in, targets_of(statement));
    const auto found = instruction_set().find(in.name());
    if (found == instruction_set().end()) in.refuse();
    found->second(in);
    in.finish();
  }

  void add_path_mark(Names& names) {
    Instruction(image_, module_, names, code_, unguarded_, site_).emit([](Warp& warp, Lanes lanes) {
      Observer& observer = warp.block.grid->runtime.observer();
      for_each_lane(lanes,
                    [&](unsigned lane) { observer.on_step(warp.thread(lane), warp.site()); });
    });
  }

  // An observer learns of the lanes that run a stretch, and of a branch on which they disagree.
  void add_profile_marks(std::size_t block, std::size_t index, Names& names) {
    const Statement& statement = function_.statements[index];
    std::vector<PtxStatement>& all = image_.library.statements;
    const std::uint32_t number = first_statement_ + index;
    all[number] = {&function_.name, &statement.opcode, statement.line, site_,
                   index == starts_[block]};
    Instruction mark(image_, module_, names, code_, unguarded_, site_);
    if (index == starts_[block]) {
      const auto length = static_cast<std::uint32_t>(starts_[block + 1] - index);
      mark.emit([=](Warp& warp, Lanes lanes) {
        const Grid& grid = *warp.block.grid;
        if (!grid.is_checked) return;
        grid.runtime.observer().on_stretch({warp.block.id, warp.index, lanes, number, length});
      });
    }
    if (!is_jump(statement) || !statement.guard) return;
    if (const std::optional<Row> guard = names.find_register(statement.guard->text)) {
      mark.emit([number, predicate = *guard](Warp& warp, Lanes lanes) {
        const Grid& grid = *warp.block.grid;
        const Lanes holds = grid.is_checked ? warp.lanes_where(predicate) & lanes : 0;
        if (holds != 0 && holds != lanes) grid.runtime.observer().on_divergence(number);
      });
    }
  }

  void add_statements(std::size_t block, Names& names) {
    if (block + 1 == blocks()) {
      return Instruction(image_, module_, names, code_, unguarded_, site_)
          .emit([](Warp& warp, Lanes lanes) { warp.return_from_call(lanes); });
    }
    for (std::size_t index = starts_[block]; index < starts_[block + 1]; ++index) {
      const Statement& statement = function_.statements[index];
      names.begin_statement(index);
      if (std::exchange(location_, statement.location) != statement.location) {
        site_ = image_.library.sites.number_of(module_, statement.location);
      }
      Instruction in(image_, module_, names, code_, statement, site_);
      if (index == starts_[block] && image_.options().record_paths) add_path_mark(names);
      if (image_.library.marks_stretches) add_profile_marks(block, index, names);
      code_.may_poll |= is_poll(statement);
      const std::size_t steps_before = code_.steps.size();
      try {
        decode(in, statement);
      } catch (const Unsupported& lacking) {
        code_.steps.resize(steps_before);
        in.emit([what = std::string(lacking.what())](Warp& warp, Lanes lanes) {
          warp.refuse(lanes, what);
        });
      }
      for (std::size_t step = steps_before; step < code_.steps.size(); ++step) {
        code_.steps[step].statement = first_statement_ + index;
      }
    }
  }

  Image& image_;
  const Module& module_;
  const Function& function_;
  Code& code_;
  std::vector<std::size_t> starts_;    // Each block's first statement.
  std::vector<std::size_t> block_of_;  // By statement.
  std::vector<bool> has_latch_;
  std::vector<bool> is_open_loop_;  // Its head has been placed, and its latch not yet.
  const Statement unguarded_;
  std::uint32_t first_statement_ = 0;
  int location_ = -1;
  std::uint32_t site_ = device_code;
};

}  // namespace

void translate(Image& image, Defined<Function> function, Code& code) {
  Translator(image, function, code).translate();
}

}  // namespace cuda_emulator::ptx
