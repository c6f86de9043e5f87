#pragma once

// The few things the harness needs from the machine it runs on.

#include <string>

namespace gpuci::harness {

/// Seconds on a clock that only moves forward.
double now();

void sleepFor(double seconds);

/// For fresh memory. Otherwise faulting its pages in takes longer than reading them from the device.
void preferHugePages(void* memory, std::size_t bytes);

std::string readFile(const std::string& path);

/// An environment variable, or "".
std::string environment(const char* name);

/// A GPU's name in the form that NVML uses, from its 16-byte UUID, or from `place` if that is blank.
std::string deviceIdentity(const void* uuid, const std::string& place);

/// A shared library. It stays loaded, since GPU runtimes do not survive being unloaded.
class Library {
public:
    explicit Library(const std::string& path);
    /// Loads it anew, so that its static variables are as compiled even if it is loaded already.
    static Library freshCopy(const std::string& path);
    explicit operator bool() const { return m_handle != nullptr; }
    const std::string& error() const { return m_error; }

    /// Null if there is no such function.
    template <class Function> Function* find(const char* name) const { return reinterpret_cast<Function*>(address(name)); }

private:
    void* address(const char* name) const;

    void* m_handle;
    std::string m_error;
};

} // namespace gpuci::harness
