file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuci_test_support STATIC ${sources})
gpuci_unite_folders(gpuci_test_support)
target_link_libraries(gpuci_test_support PUBLIC gpuci_core Qt6::Test rapidcheck)
target_compile_definitions(gpuci_test_support PUBLIC
    GPUCI_APP="${PROJECT_BINARY_DIR}/gpuci-app"
    GPUCI_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    GPUCI_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(gpuci_test_support gpuci-app)

# Hosts build the harness themselves. It is built here too, for its unit tests, warnings and lint.
set(harness ${PROJECT_SOURCE_DIR}/kernels/harness)
file(GLOB harness_sources CONFIGURE_DEPENDS ${harness}/*.cpp ${harness}/devices/opencl*.cpp)
add_library(gpuci_harness STATIC ${harness_sources})
target_link_libraries(gpuci_harness PRIVATE OpenCL)
file(GLOB python_sources CONFIGURE_DEPENDS ${harness}/python/*.cpp)
add_library(gpuci_harness_python OBJECT ${python_sources} ${harness}/devices/cpu.cpp ${harness}/devices/no_gpu.cpp)
add_library(gpuci_harness_hip OBJECT ${harness}/devices/hip.cpp)
target_compile_definitions(gpuci_harness_hip PRIVATE GPUCI_HIP __HIP_PLATFORM_AMD__)
set_target_properties(gpuci_harness gpuci_harness_python gpuci_harness_hip PROPERTIES CXX_STANDARD 17)

find_program(NVCC nvcc PATHS /usr/local/cuda/bin ${PROJECT_SOURCE_DIR}/build/cuda/bin)
if(NVCC)
    # The nvcc on PATH may be a wrapper script far from its toolkit, so the compiler itself is asked.
    execute_process(COMMAND ${NVCC} --dryrun -E any.cu ERROR_VARIABLE settings)
    string(REGEX MATCH " TOP=([^\n]*)" top "${settings}")
    set(toolkit ${CMAKE_MATCH_1})
    find_path(CUDA_HEADERS cuda.h HINTS ${toolkit}/include ${toolkit}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include REQUIRED)
    add_library(gpuci_harness_cuda OBJECT ${harness}/devices/cuda.cpp ${harness}/devices/cuda_hopper.cpp ${harness}/devices/cupti.cpp
        ${harness}/devices/activities.cpp ${harness}/devices/injection.cpp ${harness}/devices/stream_device.cpp)
    set_target_properties(gpuci_harness_cuda PROPERTIES CXX_STANDARD 17)

    # One file that the harness loads both as the CUDA driver and as NVML.
    add_library(scripted_driver SHARED scripted-driver/driver.cpp)
    set_target_properties(scripted_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LINK_LIBRARIES "")
    add_custom_command(TARGET scripted_driver POST_BUILD COMMAND ln -sf libcuda.so.1 scripted-driver/libnvidia-ml.so.1)
    add_library(scripted_runtime SHARED scripted-driver/runtime.cpp)
    set(on_driver scripted_runtime)
    find_path(CUPTI_HEADERS cupti.h HINTS ${CUDA_HEADERS} ${toolkit}/extras/CUPTI/include)
    if(CUPTI_HEADERS)
        add_library(scripted_cupti SHARED scripted-driver/cupti.cpp)
        target_include_directories(scripted_cupti SYSTEM PRIVATE ${CUPTI_HEADERS})
        target_include_directories(gpuci_harness_cuda SYSTEM PRIVATE ${CUPTI_HEADERS})
        list(APPEND on_driver scripted_cupti)
    endif()
    set_target_properties(${on_driver} PROPERTIES LINK_LIBRARIES scripted_driver)
    set_target_properties(scripted_driver ${on_driver} PROPERTIES LIBRARY_OUTPUT_DIRECTORY scripted-driver
        COMPILE_OPTIONS "-Wall;-Wextra" LINK_OPTIONS "") # without sanitizers, like the harness that loads them
    add_dependencies(gpuci_test_support scripted_driver ${on_driver})
    foreach(target gpuci_harness_cuda scripted_driver ${on_driver})
        target_include_directories(${target} SYSTEM PRIVATE ${CUDA_HEADERS})
    endforeach()
    target_compile_definitions(gpuci_test_support PUBLIC GPUCI_NVCC="${NVCC}")
else()
    target_compile_definitions(gpuci_test_support PUBLIC GPUCI_NVCC="")
endif()
