#include "host.h"

#include <chrono>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace gpuci::harness {

double now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void sleepFor(double seconds)
{
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

void preferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes)
{
#ifdef MADV_HUGEPAGE
    constexpr std::size_t hugePage = 2 << 20;
    if (std::align(hugePage, hugePage, memory, bytes) != nullptr)
        madvise(memory, bytes - (bytes % hugePage), MADV_HUGEPAGE);
#endif
}

std::string readFile(const std::string& path)
{
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::string environment(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string deviceIdentity(const void* uuid, const std::string& place)
{
    // AMD's is already text, as in the driver's unique_id.
    std::string text(static_cast<const char*>(uuid), 16);
    if (text.find_first_not_of("0123456789abcdef") == std::string::npos)
        return "GPU-" + text;
    if (std::string_view(text.c_str()) == "XX") // its word for a card that has none
        return "GPU-" + place;
    text.clear();
    for (int i = 0; i < 16; ++i) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            text += '-';
        const unsigned byte = static_cast<const unsigned char*>(uuid)[i];
        text += "0123456789abcdef"[byte / 16];
        text += "0123456789abcdef"[byte % 16];
    }
    return "GPU-" + (text.find_first_not_of("0-") == std::string::npos ? place : text);
}

Library::Library(const std::string& path)
    : m_handle(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL))
    , m_error(m_handle != nullptr ? "" : dlerror())
{
}

Library Library::freshCopy(const std::string& path)
{
    // The loader knows a library by its name and its inode, so it takes another file.
    static int copies = 0;
    const std::string copy = "./library." + std::to_string(getpid()) + '.' + std::to_string(++copies);
    if (!(std::ofstream(copy, std::ios::binary) << std::ifstream(path, std::ios::binary).rdbuf() << std::flush))
        throw std::runtime_error("cannot copy the compiled code; is the disk full?");
    Library library(copy);
    unlink(copy.c_str());
    return library;
}

void* Library::address(const char* name) const
{
    return m_handle != nullptr ? dlsym(m_handle, name) : nullptr;
}

} // namespace gpuci::harness
