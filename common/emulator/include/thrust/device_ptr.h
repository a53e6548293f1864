// The part of Thrust that moves data: pointers into device memory, copy and fill.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "../cuda_runtime.h"

namespace thrust {

struct system_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw system_error(cudaGetErrorString(status));
}

// Thrust's copies have finished when they return.
template <typename T>
void transfer(T* to, const T* from, std::size_t count) {
  check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
  check(cudaStreamSynchronize(nullptr));
}

}  // namespace detail

template <typename T>
class device_reference {
 public:
  using value_type = std::remove_const_t<T>;
  explicit device_reference(T* address) : address_(address) {}
  operator value_type() const {
    value_type value{};
    detail::transfer<value_type>(&value, address_, 1);
    return value;
  }
  device_reference& operator=(const value_type& value) {
    detail::transfer(address_, &value, 1);
    return *this;
  }
  device_reference& operator=(const device_reference& other) { return *this = value_type(other); }
  auto operator&() const;

 private:
  T* address_;
};

template <typename T>
class device_ptr {
 public:
  explicit device_ptr(T* address = nullptr) : address_(address) {}
  T* get() const { return address_; }
  device_ptr operator+(std::ptrdiff_t count) const { return device_ptr(address_ + count); }
  device_ptr operator-(std::ptrdiff_t count) const { return device_ptr(address_ - count); }
  std::ptrdiff_t operator-(device_ptr other) const { return address_ - other.address_; }
  device_reference<T> operator[](std::ptrdiff_t i) const {
    return device_reference<T>(address_ + i);
  }
  device_reference<T> operator*() const { return (*this)[0]; }

 private:
  T* address_;
};

template <typename T>
auto device_reference<T>::operator&() const {
  return device_ptr<T>(address_);
}

template <typename T>
T* raw_pointer_cast(device_ptr<T> pointer) {
  return pointer.get();
}
template <typename T>
T* raw_pointer_cast(T* pointer) {
  return pointer;
}
template <typename T>
device_ptr<T> device_pointer_cast(T* pointer) {
  return device_ptr<T>(pointer);
}

template <typename From, typename To>
To copy(From first, From last, To to) {
  return std::copy(first, last, to);
}
template <typename From, typename T>
device_ptr<T> copy(From first, From last, device_ptr<T> to) {
  const std::size_t count = std::distance(first, last);
  const std::unique_ptr<T[]> staged(new T[count]);
  std::copy(first, last, staged.get());
  detail::transfer(to.get(), staged.get(), count);
  return to + count;
}
template <typename T, typename To>
To copy(device_ptr<T> first, device_ptr<T> last, To to) {
  using Value = std::remove_const_t<T>;
  const std::size_t count = last - first;
  const std::unique_ptr<Value[]> staged(new Value[count]);
  detail::transfer<Value>(staged.get(), first.get(), count);
  return std::copy(staged.get(), staged.get() + count, to);
}
template <typename From, typename T>
device_ptr<T> copy(device_ptr<From> first, device_ptr<From> last, device_ptr<T> to) {
  detail::transfer<T>(to.get(), first.get(), last - first);
  return to + (last - first);
}
template <typename From, typename To>
To copy_n(From first, std::size_t count, To to) {
  return thrust::copy(first, first + count, to);
}

template <typename T, typename Value>
void fill(device_ptr<T> first, device_ptr<T> last, const Value& value) {
  const std::size_t count = last - first;
  const std::unique_ptr<T[]> staged(new T[count]);
  std::fill_n(staged.get(), count, value);
  detail::transfer(first.get(), staged.get(), count);
}

using std::swap;

}  // namespace thrust
