// Textures and surfaces, as the programming guide's appendix on texture fetching defines them.
#include <algorithm>
#include <cmath>

#include "emulator/ptx/instructions/access.hpp"
#include "emulator/ptx/instructions/reals.hpp"
#include "emulator/ptx/texture.hpp"

namespace cuda_emulator::ptx {
namespace {

using Texel = std::array<double, 4>;
using Index = std::array<S64, 3>;

struct Geometry {
  unsigned dimensions = 0;
  bool has_layers = false;
  bool is_cube = false;
};

Geometry geometry_of(Instruction& in) {
  constexpr std::array<Geometry, 7> all{
      {{1}, {2}, {3}, {1, true}, {2, true}, {3, false, true}, {3, true, true}}};
  const int index = in.which({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  if (index < 0) in.refuse();
  return all[index];
}

// A fetch, with the object and the coordinates that stand between its brackets.
struct Fetch {
  Geometry geometry;
  Row object;
  std::vector<Row> coordinates{};  // A layer comes first.
};

Fetch fetch_at(Instruction& in, const Operand& brackets, Type coordinate) {
  if (brackets.parts.size() != 2) in.refuse();
  Fetch fetch{geometry_of(in), in.source(brackets.parts[0], u64)};
  for (const Operand* part : in.parts(brackets.parts[1]))
    fetch.coordinates.push_back(in.source(*part, coordinate));
  if (fetch.coordinates.size() < fetch.geometry.dimensions + (fetch.geometry.has_layers ? 1 : 0))
    in.refuse();
  return fetch;
}

const Texture& texture_of(Warp& warp, const Fetch& fetch, unsigned lane) {
  const auto& textures = warp.block.grid->image.library.textures;
  const auto found = textures.find(warp.row<U64>(fetch.object)[lane]);
  if (found != textures.end()) return found->second;
  warp.fault(1U << lane, cudaErrorIllegalAddress,
             {"invalid-handle", "Use of a texture or surface that does not exist", "uses it",
              "This object was never created, or has been destroyed."});
}

Addresses address_in(const Texture& texture, const Index& index, unsigned lane) {
  Addresses addresses;
  addresses.fill(0);
  addresses[lane] = address_of(texture.bytes) +
                    (index[2] * texture.extent[1] + index[1]) * texture.pitch + index[0];
  return addresses;
}

// False where the border is read.
bool bring_inside(S64& index, S64 extent, cudaTextureAddressMode mode, bool is_normalised) {
  if (index >= 0 && index < extent) return true;
  if (mode == cudaAddressModeBorder) return false;
  if (mode == cudaAddressModeClamp || !is_normalised) {
    index = std::clamp<S64>(index, 0, extent - 1);
    return true;
  }
  const S64 period = mode == cudaAddressModeWrap ? extent : 2 * extent;
  index = (index % period + period) % period;
  if (index >= extent) index = period - 1 - index;
  return true;
}

double channel_value(const Texture& texture, U32 bits) {
  const int width = texture.format.x;
  if (texture.format.f == cudaChannelFormatKindFloat)
    return width == 16 ? SmallReal{10}.widen(bits) : std::bit_cast<float>(bits);
  const bool is_signed = texture.format.f == cudaChannelFormatKindSigned;
  const double value =
      is_signed ? static_cast<double>(static_cast<S32>(bits << (32 - width)) >> (32 - width))
                : static_cast<double>(bits);
  if (texture.sampling.readMode != cudaReadModeNormalizedFloat) return value;
  return std::max(value / (std::exp2(width - (is_signed ? 1 : 0)) - 1), -1.0);
}

struct Sampler {
  Warp& warp;
  unsigned lane;
  const Texture& texture;
  unsigned dimensions;

  Texel at(Index index) const {
    const cudaTextureDesc& sampling = texture.sampling;
    Texel texel{};
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      const auto mode =
          texture.is_linear_memory ? cudaAddressModeBorder : sampling.addressMode[axis];
      if (bring_inside(index[axis], texture.extent[axis], mode, sampling.normalizedCoords != 0))
        continue;
      std::copy_n(sampling.borderColor, texel.size(), texel.begin());
      return texel;
    }
    const std::size_t size = texture.texel_bytes(), each = texture.format.x / 8;
    index[0] *= static_cast<S64>(size);
    std::array<char, 16> bytes{};
    load_bytes(warp, 1U << lane, address_in(texture, index, lane), {size}, bytes.data(), 0);
    for (std::size_t channel = 0; channel < size / each; ++channel) {
      U32 bits = 0;
      std::memcpy(&bits, &bytes[channel * each], each);
      texel[channel] = channel_value(texture, bits);
    }
    return texel;
  }

  // `gathered` is a channel, whose four neighbours are wanted unfiltered, or -1.
  Texel sample(std::array<double, 3> point, Index index, bool is_normalised, int gathered) const {
    const bool filters = texture.sampling.filterMode == cudaFilterModeLinear || gathered >= 0;
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      constexpr double far = 1e9;
      double& x = point[axis];
      x = std::isnan(x)
              ? 0
              : std::clamp(is_normalised ? x * static_cast<double>(texture.extent[axis]) : x, -far,
                           far);
      // The weights have eight bits after the point.
      if (filters) x = std::floor((x - 0.5) * 256 + 0.5) / 256;
      index[axis] = static_cast<S64>(std::floor(x));
      x -= std::floor(x);
    }
    if (!filters) return at(index);
    Texel sum{};
    for (unsigned corner = 0; corner < 1U << dimensions; ++corner) {
      Index near = index;
      double weight = 1;
      for (unsigned axis = 0; axis < dimensions; ++axis) {
        near[axis] += corner >> axis & 1;
        weight *= (corner >> axis & 1) != 0 ? point[axis] : 1 - point[axis];
      }
      constexpr std::array<unsigned, 4> gather_order{3, 2, 0, 1};
      if (gathered >= 0) sum[gather_order[corner % 4]] = at(near)[gathered];
      if (gathered >= 0 || weight == 0) continue;
      const Texel texel = at(near);
      for (std::size_t channel = 0; channel < sum.size(); ++channel)
        sum[channel] += weight * texel[channel];
    }
    return sum;
  }
};

// Turns a direction into a point on a face, and returns the face.
S64 project_on_cube(std::array<double, 3>& point) {
  const auto [x, y, z] = point;
  const double largest = std::max({std::fabs(x), std::fabs(y), std::fabs(z)});
  const int axis = std::fabs(z) == largest ? 2 : std::fabs(y) == largest ? 1 : 0;
  const int face = 2 * axis + (point[axis] < 0 ? 1 : 0);
  const std::array s{-z, z, x, x, x, -x}, t{-y, -y, z, -z, -y, -y};
  point = {(s[face] / largest + 1) / 2, (t[face] / largest + 1) / 2};
  return face;
}

Texel fetch_texel(Warp& warp, unsigned lane, const Fetch& fetch, bool by_index, int gathered) {
  const Texture& texture = texture_of(warp, fetch, lane);
  const Geometry geometry = fetch.geometry;
  const Row* coordinate = fetch.coordinates.data();
  Index index{};
  if (geometry.has_layers) index[2] = warp.row<U32>(*coordinate++)[lane];
  std::array<double, 3> point{};
  for (unsigned axis = 0; axis < geometry.dimensions; ++axis) {
    if (by_index) index[axis] = warp.row<S32>(coordinate[axis])[lane];
    point[axis] = warp.row<float>(coordinate[axis])[lane];
  }
  if (geometry.is_cube) index[2] = 6 * index[2] + project_on_cube(point);
  if (geometry.is_cube || geometry.has_layers) index[2] = std::min(index[2], texture.extent[2] - 1);
  const Sampler sampler{warp, lane, texture, geometry.is_cube ? 2 : geometry.dimensions};
  if (by_index) return sampler.at(index);
  return sampler.sample(point, index, geometry.is_cube || texture.sampling.normalizedCoords != 0,
                        gathered);
}

void decode_texture(Instruction& in) {
  in.ignore({"v4", "base"});
  const int gathered = in.which({"r", "g", "b", "a"});
  const Fetch fetch = fetch_at(in, in.operand(1), in.type(1));
  std::vector<Row> results;
  for (const Operand* part : in.parts(in.operand(0))) results.push_back(in.target(*part, u32));
  if (in.operands() != 2 || results.size() != 4 || in.type().bits != 32) in.refuse();
  in.emit([=, by_index = in.type(1).is_integer()](Warp& warp, Lanes lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      const Texture& texture = texture_of(warp, fetch, lane);
      const bool gives_reals = texture.format.f == cudaChannelFormatKindFloat ||
                               texture.sampling.readMode == cudaReadModeNormalizedFloat;
      const Texel texel = fetch_texel(warp, lane, fetch, by_index, gathered);
      for (std::size_t i = 0; i < results.size(); ++i) {
        warp.row<U32>(results[i])[lane] = gives_reals
                                              ? std::bit_cast<U32>(static_cast<float>(texel[i]))
                                              : static_cast<S64>(texel[i]);
      }
    });
  });
}

enum Beyond { traps, clamps, gives_zero };

// A surface's first coordinate is in bytes.
std::optional<Addresses> place_in_surface(Warp& warp, unsigned lane, const Fetch& fetch,
                                          std::size_t size, Beyond beyond) {
  const Texture& surface = texture_of(warp, fetch, lane);
  const Row* coordinate = fetch.coordinates.data();
  Index index{};
  if (fetch.geometry.has_layers) index[2] = warp.row<S32>(*coordinate++)[lane];
  for (unsigned axis = 0; axis < fetch.geometry.dimensions; ++axis)
    index[axis] = warp.row<S32>(coordinate[axis])[lane];
  Index last{surface.extent[0] * static_cast<S64>(surface.texel_bytes()) - static_cast<S64>(size),
             surface.extent[1] - 1, surface.extent[2] - 1};
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    if (index[axis] >= 0 && index[axis] <= last[axis]) continue;
    if (beyond == gives_zero) return std::nullopt;
    if (beyond == traps) {
      warp.fault(1U << lane, cudaErrorIllegalAddress,
                 {"out-of-bounds", "Out of bounds in a surface", "uses it",
                  "A surface's x is in bytes, and its y and z are in rows and layers."});
    }
    index[axis] = std::max<S64>(std::min(index[axis], last[axis]), 0);
  }
  return address_in(surface, index, lane);
}

void decode_surface(Instruction& in) {
  const bool loads = in.name() == "suld";
  in.ignore({"v2", "v4", "ca", "cg", "cs", "cv", "wb", "wt"});
  const auto beyond = static_cast<Beyond>(std::max(in.which({"trap", "clamp", "zero"}), 0));
  const Fetch fetch = fetch_at(in, in.operand(loads ? 1 : 0), s32);
  std::vector<Row> rows;
  for (const Operand* part : in.parts(in.operand(loads ? 0 : 1)))
    rows.push_back(loads ? in.target(*part, in.type()) : in.source(*part, in.type()));
  const std::size_t each = in.type().bytes(), size = each * rows.size();
  if (!in.has("b") || size > 16) in.refuse();
  in.emit([=](Warp& warp, Lanes lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      const std::optional<Addresses> place = place_in_surface(warp, lane, fetch, size, beyond);
      std::array<char, 16> bytes{};
      if (loads && place) load_bytes(warp, 1U << lane, *place, {size}, bytes.data(), 0);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t held = rows[i].is_wide ? 8 : 4;
        char* const value = warp.row<char>(rows[i]) + lane * held;
        if (loads) std::memcpy(std::memset(value, 0, held), &bytes[i * each], each);
        if (!loads) std::memcpy(&bytes[i * each], value, each);
      }
      if (!loads && place)
        store_bytes(warp, 1U << lane, *place, {size, Use::write}, bytes.data(), 0);
    });
  });
}

}  // namespace

void add_textures(InstructionSet& set) {
  set["tex"] = set["tld4"] = decode_texture;
  set["suld"] = set["sust"] = decode_surface;
}

}  // namespace cuda_emulator::ptx
