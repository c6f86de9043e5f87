#pragma once

// What the application asks one harness process to do. Both sides compile this file, and the
// harness is cached by its content, so the format needs no version.

#include "elements.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gpuci::harness {

struct Guest;

enum class Role { In, InOut, Out, Scratch };

/// From the most exact to the most general. A case only ever falls back to a later one.
enum class TimerKind {
    Serial, ///< CUPTI, with one kernel at a time. It adds nothing for each block.
    Concurrent, ///< CUPTI, with kernels free to overlap. The others are aligned to what it reads for an empty kernel.
    AlignedEvents,
    Events,
    Wall,
    Reported
};

/// A card runs at one speed until its power controller acts, and settles at another.
enum class Regime { Burst, Sustained };

struct Fill {
    /// A Drawn buffer belongs to a Python function, which also makes its values.
    enum class Kind { Range, Index, Constant, File, Normal, Drawn };
    Kind kind = Kind::Range;
    double low = 0; ///< Also the constant, and the mean.
    double high = 1; ///< Excluded for floats, included for integers. For Normal, the mean and one standard deviation.
    std::string path;
    Element fileElement = Element::Opaque;
    std::uint64_t fileOffset = 0;
    bool signable = false; ///< These are floats with no fill of the user's, so a check also tries signed ones.
    auto fields() { return std::tie(kind, low, high, path, fileElement, fileOffset, signable); }
};

struct Buffer {
    std::string name;
    Element element = Element::F32;
    std::uint64_t count = 0;
    Role role = Role::In;
    Fill fill;
    bool padded = false; ///< Every fourth element is no data, as in OpenCL's float3.
    auto fields() { return std::tie(name, element, count, role, fill, padded); }

    std::uint64_t dataCount() const { return padded ? count - (count / 4) : count; }
    bool isInput() const { return role == Role::In || role == Role::InOut; }
    /// Whether an element that was written can never look as if it were not.
    bool showsEveryWrite() const { return role == Role::Out && (isFloat(element) || sizeOf(element) >= 4); }
};

/// A TMA descriptor. Its lists start with the outermost axis.
struct TensorMap {
    std::size_t buffer = 0; ///< Among the launch's arguments.
    std::vector<std::uint64_t> shape;
    std::vector<std::uint64_t> strideBytes; ///< For all but the last axis.
    std::vector<std::uint32_t> box;
    int swizzleBytes = 0;
    bool byPointer = false;
    auto fields() { return std::tie(buffer, shape, strideBytes, box, swizzleBytes, byPointer); }
};

struct Argument {
    std::string bytes; ///< A value, or a null pointer.
    std::optional<Buffer> buffer;
    std::uint64_t localBytes = 0; ///< An OpenCL `__local` pointer.
    std::optional<TensorMap> tensorMap = {};
    bool passed = true; ///< False for a buffer that only a tensor map names. Those come last.
    auto fields() { return std::tie(bytes, buffer, localBytes, tensorMap, passed); }
};

struct Geometry {
    std::array<std::uint32_t, 3> grid{1, 1, 1};
    std::array<std::uint32_t, 3> block{0, 1, 1}; ///< A width of 0 leaves the choice to the harness.
    std::uint64_t threads = 0; ///< If set, the grid is whatever covers this many threads.
    std::uint64_t sharedBytes = 0;
    bool cooperative = false;
    std::optional<std::array<std::uint32_t, 3>> cluster;
    auto fields() { return std::tie(grid, block, threads, sharedBytes, cooperative, cluster); }
};

struct Launch {
    enum class Kind { Kernel, Call, HostCall, Python, PythonScript };
    Kind kind = Kind::Kernel;
    std::string module; ///< For Python, the JSON that gpuci_host/request.py reads.
    std::string entry;
    Geometry geometry;
    std::vector<Argument> arguments;
    std::vector<Buffer> symbols;
    std::vector<std::size_t> initArguments; ///< Those that the `init` function also takes.
    std::vector<std::string> variables; ///< The data in a kernel's module that it could change.
    std::shared_ptr<Guest> guest = {}; ///< Set on the host, once Python has loaded the function.
    auto fields() { return std::tie(kind, module, entry, geometry, arguments, symbols, initArguments, variables); }

    bool isPython() const { return kind == Kind::Python || kind == Kind::PythonScript; }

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
    bool signedInputs = true; ///< False once the reference has failed on them.
    std::string unusedAxis = {}; ///< Such as "blockIdx.y", if the kernel reads it and the launch leaves it out.
    bool cancels = false; ///< The case's own inputs are normal ones, and it gives no tolerance.
    std::vector<std::string> chosenOutputs = {}; ///< With Python on either side, the host makes the pairs: of these outputs, or of all.
    bool judged = false; ///< The subject is a problem with a check of its own, which stands in for a reference.
    auto fields()
    {
        return std::tie(reference, expected, inputs, outputs, rtol, atol, sum, signedInputs, unusedAxis, cancels, chosenOutputs, judged);
    }
};

struct Limits {
    int minRuns = 0;
    int minWarmup = 3;
    std::optional<int> exactRuns;
    std::optional<int> exactWarmup;
    double maxSeconds = 2; ///< For warm-up and samples together.
    std::optional<double> giveUpAbove = {}; ///< A few runs are enough if they all take longer than this.
    auto fields() { return std::tie(minRuns, minWarmup, exactRuns, exactWarmup, maxSeconds, giveUpAbove); }
};

/// A row that cannot have its case's timer.
struct Fallback {
    std::string block; ///< The timed block's name, if it is one.
    TimerKind timer = TimerKind::Events;
    auto fields() { return std::tie(block, timer); }
};

struct Case {
    int id = 0;
    std::uint64_t seed = 0;
    TimerKind timer = TimerKind::Events;
    std::vector<Fallback> fallbacks;
    bool cold = true;
    Regime regime = Regime::Burst;
    std::string restFile; ///< Where the cases that are compared with each other share the rest that they need.
    Limits limits;
    double timeout = 0;
    Launch launch;
    std::optional<Check> check;
    bool runsReference = false; ///< Otherwise the check only says how far one run's output may lie from another's.
    std::optional<double> timeToBeat; ///< In a search, what is slower than this has only its first run checked.
    bool timeline = false; ///< A few traced runs come before the timed ones.
    bool underTool = false; ///< It runs once, untimed and without records, for a profiler or a sanitizer.
    std::optional<int> mostTrials; ///< Of the altered inputs that show kept results, it takes this many before it crashes or hangs.
    auto fields()
    {
        return std::tie(id, seed, timer, fallbacks, cold, regime, restFile, limits, timeout, launch, check, runsReference, timeToBeat,
            timeline, underTool, mostTrials);
    }

    TimerKind timerFor(const std::string& block) const
    {
        TimerKind kind = timer;
        for (const Fallback& each : fallbacks)
            kind = each.block == block ? std::max(kind, each.timer) : kind;
        return kind;
    }
};

struct Schedule {
    std::string device; ///< Its UUID.
    std::string support; ///< The module built from support_kernels.h.
    std::vector<Case> cases;
    auto fields() { return std::tie(device, support, cases); }
};

} // namespace gpuci::harness
