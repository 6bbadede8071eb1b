// Arrays to and from other libraries without a copy, by the DLPack protocol of the Python array API standard.
#pragma once

#include <pybind11/pybind11.h>

#include "cuda/array.h"

namespace surreal::cuda {

// The protocol's unversioned binary layout, which every library still speaks.
struct DLPackTensor {
    static constexpr int32_t on_cuda = 2;

    void* data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
    void* context;
    void (*deleter)(DLPackTensor*);
};

// Neither takes place during a turn.
// The core's stream waits for the work that the owner has queued, and the array goes back once the core's is done.
Array borrow(const pybind11::object& owner);
// Waits until the array is ready, so that the taker may use it on any stream.
pybind11::capsule lend(const Array& array);

}  // namespace surreal::cuda
