// The calls of CUDA's runtime that the core makes, as strict as they can be made on a host:
// - Work is put off until someone waits for it, so a missing wait reads stale memory.
// - Device memory starts as NaN, ends at a page that cannot be touched, and is locked while host code runs.
// - A graph's recording refuses allocations and waits.
// - There are two devices. A stream, pool or event works only on its own, whose work cannot touch the other's memory.
#include <sys/mman.h>

#include <ATen/dlpack.h>

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "cuda/dlpack.h"
#include "cuda/driver.h"

// The core declares DLPack's layout itself; PyTorch ships the standard's header.
#define SAME_PLACE(ours, theirs) \
    static_assert(offsetof(surreal::cuda::DLPackTensor, ours) == offsetof(DLManagedTensor, theirs))
SAME_PLACE(device_type, dl_tensor.device.device_type);
SAME_PLACE(device_id, dl_tensor.device.device_id);
SAME_PLACE(ndim, dl_tensor.ndim);
SAME_PLACE(code, dl_tensor.dtype.code);
SAME_PLACE(bits, dl_tensor.dtype.bits);
SAME_PLACE(lanes, dl_tensor.dtype.lanes);
SAME_PLACE(shape, dl_tensor.shape);
SAME_PLACE(strides, dl_tensor.strides);
SAME_PLACE(byte_offset, dl_tensor.byte_offset);
SAME_PLACE(context, manager_ctx);
SAME_PLACE(deleter, deleter);
static_assert(surreal::cuda::DLPackTensor::on_cuda == kDLCUDA);

using Work = std::function<void()>;

struct CUstream_st {
    std::deque<Work> queue;
    size_t done = 0;
};
struct CUevent_st {
    int device;
    size_t position = 0;
};
struct CUctx_st {
    int device;
};
struct CUmemPoolHandle_st {
    int device;
};
struct CUgraph_st : std::vector<Work> {};
struct CUgraphExec_st : std::vector<Work> {};

namespace emulator {

Controls controls{};

namespace {

constexpr size_t page = 4096;

struct Allocation {
    char* start;  // of its pages, the two locked ones aside
    size_t length, bytes;
};

struct Device {
    CUctx_st context;
    CUstream_st stream{};  // the first one that is made; any other can only record
    int streams = 0;
    std::map<void*, Allocation> allocations{};
};

Device* const devices = new Device[2]{{{0}}, {{1}}};
thread_local CUcontext context = nullptr;
thread_local int chosen = 0;  // the runtime's own choice, which counts while the thread has no context
std::optional<std::vector<Work>> recording;

int current() { return context ? context->device : chosen; }
Device& here() { return devices[current()]; }
bool refusing() { return controls.refuse_devices >> current() & 1; }

cudaError_t enqueue(cudaStream_t on, Work work) {
    CUstream_st& stream = here().stream;
    if (on != &stream && !(on && recording)) return cudaErrorInvalidResourceHandle;
    on == &stream ? stream.queue.push_back(std::move(work)) : recording->push_back(std::move(work));
    return cudaSuccess;
}

cudaError_t run_until(size_t position) {
    auto& [_, stream, streams, allocations] = here();
    if (recording) return cudaErrorStreamCaptureUnsupported;
    if (stream.done >= position) return cudaSuccess;
    for (const auto& [_, memory] : allocations) mprotect(memory.start, memory.length, PROT_READ | PROT_WRITE);
    for (; stream.done < position; ++stream.done, stream.queue.pop_front()) stream.queue.front()();
    for (const auto& [_, memory] : allocations) mprotect(memory.start, memory.length, PROT_NONE);
    return cudaSuccess;
}

size_t end_of_queue() { return here().stream.done + here().stream.queue.size(); }

}  // namespace

cudaError_t launch(const cudaLaunchConfig_t& configuration, Work kernel) {
    const dim3 grid = configuration.gridDim, block = configuration.blockDim;
    if (!grid.x || !grid.y || grid.y > 65535 || !block.x || block.x * block.y > 1024)
        return cudaErrorInvalidConfiguration;
    ++controls.launches;
    return enqueue(configuration.stream, [=] { run_grid(grid, block, kernel); });
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDART_VERSION, cudaSuccess; }
CUcontext surreal::cuda::current_context() { return context; }
void surreal::cuda::set_context(CUcontext wanted) { context = wanted; }

cudaError_t cudaGetDeviceCount(int* count) { return *count = 2, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = current(), cudaSuccess; }
cudaError_t cudaSetDevice(int device) {
    controls.opened |= 1 << device;
    return chosen = device, context = &devices[device].context, cudaSuccess;
}
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "the emulator refuses this call"; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    *properties = {};
    std::strcpy(properties->name, "emulator");
    properties->major = 9;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned) {
    if (refusing()) return cudaErrorDevicesUnavailable;
    return *made = here().streams++ ? new CUstream_st : &here().stream, cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t) { return run_until(end_of_queue()); }
cudaError_t cudaDeviceSynchronize() { return run_until(end_of_queue()); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
    return *event = new CUevent_st{current()}, cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
    if (event->device != current()) return cudaErrorInvalidResourceHandle;
    return event->position = end_of_queue(), cudaSuccess;
}
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return run_until(event->position); }

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return *pool = new CUmemPoolHandle_st{properties->location.id}, cudaSuccess;
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }
cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned) { return *memory = std::malloc(bytes), cudaSuccess; }

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t on) {
    if (pool->device != current() || refusing()) return cudaErrorDevicesUnavailable;
    if (recording) return cudaErrorStreamCaptureUnsupported;
    if (controls.memory_limit && controls.memory_used + int64_t(bytes) > controls.memory_limit)
        return cudaErrorMemoryAllocation;
    controls.memory_used += bytes;
    const size_t length = (bytes + page - 1) / page * page;
    char* start =
        static_cast<char*>(mmap(nullptr, length + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + page;
    *memory = controls.reverse ? start : start + length - bytes;  // either end can be the one that is guarded
    here().allocations[*memory] = {start, length, bytes};
    return enqueue(on, [=] { std::memset(start, 0xff, length); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t on) {
    if (recording) return cudaErrorStreamCaptureUnsupported;
    const Allocation freed = here().allocations.at(memory);
    controls.memory_used -= freed.bytes;
    return enqueue(on, [=] { munmap(freed.start - page, freed.length + 2 * page), here().allocations.erase(memory); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t on) {
    if (kind == cudaMemcpyHostToDevice) controls.uploaded += bytes;
    if (kind == cudaMemcpyDeviceToHost) controls.downloaded += bytes;
    return enqueue(on, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t on) {
    return enqueue(on, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) { return recording.emplace(), cudaSuccess; }

cudaError_t cudaStreamEndCapture(cudaStream_t, cudaGraph_t* graph) {
    return *graph = new CUgraph_st{*std::exchange(recording, {})}, cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* made, cudaGraph_t graph, unsigned long long) {
    return *made = new CUgraphExec_st{*graph}, cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t on) {
    ++controls.replays;
    for (const Work& work : *graph) enqueue(on, work);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) { return delete graph, cudaSuccess; }
