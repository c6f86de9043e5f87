set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(GPUCI_SANITIZERS "" CACHE STRING "Such as address,undefined or thread")
if(GPUCI_SANITIZERS)
    add_compile_options(-fsanitize=${GPUCI_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${GPUCI_SANITIZERS})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Woverloaded-virtual -Werror=switch -Werror=missing-field-initializers)
add_compile_definitions(QT_NO_KEYWORDS)

# QProcess gives a child 4 KB of stack until it execs. Binding a symbol there saves every vector register on it.
add_link_options(LINKER:-z,now)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Qt's and the standard library's headers take most of a file's time, in the compiler and in clang-tidy. So each
# folder is one unit, and a name in an anonymous namespace must be unique within its folder.
option(GPUCI_UNITY "Compile each folder as one unit" ON)
function(gpuci_unite_folders name)
    get_target_property(sources ${name} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${name} PROPERTIES UNITY_BUILD ${GPUCI_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# A static library of every source file in this folder and below.
function(gpuci_add_layer name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(${name} STATIC ${sources})
    gpuci_unite_folders(${name})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()
