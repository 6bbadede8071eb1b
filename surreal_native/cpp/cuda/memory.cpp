#include "cuda/memory.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "threads.h"

namespace surreal::cuda {
namespace {

constexpr size_t mebibyte = 1 << 20;

class Pool {
  public:
    Pool() {
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location.type = cudaMemLocationTypeDevice;
        properties.location.id = current_device();
        check(cudaMemPoolCreate(&pool_, &properties));
        uint64_t kept = 2048 * mebibyte;
        check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept));
    }

    void* take(size_t bytes) {
        if (returned_bytes_ > 256 * mebibyte) reclaim();
        void* memory = nullptr;
        cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream());
        if (status == cudaErrorMemoryAllocation) {
            reclaim();
            synchronize();
            check(cudaMemPoolTrimTo(pool_, 0));
            status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream());
        }
        check(status);
        return memory;
    }

    void give_back(void* memory, size_t bytes, bool lent) {
        if (!lent) return check(cudaFreeAsync(memory, stream()));
        returned_.push_back(memory);
        returned_bytes_ += bytes;
    }

  private:
    // Nobody tells us on which streams lent memory was used, so it waits for the whole device, many frames at a time.
    void reclaim() {
        check(cudaDeviceSynchronize());
        returned_bytes_ = 0;
        for (void* memory : std::exchange(returned_, {})) check(cudaFreeAsync(memory, stream()));
    }

    cudaMemPool_t pool_;
    std::vector<void*> returned_;
    size_t returned_bytes_ = 0;
};

// Transfers go through a ring of pinned slots: while one travels, the host copies the next.
class Staging {
  public:
    Staging() {
        void* pinned = nullptr;
        check(cudaHostAlloc(&pinned, slots_.size() * slot_bytes, cudaHostAllocDefault));
        for (size_t i = 0; i < slots_.size(); ++i) {
            slots_[i].memory = static_cast<char*>(pinned) + i * slot_bytes;
            check(cudaEventCreateWithFlags(&slots_[i].done, cudaEventDisableTiming));
        }
    }

    void upload(char* to, const char* from, size_t bytes) {
        for (size_t at = 0; at < bytes; at += slot_bytes) {
            const Slot& slot = slots_[next_++ % slots_.size()];
            const size_t count = std::min(slot_bytes, bytes - at);
            check(cudaEventSynchronize(slot.done));
            copy_on_host(slot.memory, from + at, count);
            check(cudaMemcpyAsync(to + at, slot.memory, count, cudaMemcpyHostToDevice, stream()));
            check(cudaEventRecord(slot.done, stream()));
        }
    }

    void download(char* to, const char* from, size_t bytes) {
        const auto slot_at = [&](size_t at) -> const Slot& { return slots_[at / slot_bytes % slots_.size()]; };
        for (size_t asked = 0, at = 0; at < bytes; at += slot_bytes) {
            for (; asked < std::min(bytes, at + slots_.size() * slot_bytes); asked += slot_bytes) {
                const size_t count = std::min(slot_bytes, bytes - asked);
                check(cudaMemcpyAsync(slot_at(asked).memory, from + asked, count, cudaMemcpyDeviceToHost, stream()));
                check(cudaEventRecord(slot_at(asked).done, stream()));
            }
            check(cudaEventSynchronize(slot_at(at).done));
            copy_on_host(to + at, slot_at(at).memory, std::min(slot_bytes, bytes - at));
        }
    }

  private:
    static constexpr size_t slot_bytes = 2 * mebibyte;

    struct Slot {
        char* memory;
        cudaEvent_t done;
    };

    // One core copies more slowly than the bus.
    static void copy_on_host(char* to, const char* from, size_t bytes) {
        constexpr size_t part = mebibyte / 8;
        parallel_for(blocks(int(bytes), part), [=](int index, int) {
            std::memcpy(to + index * part, from + index * part, std::min(part, bytes - index * part));
        });
    }

    std::array<Slot, 8> slots_;
    size_t next_ = 0;
};

}  // namespace

Memory::Memory(size_t bytes)
    : data_(bytes ? the<Pool>().take(bytes) : nullptr), bytes_(bytes), device_(current_device()) {}

Memory::~Memory() {
    if (data_) clean_up(device_, [this] { the<Pool>().give_back(data_, bytes_, lent_); });
}

void upload(void* to, const void* from, size_t bytes) {
    the<Staging>().upload(static_cast<char*>(to), static_cast<const char*>(from), bytes);
}

void download(void* to, const void* from, size_t bytes) {
    the<Staging>().download(static_cast<char*>(to), static_cast<const char*>(from), bytes);
}

void copy(void* to, const void* from, size_t bytes) {
    if (bytes) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()));
}

void clear(void* memory, size_t bytes) {
    if (bytes) check(cudaMemsetAsync(memory, 0, bytes, stream()));
}

}  // namespace surreal::cuda
