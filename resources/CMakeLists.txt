# What the program carries inside it: the harness that it sends to hosts, and its templates.
add_library(gpuci_resources STATIC gpuci.yml)
set_target_properties(gpuci_resources PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(gpuci_resources PUBLIC Qt6::Core)

set(harness ${PROJECT_SOURCE_DIR}/kernels/harness)
file(GLOB_RECURSE harness_files CONFIGURE_DEPENDS ${harness}/*.cpp ${harness}/*.h ${harness}/*.sh ${harness}/*.py)
qt_add_resources(gpuci_resources harness PREFIX /harness BASE ${harness} FILES ${harness_files})

# Many hosts have an OpenCL driver but not its headers, so Khronos's own travel too.
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
qt_add_resources(gpuci_resources khronos PREFIX /harness/khronos BASE ${OPENCL_HEADERS}
    FILES ${OPENCL_HEADERS}/CL/cl.h ${OPENCL_HEADERS}/CL/cl_platform.h ${OPENCL_HEADERS}/CL/cl_version.h)

file(GLOB report_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} report/*)
qt_add_resources(gpuci_resources templates PREFIX / FILES gpuci.yml ${report_files})

# An installed program has no source tree, so it carries the examples.
set(examples ${PROJECT_SOURCE_DIR}/kernels/examples)
file(GLOB_RECURSE example_files CONFIGURE_DEPENDS ${examples}/*)
list(FILTER example_files EXCLUDE REGEX "/\\.gpuci/")
qt_add_resources(gpuci_resources examples PREFIX /examples BASE ${examples} FILES ${example_files})

file(GLOB icons CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} icons/*.svg)
qt_add_resources(gpuci_resources icons PREFIX / FILES ${icons})
