// Memory on the GPU, and transfers. All of it is in the order of the core's stream.
#pragma once

#include <span>
#include <utility>

#include "cuda/device.h"
#include "image_view.h"

namespace surreal::cuda {

// From a pool that keeps what was freed: after the first frame, this asks the driver for nothing.
class Memory {
  public:
    Memory() = default;
    explicit Memory(size_t bytes);
    Memory(Memory&& other) noexcept { swap(other); }
    Memory& operator=(Memory other) noexcept { return swap(other), *this; }
    ~Memory();  // needs no turn

    void* data() const { return data_; }
    size_t bytes() const { return bytes_; }
    // Another library has it now, and may still have work on it queued when it lets go.
    void lend() { lent_ = true; }
    bool lent() const { return lent_; }

  private:
    void swap(Memory& other) {
        std::swap(data_, other.data_), std::swap(bytes_, other.bytes_), std::swap(lent_, other.lent_);
        std::swap(device_, other.device_);
    }

    void* data_ = nullptr;
    size_t bytes_ = 0;
    int device_ = 0;
    bool lent_ = false;
};

// The host's memory is free for other use as soon as these return.
void upload(void* to, const void* from, size_t bytes);
void download(void* to, const void* from, size_t bytes);

void copy(void* to, const void* from, size_t bytes);
void clear(void* memory, size_t bytes);

template <class T>
class Buffer {
  public:
    Buffer() = default;
    explicit Buffer(size_t count) : memory_(count * sizeof(T)) {}
    explicit Buffer(std::span<const T> values) : Buffer(values.size()) { write(values); }

    T* data() const { return static_cast<T*>(memory_.data()); }
    size_t size() const { return memory_.bytes() / sizeof(T); }

    void write(std::span<const T> values) { upload(data(), values.data(), values.size_bytes()); }
    void read(std::span<T> values) const { download(values.data(), data(), values.size_bytes()); }
    void clear() { cuda::clear(data(), memory_.bytes()); }

  private:
    Memory memory_;
};

// An image that owns its memory. Kernels take the view.
template <class T>
class Plane {
  public:
    Plane() = default;
    Plane(int height, int width) : values_(size_t(height) * width), height_(height), width_(width) {}

    void resize(int height, int width) {
        if (height == height_ && width == width_) return;
        *this = {};  // first, so that the two are never both there
        *this = Plane(height, width);
    }

    ImageView<T> view() const { return {values_.data(), height_, width_}; }

  private:
    Buffer<T> values_;
    int height_ = 0, width_ = 0;
};

}  // namespace surreal::cuda
