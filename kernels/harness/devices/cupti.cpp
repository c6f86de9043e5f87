// Times from CUPTI's activity records: the device's own timestamps of each kernel, on any stream.

#include "stream_device.h"

// Python's wheels can have the first header without the second, which it needs.
#if __has_include(<cupti.h>) && __has_include(<crt/host_defines.h>)

#include "../array.h"
#include "../host.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cupti.h>
#include <mutex>
#include <utility>

namespace gpuci::harness {
namespace {

struct Activity {
    std::uint32_t order; ///< Of the call that queued it.
    std::uint64_t start;
    std::uint64_t end;
    std::uint32_t stream;
    std::string name;
    double blocks = 0; ///< 0 unless it is a kernel.
    int registers = 0;
    int sharedBytes = 0;
};

/// The library, loaded on first use. Its callbacks take no context, so there is one.
class Cupti {
public:
    static Cupti& instance()
    {
        static auto* const cupti = new Cupti; // its thread may outlive static objects
        return *cupti;
    }

    bool enable(CUpti_ActivityKind kernels)
    {
        m_kinds = {kernels, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};
        return m_registered && std::all_of(m_kinds.begin(), m_kinds.end(), [this](auto kind) {
            return m_library.find<decltype(cuptiActivityEnable)>("cuptiActivityEnable")(kind) == CUPTI_SUCCESS;
        });
    }

    void disable()
    {
        if (!m_registered)
            return;
        for (const auto kind : m_kinds)
            m_library.find<decltype(cuptiActivityDisable)>("cuptiActivityDisable")(kind);
        take();
        dropped();
    }

    std::vector<Activity> take()
    {
        m_library.find<decltype(cuptiActivityFlushAll)>("cuptiActivityFlushAll")(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        const std::lock_guard lock(m_mutex);
        return std::exchange(m_activities, {});
    }

    /// How many records it had no room for since it was last asked.
    std::size_t dropped()
    {
        std::size_t count = 0;
        m_library.find<decltype(cuptiActivityGetNumDroppedRecords)>("cuptiActivityGetNumDroppedRecords")(nullptr, 0, &count);
        return count;
    }

private:
    Cupti()
        : m_library(environment("GPUCI_CUPTI"))
    {
        auto* registerCallbacks = m_library.find<decltype(cuptiActivityRegisterCallbacks)>("cuptiActivityRegisterCallbacks");
        m_registered = registerCallbacks != nullptr && registerCallbacks(lend, receive) == CUPTI_SUCCESS;
    }

    static void CUPTIAPI lend(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords)
    {
        *size = 1 << 18;
        *buffer = static_cast<std::uint8_t*>(std::calloc(*size, 1));
        *mostRecords = 0;
    }

    static void CUPTIAPI receive(
        CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/, std::size_t used)
    {
        Cupti& self = instance();
        auto* next = self.m_library.find<decltype(cuptiActivityGetNextRecord)>("cuptiActivityGetNextRecord");
        const std::lock_guard lock(self.m_mutex);
        for (CUpti_Activity* record = nullptr; next(buffer, used, &record) == CUPTI_SUCCESS;) {
            // Later versions of these records only add fields at the end.
            if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
                self.keepKernel(record);
            else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
                self.keep<CUpti_ActivityMemcpy>(record, "[copy]");
            else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET)
                self.keep<CUpti_ActivityMemset>(record, "[memset]");
        }
        std::free(buffer);
    }

    template <class Layout> Activity& keep(CUpti_Activity* record, const char* name)
    {
        const auto* fields = reinterpret_cast<Layout*>(record);
        m_activities.push_back({fields->correlationId, fields->start, fields->end, fields->streamId, name != nullptr ? name : ""});
        return m_activities.back();
    }

    void keepKernel(CUpti_Activity* record)
    {
        const auto* kernel = reinterpret_cast<CUpti_ActivityKernel4*>(record);
        Activity& kept = keep<CUpti_ActivityKernel4>(record, kernel->name);
        kept.blocks = 1.0 * kernel->gridX * kernel->gridY * kernel->gridZ;
        kept.registers = kernel->registersPerThread;
        kept.sharedBytes = kernel->staticSharedMemory + kernel->dynamicSharedMemory;
    }

    Library m_library;
    std::array<CUpti_ActivityKind, 3> m_kinds{};
    bool m_registered = false;
    std::mutex m_mutex;
    std::vector<Activity> m_activities;
};

class CuptiTimer : public Timer {
public:
    CuptiTimer(Device& device, Gate gate)
        : m_device(device)
        , m_gate(gate)
    {
    }

    ~CuptiTimer() override { Cupti::instance().disable(); }

    void begin() override { m_gate.hold(); }

    void end() override
    {
        runSupport(m_device, "gpuci_end", 1, {Value::of(0)});
        m_held.push_back(m_gate.release());
    }

    bool gated() const override { return m_gate.works(); }
    const Trace* trace() const override { return &m_trace; }

    /// A run is all that was queued between a gate and its end mark, from its first start to its last end.
    std::vector<double> collect() override
    {
        std::vector<Activity> activities = Cupti::instance().take();
        std::stable_sort(activities.begin(), activities.end(), [](const auto& a, const auto& b) { return a.order < b.order; });
        std::vector<double> seconds;
        std::size_t marks = 0;
        std::optional<Position> gate;
        for (auto activity = activities.begin(); activity != activities.end(); ++activity) {
            marks += activity->name == "gpuci_gate" || activity->name == "gpuci_end" ? 1 : 0;
            if (activity->name == "gpuci_gate") {
                gate = activity;
            } else if (activity->name == "gpuci_end" && gate) {
                seconds.push_back(span(*gate, activity));
                gate.reset();
            } else if (!gate && activity->blocks > 0 && activity->name.rfind("gpuci_", 0) != 0) {
                m_trace.lateKernel = activity->name;
            }
        }

        const std::vector<bool> held = std::exchange(m_held, {});
        if (Cupti::instance().dropped() > 0 || seconds.size() != held.size() || marks != 2 * held.size())
            m_trace.lostWork = true;
        if (m_trace.lostWork) { // any run may lack a record, or its marks
            seconds.assign(held.size(), std::nan(""));
            m_trace.lateKernel.clear();
        }
        for (std::size_t run = 0; run < held.size(); ++run)
            if (!held[run])
                seconds[run] = std::nan("");
        return seconds;
    }

private:
    using Position = std::vector<Activity>::iterator;

    double span(Position gate, Position last)
    {
        std::uint64_t start = ~0ULL;
        std::uint64_t end = 0;
        double blocks = 0;
        for (auto activity = gate + 1; activity != last; ++activity) {
            if (activity->start == 0 || activity->end < activity->start)
                m_trace.lostWork = true;
            start = std::min(start, activity->start);
            end = std::max(end, activity->end);
            blocks += activity->blocks;
            m_trace.oneStream = m_trace.oneStream && activity->stream == gate->stream;
            m_trace.mostBlocksInLaunch = std::max(m_trace.mostBlocksInLaunch, activity->blocks);
            TracedKernel& kernel = m_trace.kernels[activity->name];
            kernel.seconds += static_cast<double>(activity->end - activity->start) / 1e9;
            kernel.registers = activity->registers;
            kernel.sharedBytes = std::max(kernel.sharedBytes, activity->sharedBytes);
        }
        m_trace.oneKernel = m_trace.oneKernel && last - gate == 2 && blocks > 0;
        m_trace.mostBlocksInRun = std::max(m_trace.mostBlocksInRun, blocks);
        return gate + 1 == last ? std::nan("") : static_cast<double>(end - start) / 1e9;
    }

    Device& m_device;
    Gate m_gate;
    Trace m_trace;
    std::vector<bool> m_held;
};

} // namespace

std::unique_ptr<Timer> tracingTimer(Device& device, Gate gate, TimerKind kind)
{
    if (Cupti::instance().enable(kind == TimerKind::Serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
        return std::make_unique<CuptiTimer>(device, gate);
    Cupti::instance().disable();
    return nullptr;
}

} // namespace gpuci::harness

#else

std::unique_ptr<gpuci::harness::Timer> gpuci::harness::tracingTimer(Device& /*device*/, Gate /*gate*/, TimerKind /*kind*/)
{
    return nullptr;
}

#endif
