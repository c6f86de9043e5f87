#pragma once

// CUDA and HIP differ in little but names, so they share one device. cuda.cpp and hip.cpp each
// define what is left.

#ifdef GPUCI_HIP
#include "hip_api.h"
#else
#include "cuda_api.h"
#endif

namespace gpuci::harness {

namespace api {

std::string describe(Status status);
/// Makes the device at this place in listDevices() the current one.
void select(int index);
/// As in Device. They do nothing on a card that cannot pin lines.
void unpinCache();
void resetCachePolicy();
Value encodeTensorMap(const TensorMap& map, Element element, void* address);
std::optional<std::array<std::uint32_t, 3>> requiredCluster(Function function);
/// For a geometry that has a cluster.
Status launchInClusters(Function function, const Geometry& geometry, void** arguments);

} // namespace api

/// Throws unless `status` is success.
void require(api::Status status, const char* doing);

/// The value that `variable`, a list such as CUDA_VISIBLE_DEVICES, needs to leave only the device at `index`.
std::string visibleAs(const char* variable, int index);

/// Holds the default stream while work is queued behind it, so that launching is not timed.
class Gate {
public:
    Gate(Device& device, volatile unsigned* flags, bool works);

    void hold();
    /// Lets the work go and waits for it. False if the gate gave up first.
    bool release();
    /// False once it has given up twice running: the timed code waits for the device.
    bool works() const { return m_expiries < mostExpiries; }

private:
    static constexpr int mostExpiries = 2;

    Device& m_device;
    volatile unsigned* m_flags;
    unsigned m_ticket = 0;
    int m_expiries;
};

/// The back end's own kernel tracer, or null.
std::unique_ptr<Timer> tracingTimer(Device& device, Gate gate, TimerKind kind);
std::unique_ptr<Tracer> timelineTracer();

} // namespace gpuci::harness
