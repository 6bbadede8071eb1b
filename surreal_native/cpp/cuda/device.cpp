#include "cuda/device.h"

#include <pthread.h>

#include <utility>

#include "cuda/driver.h"

namespace surreal::cuda {
namespace {

struct Streams {
    cudaStream_t stream = nullptr;
    cudaStream_t spare = nullptr;  // records graphs: other libraries know the first, and may use it meanwhile
};

bool forked = false;

// Null if the recording was spoiled, which another thread does by waiting for the whole device.
cudaGraphExec_t record(const std::function<void()>& launches) {
    Streams& own = the<Streams>();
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

int device_count() {
    if (forked) throw Failure("CUDA does not survive a fork: start worker processes with the 'spawn' method");
    static const int count = [] {
        int driver = 0, found = 0;
        check(cudaDriverGetVersion(&driver));
        if (driver == 0) return -1;
        const cudaError_t status = cudaGetDeviceCount(&found);
        if (status == cudaErrorNoDevice) return cudaGetLastError(), 0;
        check(status);
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
        return found;
    }();
    if (count <= 0) throw Absent(count ? "this machine has no NVIDIA driver" : "no GPU is visible");
    return count;
}

int current_device() {
    device_count();
    int device = 0;
    if (current_context()) check(cudaGetDevice(&device));
    return device;
}

std::string device_name() {
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, current_device()));
    if (10 * properties.major + properties.minor < 75)
        throw Failure(std::string("the ") + properties.name + " is older than Turing");
    return properties.name;
}

OnDevice::OnDevice(int device) {
    if (device < 0 || device >= device_count()) throw Failure("there is no GPU " + std::to_string(device));
    callers_context_ = current_context();
    check(cudaSetDevice(device));
}

OnDevice::~OnDevice() {
    if (!forked) set_context(static_cast<CUcontext>(callers_context_));
}

Turn::Turn(int device) : on_device_(device) {
    static auto* mutexes = new std::recursive_mutex[device_count()];
    lock_ = std::unique_lock(mutexes[device]);
    Streams& own = the<Streams>();
    for (cudaStream_t* made : {&own.stream, &own.spare})
        if (!*made) check(cudaStreamCreateWithFlags(made, cudaStreamNonBlocking));
}

void clean_up(int device, const std::function<void()>& work) noexcept try {
    const Turn turn(device);
    work();
} catch (const std::exception&) {
}

cudaStream_t stream() { return the<Streams>().stream; }
void synchronize() { check(cudaStreamSynchronize(stream())); }

void Replay::operator()(const std::function<void()>& launches) {
    if (std::exchange(seen_, true) && !graph_) graph_ = record(launches), device_ = current_device();
    graph_ ? check(cudaGraphLaunch(graph_, stream())) : launches();
}

void Replay::forget() {
    seen_ = false;
    if (graph_) clean_up(device_, [graph = std::exchange(graph_, nullptr)] { check(cudaGraphExecDestroy(graph)); });
}

}  // namespace surreal::cuda
