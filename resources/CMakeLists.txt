# What the program carries inside it: the harness that it sends to hosts, and its templates.
add_library(gpuci_resources STATIC gpuci.yml)
set_target_properties(gpuci_resources PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(gpuci_resources PUBLIC Qt6::Core)

set(harness ${PROJECT_SOURCE_DIR}/kernels/harness)
file(GLOB_RECURSE harness_files CONFIGURE_DEPENDS ${harness}/*.cpp ${harness}/*.h ${harness}/*.sh)
qt_add_resources(gpuci_resources harness PREFIX /harness BASE ${harness} FILES ${harness_files})

# Many hosts have an OpenCL driver but not its headers, so Khronos's own travel too.
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
qt_add_resources(gpuci_resources khronos PREFIX /harness/khronos BASE ${OPENCL_HEADERS}
    FILES ${OPENCL_HEADERS}/CL/cl.h ${OPENCL_HEADERS}/CL/cl_platform.h ${OPENCL_HEADERS}/CL/cl_version.h)

qt_add_resources(gpuci_resources templates PREFIX / FILES gpuci.yml)
