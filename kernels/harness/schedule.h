#pragma once

// What the application asks one harness process to do. Both sides compile this file, and the
// harness is cached by its content, so the format needs no version.

#include "elements.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gpuci::harness {

enum class Role { In, InOut, Out, Scratch };

/// From the most exact to the most general. A benchmark only ever falls back to a later one.
enum class TimerKind { Cupti, Events, Wall, Reported };
inline constexpr std::array<const char*, 4> timerNames{"cupti", "events", "wall", "reported"};

/// CUPTI adds about 0.02 ns for each block. Beyond this many, that is more than events get wrong.
inline constexpr double mostBlocksForCupti = 32768;

struct Fill {
    enum class Kind { Range, Index, Constant, File };
    Kind kind = Kind::Range;
    double low = 0; ///< Also the constant.
    double high = 1; ///< Excluded for floats, included for integers.
    std::string path;
    Element fileElement = Element::Opaque;
    std::uint64_t fileOffset = 0;
    auto fields() { return std::tie(kind, low, high, path, fileElement, fileOffset); }
};

struct Buffer {
    std::string name;
    Element element = Element::F32;
    std::uint64_t count = 0;
    Role role = Role::In;
    Fill fill;
    auto fields() { return std::tie(name, element, count, role, fill); }
};

struct Argument {
    std::string bytes; ///< A value, or a null pointer.
    std::optional<Buffer> buffer;
    std::uint64_t localBytes = 0; ///< An OpenCL `__local` pointer.
    auto fields() { return std::tie(bytes, buffer, localBytes); }
};

struct Geometry {
    std::array<std::uint32_t, 3> grid{1, 1, 1};
    std::array<std::uint32_t, 3> block{0, 1, 1}; ///< A width of 0 leaves the choice to the harness.
    std::uint64_t threads = 0; ///< If set, the grid is whatever covers this many threads.
    std::uint64_t sharedBytes = 0;
    bool cooperative = false;
    auto fields() { return std::tie(grid, block, threads, sharedBytes, cooperative); }
};

struct Launch {
    enum class Kind { Kernel, Call, HostCall };
    Kind kind = Kind::Kernel;
    std::string module;
    std::string entry;
    Geometry geometry;
    std::vector<Argument> arguments;
    std::vector<Buffer> symbols;
    std::vector<std::size_t> initArguments; ///< Those that the `init` function also takes.
    auto fields() { return std::tie(kind, module, entry, geometry, arguments, symbols, initArguments); }

    std::uint64_t bufferBytes() const
    {
        std::uint64_t bytes = 0;
        for (const Argument& argument : arguments)
            bytes += argument.buffer ? argument.buffer->count * sizeOf(argument.buffer->element) : 0;
        return bytes;
    }
};

/// An argument of the timed code and the reference's argument that stands for the same data.
struct ArgumentPair {
    std::size_t subject = 0;
    std::size_t reference = 0;
    auto fields() { return std::tie(subject, reference); }
};

struct Check {
    std::optional<Launch> reference;
    std::optional<Buffer> expected; ///< A file, in place of a reference.
    std::vector<ArgumentPair> inputs;
    std::vector<ArgumentPair> outputs;
    std::optional<double> rtol;
    std::optional<double> atol;
    bool sum = false;
    auto fields() { return std::tie(reference, expected, inputs, outputs, rtol, atol, sum); }
};

struct Limits {
    int minRuns = 0;
    int minWarmup = 3;
    std::optional<int> exactRuns;
    std::optional<int> exactWarmup;
    double maxSeconds = 2; ///< For warm-up and samples together.
    auto fields() { return std::tie(minRuns, minWarmup, exactRuns, exactWarmup, maxSeconds); }
};

struct Case {
    int id = 0;
    std::uint64_t seed = 0;
    TimerKind timer = TimerKind::Events;
    bool cold = true;
    Limits limits;
    double timeout = 0;
    Launch launch;
    std::optional<Check> check;
    bool underTool = false; ///< It runs once, untimed and without records, for a profiler or a sanitizer.
    auto fields() { return std::tie(id, seed, timer, cold, limits, timeout, launch, check, underTool); }
};

struct Schedule {
    std::string device; ///< Its UUID.
    std::string support; ///< The module built from support_kernels.h.
    std::vector<Case> cases;
    auto fields() { return std::tie(device, support, cases); }
};

} // namespace gpuci::harness
