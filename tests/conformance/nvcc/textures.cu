// Each address mode and filter of a 2D texture, a texture over linear memory, and a surface.
#include "../show.cuh"

constexpr int width = 4, height = 2, samples = 16;

__global__ void paint(cudaSurfaceObject_t surface) {
  const float value = static_cast<float>(16 * threadIdx.x + 256 * threadIdx.y);
  surf2Dwrite(value, surface, static_cast<int>(threadIdx.x * sizeof value),
              static_cast<int>(threadIdx.y));
}

__global__ void sample(cudaTextureObject_t texture, float2 scale, int* out) {
  const float x = 0.1875F * static_cast<float>(threadIdx.x) - 0.90625F;
  out[threadIdx.x] = static_cast<int>(tex2D<float>(texture, x * scale.x, 0.375F * scale.y) * 16);
}

__global__ void fetch(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(texture, static_cast<int>(threadIdx.x) - 2);
}

int main() {
  const Integers out(samples), again(samples);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  SHOW(cudaMallocArray(&resource.res.array.array, &format, width, height,
                       cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);
  paint<<<1, dim3(width, height)>>>(surface);

  cudaTextureObject_t texture = 0;
  for (const auto filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
    for (const auto mode : {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror,
                            cudaAddressModeBorder}) {
      cudaTextureDesc sampling{};
      sampling.addressMode[0] = sampling.addressMode[1] = mode;
      sampling.filterMode = filter;
      sampling.normalizedCoords = mode != cudaAddressModeClamp;
      cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
      const float2 scale = sampling.normalizedCoords != 0 ? float2{1, 1} : float2{width, height};
      sample<<<1, samples>>>(texture, scale, out.get());
      std::printf("filter %d, mode %d", filter, mode);
      out.show("");
      cudaDestroyTextureObject(texture);
    }
  }
  cudaDestroySurfaceObject(surface);
  cudaFreeArray(resource.res.array.array);

  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {out.get(), cudaCreateChannelDesc<int>(), 10 * sizeof(int)};
  const cudaTextureDesc plain{};
  cudaCreateTextureObject(&texture, &resource, &plain, nullptr);
  fetch<<<1, samples>>>(texture, again.get());
  again.show("linear memory");
  cudaDestroyTextureObject(texture);
}
