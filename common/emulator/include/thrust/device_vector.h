// thrust::device_vector as an owning buffer, and thrust::host_vector.
#pragma once

#include <utility>
#include <vector>

#include "device_ptr.h"

namespace thrust {

template <typename T>
class device_vector {
 public:
  using value_type = T;
  using iterator = device_ptr<T>;

  device_vector() = default;
  explicit device_vector(std::size_t count, const T& value = T()) { resize(count, value); }
  template <typename From, typename = std::enable_if_t<!std::is_integral_v<From>>>
  device_vector(From first, From last) {
    assign(first, last);
  }
  template <typename U>
  device_vector(const std::vector<U>& host) : device_vector(host.begin(), host.end()) {}
  device_vector(const device_vector& other) : device_vector(other.begin(), other.end()) {}
  device_vector(device_vector&& other) noexcept { swap(other); }
  ~device_vector() { cudaFree(values_); }

  device_vector& operator=(device_vector&& other) noexcept {
    swap(other);
    return *this;
  }
  device_vector& operator=(const device_vector& other) {
    assign(other.begin(), other.end());
    return *this;
  }
  template <typename U>
  device_vector& operator=(const std::vector<U>& host) {
    assign(host.begin(), host.end());
    return *this;
  }

  template <typename From>
  void assign(From first, From last) {
    if (std::size_t(last - first) != size_) *this = unfilled(last - first);
    thrust::copy(first, last, begin());
  }
  void resize(std::size_t count, const T& value = T()) {
    if (count == size_) return;
    device_vector resized = unfilled(count);
    const std::size_t kept = std::min(count, size_);
    thrust::fill(thrust::copy(begin(), begin() + kept, resized.begin()), resized.end(), value);
    swap(resized);
  }
  void clear() { resize(0); }
  void shrink_to_fit() {}
  void swap(device_vector& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(size_, other.size_);
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  iterator data() const { return iterator(values_); }
  iterator begin() const { return data(); }
  iterator end() const { return data() + size_; }
  iterator cbegin() const { return begin(); }
  iterator cend() const { return end(); }
  device_reference<T> operator[](std::size_t i) const { return data()[i]; }

 private:
  static device_vector unfilled(std::size_t count) {
    device_vector vector;
    detail::check(cudaMalloc(&vector.values_, count * sizeof(T)));
    vector.size_ = count;
    return vector;
  }

  T* values_ = nullptr;
  std::size_t size_ = 0;
};

template <typename T>
struct host_vector : std::vector<T> {
  using std::vector<T>::vector;
  host_vector() = default;
  host_vector(const std::vector<T>& values) : std::vector<T>(values) {}
  template <typename U>
  host_vector(const device_vector<U>& device) {
    *this = device;
  }
  template <typename U>
  host_vector& operator=(const device_vector<U>& device) {
    this->resize(device.size());
    thrust::copy(device.begin(), device.end(), this->begin());
    return *this;
  }
};

}  // namespace thrust
