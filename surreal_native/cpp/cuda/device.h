// The GPUs that the core works on, with one stream on each.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

namespace surreal::cuda {

struct Failure : std::runtime_error {
    using runtime_error::runtime_error;
};

struct Absent : Failure {  // there is no GPU, which is no fault
    using Failure::Failure;
};

struct OutOfMemory : Failure {
    using Failure::Failure;
};

void check(cudaError_t status);

// These three need no turn, and open no GPU. They throw why there is none to use.
int device_count();
int current_device();  // the thread's; the first, unless the caller or an `OnDevice` has chosen another
std::string device_name();

// Makes a GPU the thread's current one, and then gives the caller's back. A thread that had none is left with none,
// since choosing the first GPU again would open it.
class OnDevice {
  public:
    explicit OnDevice(int device);
    ~OnDevice();
    OnDevice(const OnDevice&) = delete;

  private:
    void* callers_context_;
};

// A thread's exclusive use of a GPU, which everything in this namespace needs unless it says otherwise. The first one
// opens the GPU, or throws why it cannot. Turns nest. Nothing waits for Python's GIL during one.
class Turn {
  public:
    explicit Turn(int device = current_device());

  private:
    OnDevice on_device_;
    std::unique_lock<std::recursive_mutex> lock_;
};

// For destructors: takes its own turn, and does nothing where the GPU is gone, as in a forked child or at exit.
void clean_up(int device, const std::function<void()>& work) noexcept;

// The current GPU's own instance. It is made on first use and never destroyed, as CUDA's runtime may be gone by then.
template <class T>
T& the() {
    static auto* instances = new std::vector<T*>(device_count());
    T*& instance = (*instances)[current_device()];
    return *(instance ? instance : instance = new T);
}

cudaStream_t stream();
void synchronize();

// Launches that stay the same from call to call. The first call runs them, the second records them as a CUDA graph,
// and from then on that is replayed: an image that comes alone does not pay for the recording.
class Replay {
  public:
    Replay() = default;
    Replay(const Replay&) = delete;
    ~Replay() { forget(); }

    void operator()(const std::function<void()>& launches);
    void forget();

  private:
    bool seen_ = false;
    int device_ = 0;
    cudaGraphExec_t graph_ = nullptr;
};

}  // namespace surreal::cuda
