#include "activities.h"

// Python's wheels can have the first header without the second, which it needs.
#if __has_include(<cupti.h>) && __has_include(<crt/host_defines.h>)

#include "../host.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cupti.h>
#include <mutex>
#include <utility>

namespace gpuci::harness::activities {
namespace {

/// A whole program's calls could fill the memory.
constexpr std::size_t mostWithCalls = 200'000;

const char* directionOf(std::uint8_t copyKind)
{
    switch (copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD: return " to the device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH: return " to the host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD: return " on the device";
    default: return "";
    }
}

/// The library, loaded on first use. Its callbacks take no context, so there is one.
class Cupti {
public:
    static Cupti& instance()
    {
        static auto* const cupti = new Cupti; // its thread may outlive static objects
        return *cupti;
    }

    bool enable(Detail detail)
    {
        m_kinds = {detail == Detail::SerialWork ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
            CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};
        m_most = detail == Detail::WorkAndCalls ? mostWithCalls : m_activities.max_size();
        if (detail == Detail::WorkAndCalls)
            m_kinds.insert(m_kinds.end(), {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER});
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

    std::size_t dropped()
    {
        std::size_t count = 0;
        m_library.find<decltype(cuptiActivityGetNumDroppedRecords)>("cuptiActivityGetNumDroppedRecords")(nullptr, 0, &count);
        const std::lock_guard lock(m_mutex);
        return count + std::exchange(m_surplus, 0);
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
        for (CUpti_Activity* record = nullptr; next(buffer, used, &record) == CUPTI_SUCCESS;)
            self.keep(record);
        std::free(buffer);
    }

    /// Later versions of these records only add fields at the end.
    void keep(CUpti_Activity* record)
    {
        if (m_activities.size() >= m_most) {
            ++m_surplus;
        } else if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || record->kind == CUPTI_ACTIVITY_KIND_KERNEL) {
            const auto& kernel = *reinterpret_cast<CUpti_ActivityKernel4*>(record);
            Activity& kept = keepWork(Activity::Kind::Kernel, kernel, kernel.name);
            kept.blocks = 1.0 * kernel.gridX * kernel.gridY * kernel.gridZ;
            kept.registers = kernel.registersPerThread;
            kept.sharedBytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
            const auto& copy = *reinterpret_cast<CUpti_ActivityMemcpy*>(record);
            Activity& kept = keepWork(Activity::Kind::Copy, copy, "[copy]");
            kept.bytes = copy.bytes;
            kept.direction = directionOf(copy.copyKind);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
            const auto& memset = *reinterpret_cast<CUpti_ActivityMemset*>(record);
            keepWork(Activity::Kind::Memset, memset, "[memset]").bytes = memset.bytes;
        } else if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
            keepCall(*reinterpret_cast<CUpti_ActivityAPI*>(record));
        }
    }

    template <class Layout> Activity& keepWork(Activity::Kind kind, const Layout& work, const char* name)
    {
        m_activities.push_back({kind, work.correlationId, work.start, work.end, work.streamId, name != nullptr ? name : ""});
        return m_activities.back();
    }

    void keepCall(const CUpti_ActivityAPI& call)
    {
        const char* name = "";
        m_library.find<decltype(cuptiGetCallbackName)>("cuptiGetCallbackName")(
            call.kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, call.cbid, &name);
        m_activities.push_back(
            {Activity::Kind::Call, call.correlationId, call.start, call.end, call.threadId, name != nullptr ? name : ""});
    }

    Library m_library;
    std::vector<CUpti_ActivityKind> m_kinds;
    bool m_registered = false;
    std::mutex m_mutex;
    std::vector<Activity> m_activities;
    std::size_t m_most = 0;
    std::size_t m_surplus = 0;
};

} // namespace

bool start(Detail detail)
{
    if (Cupti::instance().enable(detail))
        return true;
    stop();
    return false;
}

void stop()
{
    Cupti::instance().disable();
}

std::vector<Activity> take()
{
    return Cupti::instance().take();
}

std::size_t dropped()
{
    return Cupti::instance().dropped();
}

std::string takeAsText()
{
    constexpr std::array kinds{"kernel", "copy", "memset", "call"};
    std::string text;
    for (const Activity& each : take()) {
        const char* kind = kinds.at(static_cast<std::size_t>(each.kind));
        text += kind;
        for (const std::uint64_t number : {each.start, each.end, std::uint64_t{each.lane}, std::uint64_t{each.order}, each.bytes})
            text += ' ' + std::to_string(number);
        const bool named = each.kind == Activity::Kind::Kernel || each.kind == Activity::Kind::Call;
        text += ' ' + (named ? each.name : kind + std::string(each.direction)) + '\n';
    }
    return dropped() > 0 ? text + "lost\n" : text;
}

} // namespace gpuci::harness::activities

#else

namespace gpuci::harness::activities {

bool start(Detail /*detail*/)
{
    return false;
}

void stop() { }

std::vector<Activity> take()
{
    return {};
}

std::size_t dropped()
{
    return 0;
}

std::string takeAsText()
{
    return {};
}

} // namespace gpuci::harness::activities

#endif
