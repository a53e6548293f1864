// Arrays, copies in three dimensions, and the objects that let a kernel sample memory.
#include <algorithm>

#include "emulator/ptx/ptx_executor.hpp"
#include "emulator/runtime/call.hpp"

using namespace cuda_emulator;
using namespace cuda_emulator::ptx;

namespace {

template <typename Use>
cudaError_t with_array(const char* name, cudaArray_const_t handle, const Use& use) {
  const Call call = current_call(name);
  auto& arrays = current_ptx_executor().arrays;
  const auto found = arrays.find(handle);
  return found == arrays.end() ? call.refuse_handle("array") : use(found->second);
}

cudaError_t check_format(const Call& call, const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone)
    call.end_as_unsupported("normalised, planar and compressed channel formats");
  const auto fits = [&](int bits) { return bits == 0 || bits == format.x; };
  if ((format.x == 8 || format.x == 16 || format.x == 32) && fits(format.y) &&
      format.z == format.w && fits(format.z))
    return cudaSuccess;
  return call.refuse(cudaErrorInvalidChannelDescriptor, "invalid-call",
                     "A texel has 1, 2 or 4 channels, each of 8, 16 or 32 bits.");
}

// One end of a copy in three dimensions.
struct Volume {
  std::uint8_t* first = nullptr;
  std::size_t pitch = 0;
  std::size_t rows = 0;  // Of a slice.
};

cudaError_t volume_of(cudaArray_const_t array, const cudaPitchedPtr& pitched, cudaPos at,
                      Volume& volume, std::size_t& unit) {
  volume = {static_cast<std::uint8_t*>(pitched.ptr), pitched.pitch, pitched.ysize};
  const cudaError_t error =
      array == nullptr ? cudaSuccess : with_array("cudaMemcpy3D", array, [&](const Texture& found) {
        volume = {found.bytes, found.pitch, static_cast<std::size_t>(found.extent[1])};
        at.x *= unit = found.texel_bytes();
        return cudaSuccess;
      });
  volume.first += (at.z * volume.rows + at.y) * volume.pitch + at.x;
  return error;
}

cudaError_t copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t bytes, std::size_t rows, cudaMemcpyKind kind,
                      const cudaStream_t* stream) {
  return stream != nullptr
             ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, rows, kind, *stream)
             : cudaMemcpy2D(to, to_pitch, from, from_pitch, bytes, rows, kind);
}

cudaError_t copy_volume(const cudaMemcpy3DParms& p, const cudaStream_t* stream) {
  Volume to, from;
  std::size_t unit = 1;  // A width is in an array's elements, if there is an array.
  cudaError_t error = volume_of(p.dstArray, p.dstPtr, p.dstPos, to, unit);
  if (error == cudaSuccess) error = volume_of(p.srcArray, p.srcPtr, p.srcPos, from, unit);
  for (std::size_t z = 0; z < p.extent.depth && error == cudaSuccess; ++z) {
    error = copy_rows(to.first + z * to.rows * to.pitch, to.pitch,
                      from.first + z * from.rows * from.pitch, from.pitch, p.extent.width * unit,
                      p.extent.height, p.kind, stream);
  }
  return error;
}

cudaError_t copy_to_array(cudaArray_t array, size_t x, size_t y, const void* from, size_t pitch,
                          size_t bytes, size_t rows, cudaMemcpyKind kind,
                          const cudaStream_t* stream) {
  return with_array("cudaMemcpy2DToArray", array, [&](const Texture& to) {
    return copy_rows(to.bytes + y * to.pitch + x, to.pitch, from, pitch, bytes, rows, kind, stream);
  });
}

cudaError_t create_object(unsigned long long* handle, const cudaResourceDesc& resource,
                          const cudaTextureDesc& sampling) {
  const Call call = current_call("cudaCreateTextureObject");
  Texture texture;
  const auto& [linear, pitched] = std::tie(resource.res.linear, resource.res.pitch2D);
  if (resource.resType == cudaResourceTypeArray) {
    const cudaError_t error =
        with_array("cudaCreateTextureObject", resource.res.array.array, [&](const Texture& array) {
          texture = array;
          return cudaSuccess;
        });
    if (error != cudaSuccess) return error;
  } else if (resource.resType == cudaResourceTypePitch2D) {
    texture = {
        static_cast<std::uint8_t*>(pitched.devPtr),
        {static_cast<std::int64_t>(pitched.width), static_cast<std::int64_t>(pitched.height), 1},
        pitched.pitchInBytes,
        pitched.desc};
  } else {
    texture = {static_cast<std::uint8_t*>(linear.devPtr),
               {1, 1, 1},
               linear.sizeInBytes,
               linear.desc,
               {},
               true};
  }
  if (const cudaError_t error = check_format(call, texture.format)) return error;
  if (texture.is_linear_memory)
    texture.extent[0] = static_cast<std::int64_t>(texture.pitch / texture.texel_bytes());
  if (sampling.sRGB != 0) call.end_as_unsupported("sRGB textures");
  texture.sampling = sampling;
  auto& textures = current_ptx_executor().library.textures;
  *handle = textures.empty() ? 1 : textures.rbegin()->first + 1;
  textures[*handle] = texture;
  return call.status();
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* handle, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned /*flags*/) {
  const Call call = current_call("cudaMallocArray");
  if (const cudaError_t error = check_format(call, *format)) return error;
  if (extent.width == 0) return call.refuse_argument("An array needs a width.");
  const auto at_least_1 = [](std::size_t size) { return std::max<std::int64_t>(size, 1); };
  Texture layout{nullptr,
                 {at_least_1(extent.width), at_least_1(extent.height), at_least_1(extent.depth)},
                 0,
                 *format};
  layout.pitch = extent.width * layout.texel_bytes();
  if (const cudaError_t error = cudaMalloc(reinterpret_cast<void**>(handle),
                                           layout.pitch * layout.extent[1] * layout.extent[2]))
    return error;
  layout.bytes = reinterpret_cast<std::uint8_t*>(*handle);
  current_ptx_executor().arrays[*handle] = layout;
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t* handle, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(handle, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t handle) {
  const Call call = current_call("cudaFreeArray");
  current_ptx_executor().arrays.erase(handle);
  return cudaFree(handle);
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t handle) {
  return with_array("cudaGetChannelDesc", handle, [&](const Texture& array) {
    *format = array.format;
    return cudaSuccess;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  pointer->xsize = extent.width;
  pointer->ysize = extent.height;
  return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width,
                         extent.height * extent.depth);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  cudaError_t error = cudaSuccess;
  for (std::size_t z = 0; z < extent.depth && error == cudaSuccess; ++z) {
    error = cudaMemset2D(static_cast<char*>(to.ptr) + z * to.ysize * to.pitch, to.pitch, value,
                         extent.width, extent.height);
  }
  return error;
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy_volume(*parameters, nullptr);
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy_volume(*parameters, &stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t bytes, size_t rows, cudaMemcpyKind kind) {
  return copy_to_array(to, x, y, from, pitch, bytes, rows, kind, nullptr);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t bytes, size_t rows, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy_to_array(to, x, y, from, pitch, bytes, rows, kind, &stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return with_array("cudaMemcpyToArray", to, [&](const Texture& array) {
    return cudaMemcpy(array.bytes + y * array.pitch + x, from, bytes, kind);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t bytes, size_t rows, cudaMemcpyKind kind) {
  return with_array("cudaMemcpy2DFromArray", from, [&](const Texture& array) {
    return cudaMemcpy2D(to, pitch, array.bytes + y * array.pitch + x, array.pitch, bytes, rows,
                        kind);
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  if (view != nullptr) current_call("cudaCreateTextureObject").end_as_unsupported("resource views");
  return create_object(handle, *resource, *sampling);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  return create_object(handle, *resource, {});
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  const Call call = current_call("cudaDestroyTextureObject");
  call.runtime.streams.run_all();
  const bool existed = handle == 0 || current_ptx_executor().library.textures.erase(handle) != 0;
  return existed ? call.status() : call.refuse_handle("texture or surface");
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
  return cudaDestroyTextureObject(handle);
}
