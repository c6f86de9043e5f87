find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
# The tests' own speed does not matter, and unoptimised they compile in half the time.
add_compile_options(-O0)
configure_file(.clang-tidy .clang-tidy COPYONLY) # for the units that CMake writes

add_subdirectory(support)
add_subdirectory(bench)

# Each NAME_test.cpp is a program of its own.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(${name} PRIVATE gpuci_test_support)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 1500 ENVIRONMENT "QTEST_FUNCTION_TIMEOUT=900000;RC_PARAMS=seed=1")
    if(source MATCHES "^views/")
        target_link_libraries(${name} PRIVATE gpuci_views)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT QT_QPA_PLATFORM=offscreen)
    endif()
    if(source MATCHES "^(core/(engine|tuning|bisecting)|remote|views)/")
        # For the thread sanitizer.
        set_tests_properties(${name} PROPERTIES LABELS threads)
    endif()
endforeach()
target_link_libraries(harness_test PRIVATE gpuci_harness)
