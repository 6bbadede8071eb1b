// The one GPU that the core works on, and its one stream.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>

namespace surreal::cuda {

struct Failure : std::runtime_error {
    using runtime_error::runtime_error;
};

struct OutOfMemory : Failure {
    using Failure::Failure;
};

void check(cudaError_t status);

// A thread's exclusive use of the GPU, which everything in this namespace needs unless it says otherwise. The first one
// opens the GPU, or throws why it cannot. Turns nest. Nothing waits for Python's GIL during one.
class Turn {
  public:
    Turn();
    ~Turn();
    Turn(const Turn&) = delete;

  private:
    std::unique_lock<std::recursive_mutex> lock_;
    int callers_device_ = 0;
};

// For destructors: takes its own turn, and does nothing where the GPU is gone, as in a forked child or at exit.
void clean_up(const std::function<void()>& work) noexcept;

std::string device_name();
cudaStream_t stream();
void synchronize();

// Launches that stay the same from call to call. The first call runs them, the second records them as a CUDA graph,
// and from then on that is replayed: a picture that comes alone does not pay for the recording.
class Replay {
  public:
    Replay() = default;
    Replay(const Replay&) = delete;
    ~Replay() { forget(); }

    void operator()(const std::function<void()>& launches);
    void forget();

  private:
    bool seen_ = false;
    cudaGraphExec_t graph_ = nullptr;
};

}  // namespace surreal::cuda
