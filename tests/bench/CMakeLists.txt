# Each NAME_bench.cpp is a program of its own. They print figures; ctest does not run them.
file(GLOB benchmarks CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS benchmarks)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE gpuci_test_support gpuci_views)
endforeach()
