// A scripted CUDA driver and NVML with two GPUs, so that the real harness runs without one and its
// times hold no noise. No kernel runs: one takes a microsecond for each block, and a copy or a
// memset a nanosecond for each byte. Variables steer it:
//
//   SCRIPTED_LOG        a file that gets a line for each timed launch and each reading
//   SCRIPTED_FOREIGN    how many other processes are on each card
//   SCRIPTED_SHARABLE   if set, several processes may have a card open, and each opening is logged
//   SCRIPTED_THROTTLED  if set, every reading says that the card is too hot
//   SCRIPTED_NOISE      each process is slower by up to this share
//   SCRIPTED_REST       the card reaches its power cap, and is a quarter slower, after four launches that rest for less than
//                       this many of their lengths; if it is negative, during any one. Sleeping takes no real time then.
//   SCRIPTED_GAP        the microseconds that a stream idles before each piece of work

#include "device.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <dlfcn.h>
#include <fstream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <unistd.h>
#include <utility>
#include <vector>

namespace {

using scripted::setting;
using scripted::Work;

// In nanoseconds: when each stream's queued work ends, and when the host last waited.
double defaultStreamEnd = 0;
double otherStreamEnd = 0;
double lastWait = 0;

// For the power cap.
double restedNanoseconds = 0;
int hurriedLaunches = 0;

int current = 0;
void (*activeTracer)(const Work&) = nullptr;
unsigned* gateFlags = nullptr;
unsigned gateTicket = 0;

std::vector<int> visibleCards()
{
    std::istringstream list(std::getenv("CUDA_VISIBLE_DEVICES") != nullptr ? std::getenv("CUDA_VISIBLE_DEVICES") : "0,1");
    std::vector<int> cards;
    for (std::string entry; std::getline(list, entry, ',');)
        cards.push_back(std::stoi(entry));
    return cards;
}

std::string uuidOf(int card)
{
    std::string uuid = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    std::replace(uuid.begin(), uuid.end(), 'x', static_cast<char>('1' + card));
    return uuid;
}

void note(const char* event, int card)
{
    if (const char* log = std::getenv("SCRIPTED_LOG")) {
        char link = 0;
        const bool leased = readlink((std::getenv("GPUCI_LEASE_DIR") + ('/' + uuidOf(card))).c_str(), &link, 1) > 0;
        std::ofstream(log, std::ios::app) << event + (' ' + uuidOf(card)) + (leased ? " leased\n" : " free\n");
    }
}

template <class T, class Value> CUresult give(T* result, Value value)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
    std::memcpy(static_cast<void*>(result), static_cast<const void*>(&value), std::min(sizeof(T), sizeof(Value)));
    return CUDA_SUCCESS;
}

/// From 0 to 1, in the same sequence for every job: its processes count themselves in its folder.
double nextDraw()
{
    std::ofstream count("draws", std::ios::app | std::ios::ate);
    count << '.';
    return static_cast<double>(std::mt19937(static_cast<unsigned>(count.tellp()))()) / 0x1p32;
}

void* host(CUdeviceptr address)
{
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr)
}

bool capped()
{
    return hurriedLaunches >= (setting("SCRIPTED_REST") < 0 ? 1 : 4);
}

/// How much longer this launch takes for the cap.
double heatUp(double nanoseconds)
{
    const double needed = setting("SCRIPTED_REST");
    const bool hurried = needed < 0 || restedNanoseconds < needed * nanoseconds;
    restedNanoseconds = 0;
    hurriedLaunches = hurried || capped() ? hurriedLaunches + 1 : 0;
    return capped() ? 1.25 : 1;
}

double nanosecondsOf(const Work& work)
{
    // Without noise nothing is drawn, since a program with timed blocks would count in the home folder.
    static const double slowness = setting("SCRIPTED_NOISE") > 0 ? 1 + (setting("SCRIPTED_NOISE") * nextDraw()) : 1;
    // The harness's own kernels take time too, so that a timer which counts them is caught.
    static const std::map<std::string, double> own{
        {"gpuci_empty", 1e3}, {"gpuci_gate", 7e3}, {"gpuci_end", 3e3}, {"gpuci_fill", 13e3}, {"gpuci_read", 50e3}};
    if (work.kind != Work::Kind::Kernel)
        return static_cast<double>(work.bytes);
    if (work.name.starts_with("gpuci_"))
        return own.contains(work.name) ? own.at(work.name) : 0;
    const double nanoseconds = 1e3 * work.x * work.y * work.z * slowness;
    return nanoseconds * heatUp(nanoseconds);
}

CUresult synchronize()
{
    // A gate that is still shut gives up, as in support_kernels.h.
    if (unsigned* flags = std::exchange(gateFlags, nullptr); flags != nullptr && flags[0] != gateTicket)
        flags[1] = gateTicket;
    // Only the host's clock can show the harness that work escaped its events, so that work takes real time.
    if (otherStreamEnd > defaultStreamEnd)
        usleep(static_cast<useconds_t>((otherStreamEnd - defaultStreamEnd) / 1e3));
    lastWait = defaultStreamEnd = otherStreamEnd = std::max(defaultStreamEnd, otherStreamEnd);
    return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, size_t bytes)
{
    std::memcpy(to, from, bytes);
    scripted::queue({.kind = Work::Kind::Copy, .bytes = bytes});
    return synchronize();
}

/// The real driver loads a tool's library in the same way.
CUresult inject()
{
    static const bool injected = [] {
        const char* path = std::getenv("CUDA_INJECTION64_PATH");
        void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
        void* entry = library != nullptr ? dlsym(library, "InitializeInjection") : nullptr;
        return path == nullptr || (entry != nullptr && reinterpret_cast<int (*)()>(entry)() == 1);
    }();
    return injected ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

} // namespace

void scripted::queue(Work work)
{
    static std::uint32_t calls = 0;
    double& streamEnd = work.defaultStream ? defaultStreamEnd : otherStreamEnd;
    work.correlation = ++calls;
    work.start = streamEnd + (1e3 * setting("SCRIPTED_GAP"));
    work.end = streamEnd = work.start + nanosecondsOf(work);
    if (work.kind == Work::Kind::Kernel && !work.name.starts_with("gpuci_"))
        note("launch", current);
    if (activeTracer != nullptr)
        activeTracer(work);
}

double scripted::finishedAt()
{
    return lastWait;
}

void scripted::trace(void (*tracer)(const Work&))
{
    activeTracer = tracer;
}

// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
extern "C" {

CUresult cuInit(unsigned) { return inject(); }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION - (setting("SCRIPTED_OLD_DRIVER") > 0 ? 1000 : 0)); }
CUresult cuGetErrorName(CUresult, const char** name) { return give(name, static_cast<const char*>("SCRIPTED")); }
CUresult cuGetErrorString(CUresult status, const char** text) { return cuGetErrorName(status, text); }
CUresult cuDeviceGetCount(int* count) { return give(count, static_cast<int>(visibleCards().size())); }
CUresult cuDeviceGet(CUdevice* device, int index) { return give(device, visibleCards().at(static_cast<size_t>(index))); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) { std::strncpy(name, setting("SCRIPTED_MIG") > 0 ? "Scripted GPU MIG 1g.5gb" : "Scripted GPU", static_cast<size_t>(size)); return CUDA_SUCCESS; }
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice card) { std::memset(uuid, 0x11 * (card + 1), sizeof *uuid); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, size_t{setting("SCRIPTED_SHARABLE") > 0 ? 32U : 4U} << 30); }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice card) { if (setting("SCRIPTED_SHARABLE") > 0) note("open", card); return give(&current, card); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return synchronize(); }
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) { return give(address, std::calloc(bytes, 1)); }
CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) { return give(address, std::calloc(bytes, 1)); }
CUresult cuMemFree(CUdeviceptr address) { std::free(host(address)); return CUDA_SUCCESS; }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) { return copy(host(to), from, bytes); }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) { return copy(to, host(from), bytes); }
CUresult cuModuleLoad(CUmodule* module, const char* path) { return std::ifstream(path) ? give(module, new std::string(path)) : CUDA_ERROR_FILE_NOT_FOUND; }
CUresult cuModuleUnload(CUmodule module) { delete reinterpret_cast<std::string*>(module); return CUDA_SUCCESS; }
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule, const char* name) { note((std::string("variable ") + name).c_str(), current); return cuMemAlloc(address, *bytes = 65536); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) { note("copy", current); std::memcpy(host(to), host(from), bytes); scripted::queue({.kind = Work::Kind::Copy, .bytes = bytes}); return CUDA_SUCCESS; }
CUresult cuCtxResetPersistingL2Cache() { note("unpin", current); return CUDA_SUCCESS; }
CUresult cuCtxGetLimit(size_t* value, CUlimit) { return give(value, size_t{0}); }
CUresult cuCtxSetLimit(CUlimit, size_t) { return CUDA_SUCCESS; }
CUresult cuStreamSetAttribute(CUstream, CUstreamAttrID, const CUstreamAttrValue*) { return CUDA_SUCCESS; }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) { return give(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) { return give(blocks, 1); }
CUresult cuEventCreate(CUevent* event, unsigned) { return give(event, new double()); }
CUresult cuEventRecord(CUevent event, CUstream) { return give(reinterpret_cast<double*>(event), defaultStreamEnd); }
CUresult cuEventElapsedTime(float* time, CUevent start, CUevent stop) { return give(time, static_cast<float>((*reinterpret_cast<double*>(stop) - *reinterpret_cast<double*>(start)) / 1e6)); }
CUresult cuLaunchCooperativeKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void**) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice)
{
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, 0);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return give(value, 7);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return give(value, setting("SCRIPTED_SHARABLE") > 0 ? 0 : 3);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return give(value, 232448);
    default: return give(value, 2048);
    }
}

/// The name must be one that the compiled module really holds.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name)
{
    std::ostringstream file;
    file << std::ifstream(*reinterpret_cast<std::string*>(module)).rdbuf();
    return file.str().find(".text." + std::string(name) + '\0') != std::string::npos ? give(function, new std::string(name)) : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned, unsigned, unsigned, unsigned, CUstream, void** arguments, void**)
{
    const std::string& name = *reinterpret_cast<std::string*>(function);
    if (name == "gpuci_gate") {
        gateFlags = *static_cast<unsigned**>(arguments[0]);
        gateTicket = *static_cast<unsigned*>(arguments[1]);
    }
    if (name == "gpuci_clock")
        **static_cast<unsigned**>(arguments[0]) = (capped() ? 800'000 : 1'000'000) * static_cast<unsigned>(current + 1);
    scripted::queue({.name = name, .x = x, .y = y, .z = z});
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* launch, CUfunction function, void** arguments, void**)
{
    const auto [x, y, z] = launch->attrs[0].value.clusterDim;
    if (x * y * z > 16 || launch->gridDimX % x + launch->gridDimY % y + launch->gridDimZ % z > 0)
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return cuLaunchKernel(function, launch->gridDimX, launch->gridDimY, launch->gridDimZ, 0, 0, 0, 0, nullptr, arguments, nullptr);
}

/// Logs what it is given, innermost axis first.
CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address, const cuuint64_t* shape, const cuuint64_t* strides,
    const cuuint32_t* box, const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill)
{
    std::ostringstream line;
    line << "map type " << type << " swizzle " << swizzle;
    for (cuuint32_t axis = 0; axis < rank; ++axis)
        line << ", " << box[axis] << " of " << shape[axis] << " by " << (axis > 0 ? strides[axis - 1] : 0);
    line << " at " << address;
    note(line.str().c_str(), current);
    return reinterpret_cast<std::uintptr_t>(map) % 64 == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

int nanosleep(const timespec* length, timespec* left)
{
    if (setting("SCRIPTED_REST") == 0)
        return clock_nanosleep(CLOCK_MONOTONIC, 0, length, left) == 0 ? 0 : -1;
    restedNanoseconds += (1e9 * static_cast<double>(length->tv_sec)) + static_cast<double>(length->tv_nsec);
    hurriedLaunches = restedNanoseconds > 1e8 ? 0 : hurriedLaunches;
    return 0;
}

int nvmlDeviceGetPowerUsage(int*, unsigned* milliwatts) { return give(milliwatts, capped() ? 700'000 : 100'000); }
int nvmlInit_v2() { return 0; }
int nvmlSystemGetDriverVersion(char* version, unsigned size) { std::strncpy(version, "999.1", size); return 0; }
int nvmlDeviceGetHandleByUUID(const char* uuid, void** handle) { return (uuid[0] == 'M') != (setting("SCRIPTED_MIG") > 0) ? 6 : give(handle, new int(uuid[0] == 'M' ? '0' - uuid[4] : uuid[4] - '1')); }
int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const int* slice, void** card) { return *slice < 0 ? give(card, new int(-*slice - 1)) : 2; }
int nvmlDeviceGetMaxClockInfo(int* card, int, unsigned* clock) { return give(clock, 1000 * (*card + 1)); }
int nvmlDeviceGetClockInfo(int* card, int kind, unsigned* clock) { note("reading", *card); return nvmlDeviceGetMaxClockInfo(card, kind, clock); }
int nvmlDeviceGetCurrentClocksThrottleReasons(int*, unsigned long long* reasons) { return give(reasons, setting("SCRIPTED_THROTTLED") > 0 ? 0x20ULL : capped() ? 0x4ULL : 0ULL); }
int nvmlDeviceGetComputeRunningProcesses_v2(int*, unsigned* count, void*) { return give(count, 1 + static_cast<int>(setting("SCRIPTED_FOREIGN"))); }

}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
// clang-format on
