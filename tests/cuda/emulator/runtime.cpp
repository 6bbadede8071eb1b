// The calls of CUDA's runtime that the core makes, as strict as they can be made on a host:
// - Work is put off until someone waits for it, so a missing wait reads stale memory.
// - Device memory starts as NaN, ends at a page that cannot be touched, and is locked while host code runs.
// - A graph's recording refuses allocations and waits.
#include <sys/mman.h>

#include <ATen/dlpack.h>

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "cuda/dlpack.h"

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
    size_t position = 0;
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

CUstream_st& stream = *new CUstream_st;  // the first one that is made; any other can only record
std::optional<std::vector<Work>> recording;
std::map<void*, Allocation>& allocations = *new std::map<void*, Allocation>;

cudaError_t enqueue(cudaStream_t on, Work work) {
    if (on != &stream && !(on && recording)) return cudaErrorInvalidResourceHandle;
    on == &stream ? stream.queue.push_back(std::move(work)) : recording->push_back(std::move(work));
    return cudaSuccess;
}

cudaError_t run_until(size_t position) {
    if (recording) return cudaErrorStreamCaptureUnsupported;
    if (stream.done >= position) return cudaSuccess;
    for (const auto& [_, memory] : allocations) mprotect(memory.start, memory.length, PROT_READ | PROT_WRITE);
    for (; stream.done < position; ++stream.done, stream.queue.pop_front()) stream.queue.front()();
    for (const auto& [_, memory] : allocations) mprotect(memory.start, memory.length, PROT_NONE);
    return cudaSuccess;
}

size_t end_of_queue() { return stream.done + stream.queue.size(); }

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
cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "the emulator refuses this call"; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
    *properties = {};
    std::strcpy(properties->name, "emulator");
    properties->major = 9;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned) {
    static int count = 0;
    return *made = count++ ? new CUstream_st : &stream, cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t) { return run_until(end_of_queue()); }
cudaError_t cudaDeviceSynchronize() { return run_until(end_of_queue()); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return *event = new CUevent_st, cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) { return event->position = end_of_queue(), cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return run_until(event->position); }

cudaError_t cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*) { return cudaSuccess; }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }
cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned) { return *memory = std::malloc(bytes), cudaSuccess; }

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t, cudaStream_t) {
    if (recording) return cudaErrorStreamCaptureUnsupported;
    if (controls.memory_limit && controls.memory_used + int64_t(bytes) > controls.memory_limit)
        return cudaErrorMemoryAllocation;
    controls.memory_used += bytes;
    const size_t length = (bytes + page - 1) / page * page;
    char* start =
        static_cast<char*>(mmap(nullptr, length + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) + page;
    *memory = controls.reverse ? start : start + length - bytes;  // either end can be the one that is guarded
    allocations[*memory] = {start, length, bytes};
    return enqueue(&stream, [=] { std::memset(start, 0xff, length); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t on) {
    if (recording) return cudaErrorStreamCaptureUnsupported;
    const Allocation freed = allocations.at(memory);
    controls.memory_used -= freed.bytes;
    return enqueue(on, [=] { munmap(freed.start - page, freed.length + 2 * page), allocations.erase(memory); });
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
