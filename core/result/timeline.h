#pragma once

#include <QStringList>
#include <optional>
#include <vector>

namespace gpuci {

/// A piece of the device's work, or a call of the host into CUDA.
struct Span {
    enum class Kind { Kernel, Copy, Memset, Call };

    Kind kind = Kind::Kernel;
    QString name;
    double start = 0; ///< In seconds from the first span.
    double seconds = 0;
    int lane = 0; ///< Its stream, or a call's thread. Both count from 1, in order of first use.
    int launch = 0; ///< A call and the work that it queued have the same.
    double bytes = 0;

    double end() const { return start + seconds; }
    bool onDevice() const { return kind != Kind::Call; }
};

inline const QStringList spanKindNames{"kernel", "copy", "memset", "call"};

/// One traced run. Its figures cover all that was traced, though only the first spans are kept.
struct Timeline {
    QString problem = {}; ///< Why there is none, with the fix.
    std::vector<Span> spans = {}; ///< By their start.
    bool cutShort = false; ///< Some spans are missing.
    std::optional<double> hostSeconds = {}; ///< From the call to its return, untraced. Unknown for a whole program.
    double seconds = 0; ///< From the start of the device's first work to the end of its last.
    double busySeconds = 0;
    double longestGap = 0;
    int kernels = 0;
    int copies = 0; ///< With memsets.
    int streams = 0;

    bool hasHostCode() const { return kernels + copies > (hostSeconds ? 0 : 1); }
};

} // namespace gpuci
