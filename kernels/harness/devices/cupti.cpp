// Times from CUPTI's activity records: the device's own timestamps of each kernel, on any stream.

#include "stream_device.h"

#if __has_include(<cupti.h>)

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
    std::string name;
    double blocks = 0;
};

constexpr std::array tracedKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

/// The library, loaded on first use. Its callbacks take no context, so there is one.
class Cupti {
public:
    static Cupti& instance()
    {
        static auto* const cupti = new Cupti; // its thread may outlive static objects
        return *cupti;
    }

    bool enable()
    {
        return m_registered && std::all_of(tracedKinds.begin(), tracedKinds.end(), [this](auto kind) {
            return m_library.find<decltype(cuptiActivityEnable)>("cuptiActivityEnable")(kind) == CUPTI_SUCCESS;
        });
    }

    void disable()
    {
        if (!m_registered)
            return;
        for (const auto kind : tracedKinds)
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
            const auto* kernel = reinterpret_cast<CUpti_ActivityKernel4*>(record);
            if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
                self.keep<CUpti_ActivityKernel4>(record, kernel->name).blocks = 1.0 * kernel->gridX * kernel->gridY * kernel->gridZ;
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
        m_activities.push_back({fields->correlationId, fields->start, fields->end, name != nullptr ? name : ""});
        return m_activities.back();
    }

    Library m_library;
    bool m_registered = false;
    std::mutex m_mutex;
    std::vector<Activity> m_activities;
};

class CuptiTimer : public Timer {
public:
    explicit CuptiTimer(Gate gate)
        : m_gate(gate)
    {
    }

    ~CuptiTimer() override { Cupti::instance().disable(); }

    void begin() override { m_gate.hold(); }
    void end() override { m_held.push_back(m_gate.release()); }
    bool gated() const override { return m_gate.works(); }
    bool distorts() const override { return m_mostBlocks > mostBlocksForCupti; }
    bool lostWork() const override { return m_lostWork; }
    std::map<std::string, double> kernelSeconds() const override { return m_kernelSeconds; }

    /// A run is all that was queued between one gate and the harness's next kernel, from its
    /// first start to its last end.
    std::vector<double> collect() override
    {
        std::vector<Activity> activities = Cupti::instance().take();
        std::stable_sort(activities.begin(), activities.end(), [](const auto& a, const auto& b) { return a.order < b.order; });
        std::vector<double> seconds;
        for (auto gate = activities.begin(); gate != activities.end(); ++gate)
            if (gate->name == "gpuci_gate")
                seconds.push_back(span(gate + 1, std::find_if(gate + 1, activities.end(), isSupport)));

        const std::vector<bool> held = std::exchange(m_held, {});
        if (Cupti::instance().dropped() > 0 || seconds.size() != held.size())
            m_lostWork = true;
        if (m_lostWork)
            seconds.assign(held.size(), std::nan("")); // any run may lack a record
        for (std::size_t run = 0; run < held.size(); ++run)
            if (!held[run])
                seconds[run] = std::nan("");
        return seconds;
    }

private:
    using Position = std::vector<Activity>::iterator;

    static bool isSupport(const Activity& activity) { return activity.name.rfind("gpuci_", 0) == 0 && activity.name != "gpuci_empty"; }

    double span(Position first, Position last)
    {
        std::uint64_t start = ~0ULL;
        std::uint64_t end = 0;
        for (auto activity = first; activity != last; ++activity) {
            if (activity->start == 0 || activity->end < activity->start)
                m_lostWork = true;
            start = std::min(start, activity->start);
            end = std::max(end, activity->end);
            m_mostBlocks = std::max(m_mostBlocks, activity->blocks);
            if (activity->name != "gpuci_empty")
                m_kernelSeconds[activity->name] += static_cast<double>(activity->end - activity->start) / 1e9;
        }
        return first == last ? std::nan("") : static_cast<double>(end - start) / 1e9;
    }

    Gate m_gate;
    double m_mostBlocks = 0;
    bool m_lostWork = false;
    std::vector<bool> m_held;
    std::map<std::string, double> m_kernelSeconds;
};

} // namespace

std::unique_ptr<Timer> tracingTimer(Gate gate)
{
    if (Cupti::instance().enable())
        return std::make_unique<CuptiTimer>(gate);
    Cupti::instance().disable();
    return nullptr;
}

} // namespace gpuci::harness

#else

std::unique_ptr<gpuci::harness::Timer> gpuci::harness::tracingTimer(Gate /*gate*/)
{
    return nullptr;
}

#endif
