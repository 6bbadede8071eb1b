// Runs a kernel's threads as coroutines, one block at a time. A warp runs as far ahead of the others as its barriers
// let it, so a missing barrier gives a result that depends on `reverse`.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

// Saves the registers that x86-64's calls preserve, and goes on with another stack. swapcontext would make a system
// call each time, and there are billions.
extern "C" void switch_stack(void** save, void* next);
asm(R"(.text
switch_stack:
    push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx
    pop %rax
    jmp *%rax)");

namespace emulator {
namespace {

// Where a thread has stopped.
struct Stop {
    enum { end, block, warp } kind = end;
    int line = 0;

    bool operator==(const Stop&) const = default;
};

struct Thread {
    void* top = nullptr;
    uint3 index;
};

constexpr int stack_bytes = 32768 + 320;  // so that the stacks do not compete for the same cache lines
alignas(16) char stacks[1024][stack_bytes];
Thread threads[1024];
const std::function<void()>* kernel_in_hand;
void* scheduler;
Thread* running;
Stop last_stop;

void stop_at(Stop stop) {
    last_stop = stop;
    switch_stack(&running->top, scheduler);
}

void thread_main() {
    for (;; stop_at({})) (*kernel_in_hand)();
}

int in_turn(int i, int count) { return controls.reverse ? count - 1 - i : i; }

// Takes step(i) for each of `count`, and checks that all stop at the same place.
template <class Step>
Stop all_of(int count, const Step& step) {
    const Stop first = step(in_turn(0, count));
    for (int i = 1; i < count; ++i)
        if (const Stop stop = step(in_turn(i, count)); stop != first) {
            std::fprintf(stderr, "threads of a kernel diverge, to lines %d and %d\n", first.line, stop.line);
            std::abort();
        }
    return first;
}

Stop run_warp(Thread* lanes, int count) {
    for (;; exchange ^= 1) {
        const Stop stop = all_of(count, [=](int i) {
            running = lanes + i, lane = i, threadIdx = running->index;
            switch_stack(&scheduler, running->top);
            return last_stop;
        });
        if (stop.kind != Stop::warp) return stop;
    }
}

}  // namespace

void wait_for_block(int line) { stop_at({Stop::block, line}); }
void wait_for_warp(int line) { stop_at({Stop::warp, line}); }

void run_grid(dim3 grid, dim3 block, const std::function<void()>& kernel) {
    const int count = block.x * block.y, blocks = grid.x * grid.y;
    for (int i = 0; i < count; ++i) {
        void** top = reinterpret_cast<void**>(stacks[i] + stack_bytes) - 8;
        top[6] = reinterpret_cast<void*>(&thread_main);
        threads[i] = {top, {i % block.x, i / block.x, 0}};
    }
    gridDim = grid, blockDim = block, kernel_in_hand = &kernel;
    const auto run = [=](int warp) { return run_warp(threads + 32 * warp, std::min(32, count - 32 * warp)); };
    for (int i = 0; i < blocks; ++i) {
        blockIdx = {in_turn(i, blocks) % grid.x, in_turn(i, blocks) / grid.x, 0};
        while (all_of((count + 31) / 32, run).kind != Stop::end) continue;
    }
}

}  // namespace emulator
