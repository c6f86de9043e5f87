#pragma once

// What the OpenCL device and the OpenCL compiler step share.

#include "../device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <type_traits>

namespace gpuci::harness::opencl {

void require(cl_int status, const char* doing);

template <auto Release> struct Releaser {
    template <class T> void operator()(T* object) const { Release(object); }
};

template <class Handle, auto Release> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;
using Program = Owned<cl_program, clReleaseProgram>;
using KernelHandle = Owned<cl_kernel, clReleaseKernel>;
using MemoryHandle = Owned<cl_mem, clReleaseMemObject>;

/// Calls one of the clCreate functions, which take their status last.
template <class Create, class... Arguments> auto create(const char* doing, Create function, Arguments... arguments)
{
    cl_int status = CL_SUCCESS;
    auto* handle = function(arguments..., &status);
    require(status, doing);
    return handle;
}

/// Calls one of the clGet...Info functions. What the driver does not know is zero or empty.
template <class T, class Query, class... Arguments> T info(Query query, Arguments... arguments)
{
    T value{};
    if constexpr (std::is_same_v<T, std::string>) {
        std::size_t size = 0;
        query(arguments..., 0, nullptr, &size);
        value.resize(size);
        query(arguments..., size, value.data(), nullptr);
        value.erase(value.find_last_not_of(std::string(" \n\0", 3)) + 1);
    } else {
        query(arguments..., sizeof value, &value, nullptr);
    }
    return value;
}

struct Context {
    explicit Context(const std::string& uuid);

    /// Throws with the compiler's words if it does not build.
    Program build(Program program, const std::string& options) const;
    Program compile(const std::string& source, const std::string& options) const;

    cl_device_id device = nullptr;
    DeviceFacts facts;
    Owned<cl_context, clReleaseContext> context;
    Owned<cl_command_queue, clReleaseCommandQueue> queue;
};

} // namespace gpuci::harness::opencl
