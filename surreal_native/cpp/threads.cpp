#include "threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace surreal {
namespace {

// One worker's part of a loop. Its owner takes from the front; workers that have run dry take from the back.
class alignas(64) Share {
  public:
    void assign(int begin, int end) { range_ = Range{begin, end}; }

    int take(bool front) {
        Range left = range_;
        while (left.begin < left.end)
            if (range_.compare_exchange_weak(left, Range{left.begin + front, left.end - !front}))
                return front ? left.begin : left.end - 1;
        return -1;
    }

  private:
    struct alignas(8) Range {
        int begin, end;
    };
    std::atomic<Range> range_{};
};

// A frame's loops follow each other within microseconds, much sooner than a sleeping thread wakes.
void wait_for_change(const std::atomic<unsigned>& value, unsigned old) {
    const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    while (value == old && std::chrono::steady_clock::now() < patience) std::this_thread::yield();
    value.wait(old);
}

// Unlike OpenMP's, this pool survives a fork, and leaves the cores to the renderer between frames.
class Pool {
  public:
    void run(int count, void (*call)(const void*, int, int), const void* body) {
        const std::lock_guard one_loop_at_a_time(running_);
        const int workers = int(shares_.size());
        for (; started_ < workers; ++started_) std::thread(&Pool::serve, this, started_, loop_.load()).detach();
        for (int worker = 0; worker < workers; ++worker)
            shares_[worker].assign(count * worker / workers, count * (worker + 1) / workers);
        call_ = call;
        body_ = body;
        busy_ = workers - 1;
        ++loop_;
        loop_.notify_all();
        work(0);
        while (const unsigned left = busy_) wait_for_change(busy_, left);
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    }

  private:
    void serve(int worker, unsigned done) {
        for (;; ++done) {
            wait_for_change(loop_, done);
            work(worker);
            if (--busy_ == 0) busy_.notify_one();
        }
    }

    void work(int worker) try {
        for (size_t step = 0; step < shares_.size(); ++step) {
            Share& share = shares_[(worker + step) % shares_.size()];
            for (int index; (index = share.take(step == 0)) >= 0;) call_(body_, index, worker);
        }
    } catch (...) {
        const std::lock_guard lock(failing_);
        failure_ = std::current_exception();
    }

    std::vector<Share> shares_ = std::vector<Share>(worker_count());
    int started_ = 1;
    std::mutex running_, failing_;
    std::atomic<unsigned> loop_{0}, busy_{0};
    void (*call_)(const void*, int, int) = nullptr;
    const void* body_ = nullptr;
    std::exception_ptr failure_;
};

// Never destroyed: its threads sleep until the process ends. A forked child has none of them, and starts afresh.
Pool& pool() {
    static Pool* instance = [] {
        pthread_atfork(nullptr, nullptr, [] { instance = new Pool; });
        return new Pool;
    }();
    return *instance;
}

int usable_processors() {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return int(std::thread::hardware_concurrency());
}

}  // namespace

int worker_count() {
    static const int count = [] {
        const char* text = std::getenv("SURREAL_THREADS");
        const int wanted = text ? std::atoi(text) : 0;
        return wanted > 0 ? std::min(wanted, 256) : std::clamp(usable_processors(), 1, 16);
    }();
    return count;
}

void run_in_parallel(int count, void (*call)(const void*, int, int), const void* body) {
    if (count == 1) return call(body, 0, 0);
    pool().run(count, call, body);
}

}  // namespace surreal
