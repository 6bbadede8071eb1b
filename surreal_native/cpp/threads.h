// The core's one pool of threads.
#pragma once

namespace surreal {

// How many threads work on a loop, the caller's included: SURREAL_THREADS, or the processors that we may use.
int worker_count();

void run_in_parallel(int count, void (*call)(const void* body, int index, int worker), const void* body);

// Calls body(index, worker) for each index below count. A worker mostly gets runs of consecutive indices, rising or
// falling, so rows that it has just computed are of use for the next one. Loops do not nest.
template <class Body>
void parallel_for(int count, const Body& body) {
    run_in_parallel(
        count, [](const void* f, int index, int worker) { (*static_cast<const Body*>(f))(index, worker); }, &body);
}

}  // namespace surreal
