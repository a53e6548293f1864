// The only file that knows SDL: it turns events into inputs, and shows the viewer's picture.
#include "app/view/window.hpp"

#include <SDL.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace life::app {
namespace {

using namespace std::chrono_literals;

template <typename Resource>
using Owned = std::unique_ptr<Resource, void (*)(Resource*)>;

template <typename Resource>
Resource* or_fail(Resource* resource) {
  if (resource == nullptr) throw std::runtime_error(std::string("SDL: ") + SDL_GetError());
  return resource;
}

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

class Video {
 public:
  Video() {
    // Left to choose, SDL settles for a driver that shows nothing, and the user waits for ever.
    const bool has_display =
        is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || is_set("SDL_VIDEODRIVER");
    const char* driver = is_set("DISPLAY") ? "x11" : "wayland";
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (!has_display || SDL_VideoInit(is_set("SDL_VIDEODRIVER") ? nullptr : driver) != 0) {
      throw std::runtime_error(
          "there is no display to open a window on; "
          "`./course run --generations 100 --gif life.gif` makes an animation instead");
    }
  }
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
  ~Video() { SDL_VideoQuit(); }
};

std::optional<Input> key_input(const SDL_KeyboardEvent& event) {
  switch (event.keysym.sym) {
    case SDLK_RETURN:
    case SDLK_KP_ENTER:
      // Held down, it would also answer the question that its first press raised.
      return event.repeat == 0 ? std::optional<Input>(Key::enter) : std::nullopt;
    case SDLK_ESCAPE: return Key::escape;
    case SDLK_BACKSPACE: return Key::backspace;
    case SDLK_TAB: return (event.keysym.mod & KMOD_SHIFT) != 0 ? Key::shift_tab : Key::tab;
    case SDLK_LEFT: return Key::left;
    case SDLK_RIGHT: return Key::right;
    case SDLK_UP: return Key::up;
    case SDLK_DOWN: return Key::down;
    default: return std::nullopt;
  }
}

class Window {
 public:
  Window()
      : window_(or_fail(SDL_CreateWindow("CUDA Life", SDL_WINDOWPOS_UNDEFINED,
                                         SDL_WINDOWPOS_UNDEFINED, first_window_size.width,
                                         first_window_size.height, SDL_WINDOW_RESIZABLE)),
                SDL_DestroyWindow) {
    SDL_SetWindowMinimumSize(window_.get(), smallest_window_size.width,
                             smallest_window_size.height);
    SDL_StartTextInput();
  }

  std::optional<Input> input_for(const SDL_Event& event) {
    switch (event.type) {
      case SDL_KEYDOWN:
      case SDL_KEYUP:
        // Followed here because SDL_GetModState() is ahead of the events that are still queued.
        shift_is_down_ = (event.key.keysym.mod & KMOD_SHIFT) != 0;
        return event.type == SDL_KEYDOWN ? key_input(event.key) : std::nullopt;
      case SDL_TEXTINPUT: return Typed{event.text.text};
      case SDL_MOUSEBUTTONDOWN:
        return Pressed{tool_for(event.button.button), {event.button.x, event.button.y}};
      case SDL_MOUSEBUTTONUP: return Released{};
      case SDL_MOUSEMOTION: pointer_ = {event.motion.x, event.motion.y}; return Moved{pointer_};
      case SDL_MOUSEWHEEL: return Scrolled{event.wheel.y, pointer_};
      case SDL_DROPFILE: {
        const Owned<void> path(event.drop.file, SDL_free);
        return Dropped{event.drop.file};
      }
      case SDL_WINDOWEVENT: return Resized{size()};  // Any of these also calls for a redraw.
      case SDL_QUIT: return Closed{};
      default: return std::nullopt;
    }
  }

  void show(image::Picture picture, const std::string& title) {
    constexpr int bits_per_pixel = 8;
    const Owned<SDL_Surface> surface(or_fail(SDL_CreateRGBSurfaceWithFormatFrom(
                                         picture.row(0), picture.width(), picture.height(),
                                         bits_per_pixel, picture.width(), SDL_PIXELFORMAT_INDEX8)),
                                     SDL_FreeSurface);
    std::vector<SDL_Color> colours;
    for (const auto [red, green, blue] : image::palette()) {
      colours.push_back({red, green, blue, SDL_ALPHA_OPAQUE});
    }
    SDL_SetPaletteColors(surface->format->palette, colours.data(), 0, image::ink::count);
    SDL_BlitSurface(surface.get(), nullptr, or_fail(SDL_GetWindowSurface(window_.get())), nullptr);
    SDL_UpdateWindowSurface(window_.get());
    if (title != SDL_GetWindowTitle(window_.get()))
      SDL_SetWindowTitle(window_.get(), title.c_str());
  }

 private:
  Size size() const {
    Size size;
    SDL_GetWindowSize(window_.get(), &size.width, &size.height);
    return size;
  }

  Tool tool_for(int button) const {
    if (button == SDL_BUTTON_RIGHT) return Tool::erase;
    return button == SDL_BUTTON_LEFT && !shift_is_down_ ? Tool::draw : Tool::pan;
  }

  Video video_;
  Owned<SDL_Window> window_;
  Point pointer_;
  bool shift_is_down_ = false;
};

}  // namespace

void run_window(Viewer& viewer, std::size_t first_engine) {
  constexpr auto time_for_a_frame = 15ms;
  Window window;
  // Not sooner: as SDL starts, it waits for a pipe to close that a lesson's process could inherit.
  viewer.choose_engine(first_engine);
  bool needs_drawing = true;
  Player::Clock::time_point last_drawn;
  while (!viewer.wants_to_quit()) {
    const auto now = Player::Clock::now();
    needs_drawing |= viewer.update(now);
    if (needs_drawing && now - last_drawn >= time_for_a_frame) {
      window.show(viewer.draw(), viewer.title());
      needs_drawing = false;
      last_drawn = now;
    }

    const int milliseconds_to_wait = viewer.is_idle() && !needs_drawing ? 1000 : 1;
    SDL_Event event;
    for (int found = SDL_WaitEventTimeout(&event, milliseconds_to_wait); found != 0;
         found = SDL_PollEvent(&event)) {
      if (const std::optional<Input> input = window.input_for(event)) {
        viewer.handle(*input);
        needs_drawing |= event.type != SDL_MOUSEMOTION || event.motion.state != 0;
      }
    }
  }
}

}  // namespace life::app
