// An array on the GPU: the core's own, or one that another library lends it.
#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include "cuda/memory.h"

namespace surreal::cuda {

// As NumPy names it.
struct Type {
    char kind;  // b, i, u or f
    int bytes;

    template <class T>
    static constexpr Type of() {
        return {std::is_same_v<T, bool>  ? 'b'
                : !std::is_integral_v<T> ? 'f'
                : std::is_signed_v<T>    ? 'i'
                                         : 'u',
                sizeof(T)};
    }

    bool operator==(const Type&) const = default;
};

// Copies share the memory. The accessors are spelled as pybind11's are, so that one set of bindings takes both.
struct Array {
    Type type;
    std::vector<int64_t> lengths, strides;  // strides are in elements
    void* first = nullptr;
    int device = 0;
    std::shared_ptr<Memory> own;
    std::shared_ptr<void> borrowed;

    Array() = default;
    Array(Type element, const std::vector<int64_t>& shape) : type(element), device(current_device()) {
        pack(shape);
        own = std::make_shared<Memory>(bytes());
        first = own->data();
    }

    void pack(const std::vector<int64_t>& shape) { lengths = shape, strides = packed_strides(shape); }

    int64_t ndim() const { return int64_t(lengths.size()); }
    int64_t shape(int axis) const { return lengths.at(axis); }
    int64_t size() const { return std::accumulate(lengths.begin(), lengths.end(), int64_t(1), std::multiplies()); }
    size_t bytes() const { return size_t(size()) * type.bytes; }
    const void* data() const { return first; }
    bool lent() const { return own && own->lent(); }
    void* mutable_data() { return first; }

    bool contiguous() const {
        const std::vector<int64_t> packed = packed_strides(lengths);
        for (size_t i = 0; i < lengths.size(); ++i)
            if (lengths[i] > 1 && strides[i] != packed[i]) return false;
        return true;
    }

  private:
    static std::vector<int64_t> packed_strides(const std::vector<int64_t>& shape) {
        std::vector<int64_t> steps(shape.size());
        std::exclusive_scan(shape.rbegin(), shape.rend(), steps.rbegin(), int64_t(1), std::multiplies());
        return steps;
    }
};

}  // namespace surreal::cuda
