#include "cuda/device.h"

#include <pthread.h>

#include <utility>

namespace surreal::cuda {
namespace {

struct Device {
    std::string name;
    cudaStream_t stream = nullptr;
    cudaStream_t spare = nullptr;  // records graphs: other libraries know the first, and may use it meanwhile
    std::recursive_mutex mutex;
};

// Never destroyed: CUDA's runtime may be gone before static destructors run.
Device& device() {
    static Device* instance = new Device;
    return *instance;
}

bool forked = false;

std::string usable_device() {
    int driver = 0, count = 0;
    check(cudaDriverGetVersion(&driver));
    if (driver == 0) throw Failure("this machine has no NVIDIA driver");
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    check(cudaGetDeviceCount(&count));
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, 0));
    if (10 * properties.major + properties.minor < 75)
        throw Failure(std::string("the ") + properties.name + " is older than Turing");
    return properties.name;
}

// Null if the recording was spoiled, which another thread does by waiting for the whole device.
cudaGraphExec_t record(const std::function<void()>& launches) {
    Device& own = device();
    check(cudaStreamBeginCapture(own.spare, cudaStreamCaptureModeThreadLocal));
    std::swap(own.stream, own.spare);
    bool whole = true;
    try {
        launches();
    } catch (const std::exception&) {
        whole = false;  // if the cause lasts, running them shows it
    }
    std::swap(own.stream, own.spare);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    if (cudaStreamEndCapture(own.spare, &graph) != cudaSuccess) return cudaGetLastError(), nullptr;
    const cudaError_t status = whole ? cudaGraphInstantiateWithFlags(&ready, graph, 0) : cudaSuccess;
    cudaGraphDestroy(graph);
    check(status);
    return ready;
}

}  // namespace

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    if (status == cudaErrorMemoryAllocation)
        throw OutOfMemory("the GPU is out of memory: free some, use smaller frames, or use the cpu back end");
    throw Failure(std::string("CUDA says: ") + cudaGetErrorString(status));
}

Turn::Turn() {
    if (forked) throw Failure("CUDA does not survive a fork: start worker processes with the 'spawn' method");
    Device& own = device();
    lock_ = std::unique_lock(own.mutex);
    if (own.name.empty()) own.name = usable_device();
    check(cudaGetDevice(&callers_device_));
    check(cudaSetDevice(0));
    for (cudaStream_t* made : {&own.stream, &own.spare})
        if (!*made) check(cudaStreamCreateWithFlags(made, cudaStreamNonBlocking));
}

Turn::~Turn() {
    if (callers_device_ != 0) cudaSetDevice(callers_device_);
}

void clean_up(const std::function<void()>& work) noexcept try {
    const Turn turn;
    work();
} catch (const std::exception&) {
}

std::string device_name() { return device().name; }
cudaStream_t stream() { return device().stream; }
void synchronize() { check(cudaStreamSynchronize(stream())); }

void Replay::operator()(const std::function<void()>& launches) {
    if (std::exchange(seen_, true) && !graph_) graph_ = record(launches);
    graph_ ? check(cudaGraphLaunch(graph_, stream())) : launches();
}

void Replay::forget() {
    seen_ = false;
    if (graph_) clean_up([graph = std::exchange(graph_, nullptr)] { check(cudaGraphExecDestroy(graph)); });
}

}  // namespace surreal::cuda
