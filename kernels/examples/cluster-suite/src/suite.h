#pragma once

// What the suite's programs share: two ways to schedule a loop, stage markers and counters.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

class Suite {
public:
    static constexpr long workers = 2;

    /// Each program takes a scheduler and two arguments of its own.
    Suite(int argc, char** argv)
    {
        const std::string scheduler = argc == 4 ? argv[1] : "";
        if (scheduler != "static" && scheduler != "dynamic") {
            std::fprintf(stderr, "usage: %s static|dynamic A B\n", argv[0]);
            std::exit(2);
        }
        m_dynamic = scheduler == "dynamic";
        std::puts("[stage] set-up");
    }

    void start()
    {
        std::puts("[stage] compute");
        m_started = std::chrono::steady_clock::now();
    }

    /// Calls body(worker, i) for each i. Statically each worker gets one share; dynamically they take small chunks in turn.
    template <class Body> void forEach(long count, Body body)
    {
        const long chunk = m_dynamic ? 256 : (count + workers - 1) / workers;
        std::atomic<long> next{workers * chunk};
        std::vector<std::thread> threads;
        for (long worker = 0; worker < workers; ++worker) {
            threads.emplace_back([&, worker] {
                for (long first = worker * chunk; first < count; first = next.fetch_add(chunk), ++m_chunks)
                    for (long i = first; i < std::min(first + chunk, count); ++i)
                        body(worker, i);
            });
        }
        for (std::thread& thread : threads)
            thread.join();
        m_operations += count;
    }

    void finish() const
    {
        const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - m_started;
        std::printf("[stage] finish\nelapsed: %.0fns\nchunks: %ld\noperations: %ld\n", elapsed.count(), m_chunks.load(), m_operations);
    }

private:
    bool m_dynamic = false;
    std::chrono::steady_clock::time_point m_started;
    std::atomic<long> m_chunks{0};
    long m_operations = 0;
};
