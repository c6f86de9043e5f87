// A scripted CUDA driver and NVML with two GPUs, so that the real harness runs without one and its
// times hold no noise. No kernel runs: one takes a microsecond for each block. Variables steer it:
//
//   SCRIPTED_LOG        a file that gets a line for each timed launch and each reading
//   SCRIPTED_FOREIGN    how many other processes are on each card
//   SCRIPTED_SHARABLE   if set, several processes may have a card open, and each opening is logged
//   SCRIPTED_THROTTLED  if set, every reading says that the card is too hot
//   SCRIPTED_NOISE      each process is slower by up to this share

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <unistd.h>
#include <vector>

namespace {

double milliseconds = 0;
int current = 0;

double setting(const char* name)
{
    return std::getenv(name) != nullptr ? std::strtod(std::getenv(name), nullptr) : 0;
}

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

} // namespace

// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
extern "C" {

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuGetErrorName(CUresult, const char** name) { return give(name, static_cast<const char*>("SCRIPTED")); }
CUresult cuGetErrorString(CUresult status, const char** text) { return cuGetErrorName(status, text); }
CUresult cuDeviceGetCount(int* count) { return give(count, static_cast<int>(visibleCards().size())); }
CUresult cuDeviceGet(CUdevice* device, int index) { return give(device, visibleCards().at(static_cast<size_t>(index))); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) { std::strncpy(name, "Scripted GPU", static_cast<size_t>(size)); return CUDA_SUCCESS; }
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice card) { std::memset(uuid, 0x11 * (card + 1), sizeof *uuid); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, size_t{setting("SCRIPTED_SHARABLE") > 0 ? 32U : 4U} << 30); }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice card) { if (setting("SCRIPTED_SHARABLE") > 0) note("open", card); return give(&current, card); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) { return give(address, std::calloc(bytes, 1)); }
CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) { return give(address, std::calloc(bytes, 1)); }
CUresult cuMemFree(CUdeviceptr address) { std::free(host(address)); return CUDA_SUCCESS; }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) { std::memcpy(host(to), from, bytes); return CUDA_SUCCESS; }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) { std::memcpy(to, host(from), bytes); return CUDA_SUCCESS; }
CUresult cuModuleLoad(CUmodule* module, const char* path) { return std::ifstream(path) ? give(module, new std::string(path)) : CUDA_ERROR_FILE_NOT_FOUND; }
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule, const char*) { return cuMemAlloc(address, 65536); }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) { return give(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) { return give(blocks, 1); }
CUresult cuEventCreate(CUevent* event, unsigned) { return give(event, new double()); }
CUresult cuEventRecord(CUevent event, CUstream) { return give(reinterpret_cast<double*>(event), milliseconds); }
CUresult cuEventElapsedTime(float* time, CUevent start, CUevent stop) { return give(time, static_cast<float>(*reinterpret_cast<double*>(stop) - *reinterpret_cast<double*>(start))); }
CUresult cuLaunchCooperativeKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void**) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice)
{
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return give(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return give(value, 0);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return give(value, 7);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return give(value, setting("SCRIPTED_SHARABLE") > 0 ? 0 : 3);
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

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned, unsigned, unsigned, unsigned, CUstream, void**, void**)
{
    static const double slowness = 1 + (setting("SCRIPTED_NOISE") * nextDraw());
    if (reinterpret_cast<std::string*>(function)->rfind("gpuci_", 0) != 0) {
        milliseconds += 1e-3 * x * y * z * slowness;
        note("launch", current);
    }
    return CUDA_SUCCESS;
}

int nvmlInit_v2() { return 0; }
int nvmlSystemGetDriverVersion(char* version, unsigned size) { std::strncpy(version, "999.1", size); return 0; }
int nvmlDeviceGetHandleByUUID(const char* uuid, void** handle) { return give(handle, new int(uuid[4] - '1')); }
int nvmlDeviceGetMaxClockInfo(int* card, int, unsigned* clock) { return give(clock, 1000 * (*card + 1)); }
int nvmlDeviceGetClockInfo(int* card, int kind, unsigned* clock) { note("reading", *card); return nvmlDeviceGetMaxClockInfo(card, kind, clock); }
int nvmlDeviceGetCurrentClocksThrottleReasons(int*, unsigned long long* reasons) { return give(reasons, setting("SCRIPTED_THROTTLED") > 0 ? 0x20ULL : 0ULL); }
int nvmlDeviceGetComputeRunningProcesses_v2(int*, unsigned* count, void*) { return give(count, 1 + static_cast<int>(setting("SCRIPTED_FOREIGN"))); }

}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
// clang-format on
