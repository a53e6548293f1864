// The pictures that `run` is asked for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "image/recorder.hpp"

namespace life::app {

struct FilmChoices {
  std::optional<std::filesystem::path> frames;
  std::optional<std::filesystem::path> gif;
  std::optional<std::int64_t> every;
  std::optional<int> scale;
  std::optional<int> zoom_out;
  std::optional<Rect> crop;
  std::optional<int> frames_per_second;
  bool heat_map = false;
};

// The options that fill in `choices`, which must outlive them.
std::vector<Option> film_options(FilmChoices& choices);

struct Film {
  image::View view;
  std::int64_t every = 1;  // Generations from one frame to the next.
  int frame_count = 0;
};

// Nothing if no pictures were asked for. Throws std::runtime_error for choices that cannot be met.
std::optional<Film> plan_film(const FilmChoices& choices, Size board, Edges edges,
                              std::int64_t generations);

// Opens the folder and the GIF.
image::Recorder start_recording(const FilmChoices& choices, const Film& film);

// "wrote 101 frames of 768x768 pixels to frames and life.gif"
std::string describe_result(const FilmChoices& choices, const Film& film);

}  // namespace life::app
