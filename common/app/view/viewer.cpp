#include "app/view/viewer.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <utility>

#include "app/memory.hpp"
#include "life/soup.hpp"

namespace life::app {
namespace {

namespace ink = image::ink;

constexpr int pixels_for_an_arrow = 60;

void remove_last_character(std::string& text) {
  const auto continues_utf8_sequence = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (!text.empty() && continues_utf8_sequence(text.back())) text.pop_back();
  if (!text.empty()) text.pop_back();
}

// No shell stands between the user and this name, so a leading ~ is ours to expand.
std::string with_home_expanded(const std::string& name) {
  const char* home = std::getenv("HOME");
  return home != nullptr && name.starts_with("~/") ? home + name.substr(1) : name;
}

}  // namespace

Viewer::Viewer(Game& game, WorldChoices choices, Size window)
    : game_(game), choices_(std::move(choices)), window_(window) {}

void Viewer::handle(const Input& input) {
  attempt([&] { std::visit([this](const auto& what) { on(what); }, input); });
}

void Viewer::choose_engine(std::size_t index) {
  silent_since_.reset();
  if (!attempt([&] { game_.choose_engine(index); })) player_.stop();
}

bool Viewer::update(Player::Clock::time_point now) {
  constexpr std::chrono::seconds worrying_silence(3);
  bool moved = false;
  const bool failed = !attempt([&] { moved = player_.update(now); });
  if (moved || !game_.is_busy()) silent_since_.reset();
  if (!silent_since_ && game_.is_busy()) silent_since_ = now;
  const bool is_stuck = silent_since_ && now - *silent_since_ > worrying_silence;
  return std::exchange(engine_is_stuck_, is_stuck) != is_stuck || failed || moved;
}

bool Viewer::attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    news_ = {error.what(), ink::warning};
    return false;
  }
}

std::string Viewer::title() const {
  // Numbers that changed sixty times a second would make a task bar flicker.
  const std::string state = player_.is_playing()
                                ? "running"
                                : "generation " + std::to_string(game_.generation()) +
                                      ", population " + std::to_string(game_.population());
  return "CUDA Life: " + state + " - " + game_.engine().description();
}

Notice Viewer::notice() const {
  switch (question_) {
    case Question::file_to_load:
      return {"Load a file or a built-in pattern (Esc cancels): " + answer_ + "_"};
    case Question::file_to_save: return {"Save as .rle or .cells (Esc cancels): " + answer_ + "_"};
    case Question::replace_file:
      return {answer_ + " exists. Enter replaces it; Esc cancels.", ink::warning};
    case Question::quit_unsaved:
      return {"Your drawing is not saved. Enter quits; Esc cancels.", ink::warning};
    case Question::none: break;
  }
  if (engine_is_stuck_) {
    return {
        game_.engine().label + " is slow, or it hangs. Tab stops it, and takes the next engine.",
        ink::warning};
  }
  return news_;
}

image::Picture Viewer::draw() const {
  return draw_screen(window_, {game_, player_, camera_, heat_map_, notice()});
}

void Viewer::on(Key key) {
  if (question_ != Question::none) {
    if (key == Key::enter) accept_answer();
    if (key == Key::escape) question_ = Question::none;
    if (key == Key::backspace && is_asking_for_a_name()) remove_last_character(answer_);
    return;
  }
  news_ = {};
  switch (key) {
    case Key::enter: return player_.play();
    case Key::tab: return switch_engine(1);
    case Key::shift_tab: return switch_engine(-1);
    case Key::left: return camera_.pan({pixels_for_an_arrow, 0});
    case Key::right: return camera_.pan({-pixels_for_an_arrow, 0});
    case Key::up: return camera_.pan({0, pixels_for_an_arrow});
    case Key::down: return camera_.pan({0, -pixels_for_an_arrow});
    case Key::escape:
    case Key::backspace: return;
  }
}

void Viewer::on(const Typed& typed) {
  if (is_asking_for_a_name()) answer_ += typed.text;
  if (question_ != Question::none || typed.text.size() != 1) return;
  news_ = {};
  obey(static_cast<char>(std::tolower(static_cast<unsigned char>(typed.text[0]))));
}

void Viewer::obey(char letter) {
  const auto [width, height] = game_.world().size();
  switch (letter) {
    case ' ': return player_.is_playing() ? player_.pause() : player_.play();
    case 'n': return player_.step_once();
    case 'r': player_.stop(); return game_.reset();
    case 'c': return start_from(Board(width, height));
    case 'f':
      return start_from(
          random_soup(width, height, choices_.density.value_or(default_density), ++seed_));
    case 'u': return undo();
    case '=':  // The + key, without Shift.
    case '+': return player_.change_speed(1);
    case '-': return player_.change_speed(-1);
    case 'd': return player_.toggle_delay();
    case 'i': return zoom_on_centre(1);
    case 'o': return zoom_on_centre(-1);
    case 'z': return show_whole_board();
    case 'h': heat_map_ = !heat_map_; return;
    case 'l': return ask(Question::file_to_load);
    case 's': return ask(Question::file_to_save);
    case 'q': return on(Closed{});
    default: return;
  }
}

void Viewer::on(const Pressed& pressed) {
  if (!is_over_board(pressed.pixel)) return;
  drag_ = pressed;
  if (pressed.tool == Tool::pan) return;
  game_.remember();
  on(Moved{pressed.pixel});
}

void Viewer::on(const Moved& moved) {
  if (!drag_) return;
  const Point last = std::exchange(drag_->pixel, moved.pixel);
  if (drag_->tool == Tool::pan) {
    camera_.pan({moved.pixel.x - last.x, moved.pixel.y - last.y});
  } else {
    draw_line(last, moved.pixel, drag_->tool == Tool::draw);
  }
}

void Viewer::on(const Released& /*released*/) { drag_.reset(); }

void Viewer::on(const Scrolled& scrolled) { camera_.zoom(scrolled.steps, scrolled.pixel); }

void Viewer::on(const Dropped& dropped) {
  question_ = Question::none;
  load(dropped.path);
}

void Viewer::on(const Resized& resized) {
  if (std::exchange(window_, resized.size) != resized.size) show_whole_board();
}

void Viewer::on(const Closed& /*closed*/) {
  quitting_ = !has_unsaved_drawing_ || question_ == Question::quit_unsaved;
  ask(Question::quit_unsaved);
}

bool Viewer::is_asking_for_a_name() const {
  return question_ == Question::file_to_load || question_ == Question::file_to_save;
}

void Viewer::ask(Question question) {
  player_.pause();
  question_ = question;
  answer_.clear();
}

void Viewer::accept_answer() {
  const Question question = std::exchange(question_, Question::none);
  if (question == Question::quit_unsaved) quitting_ = true;
  if (answer_.empty()) return;
  answer_ = with_home_expanded(answer_);
  if (question == Question::file_to_load) return load(answer_);

  if (!std::filesystem::path(answer_).has_extension()) answer_ += ".rle";
  if (question == Question::file_to_save && std::filesystem::exists(answer_)) {
    question_ = Question::replace_file;
  } else {
    save(answer_);
  }
}

void Viewer::start_from(Board board) {
  player_.stop();
  game_.replace({std::move(board), game_.world().rule, game_.world().edges});
}

void Viewer::load(const std::string& name) {
  WorldPlan plan({.pattern = name,
                  .size = choices_.size,
                  .edges = choices_.edges,
                  .universe = choices_.universe},
                 game_.world().size());
  require_memory(Game::bytes_needed(game_.engine(), plan.size()), plan.size());
  const std::vector<std::string> warnings = plan.warnings();
  game_.replace(std::move(plan).build());
  player_.stop();
  show_whole_board();
  news_ =
      warnings.empty() ? Notice{"Loaded " + name + "."} : Notice{warnings.front(), ink::warning};
}

void Viewer::save(const std::string& name) {
  WorldFile file(name);
  file.save(game_.world());
  has_unsaved_drawing_ = false;
  const std::optional<std::string> warning =
      file.warning_for(game_.world().config(), game_.world().rule);
  news_ = warning ? Notice{"Saved " + name + ", but " + *warning + ".", ink::warning}
                  : Notice{"Saved " + name + "."};
}

void Viewer::undo() {
  player_.stop();
  const Size before = game_.world().size();
  if (!game_.undo()) news_ = {"There is nothing to undo."};
  if (game_.world().size() != before) show_whole_board();
}

void Viewer::switch_engine(int steps) {
  const std::size_t count = game_.engine_count();
  if (count == 1) {
    news_ = {"Start this window with ./course view to have the lessons as engines."};
    return;
  }
  choose_engine((game_.engine_index() + count + steps) % count);
}

void Viewer::show_whole_board() { camera_ = Camera(game_.world().size(), board_area(window_)); }

void Viewer::zoom_on_centre(int steps) {
  const Size area = board_area(window_);
  camera_.zoom(steps, {area.width / 2, area.height / 2});
}

// A quick stroke reports only a few of the pixels that it crosses.
void Viewer::draw_line(Point from_pixel, Point to_pixel, bool alive) {
  const int across = to_pixel.x - from_pixel.x;
  const int down = to_pixel.y - from_pixel.y;
  const int steps = std::max({std::abs(across), std::abs(down), 1});
  const std::int64_t population = game_.population();
  for (int step = 0; step <= steps; ++step) {
    const Point pixel{from_pixel.x + across * step / steps, from_pixel.y + down * step / steps};
    if (is_over_board(pixel)) game_.set_cell(camera_.cell_at(pixel), alive);
  }
  if (game_.population() != population) has_unsaved_drawing_ = true;
}

bool Viewer::is_over_board(Point pixel) const {
  return Rect{pixel.x, pixel.y, 1, 1}.fits_in(board_area(window_));
}

}  // namespace life::app
