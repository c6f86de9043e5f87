#pragma once

#include "core/project/backend.h"
#include "core/project/matrix.h"
#include "kernels/harness/schedule.h"

#include <any>
#include <memory>

namespace gpuci {

inline const QStringList deviceFactNames{"SM_COUNT", "THREADS_PER_SM", "WARP_SIZE", "MAX_SHARED", "CC"};

class BenchmarkKind;

/// One way of doing a benchmark's work. A benchmark without `variants` has one, with no name.
struct Variant {
    QString name;
    Location where;
    QString definition; ///< The keys that decide what it does and which rows it gives, without names and folders.
    const BenchmarkKind* kind = nullptr;
    std::any settings; ///< Of its kind's own type.
    Backend backend = Backend::None;
    std::optional<Backend> referenceBackend; ///< That of its check's reference, if it is another.
    QString entry; ///< The kernel, function or command. If empty, its executor finds them in the source.

    // Paths lead from the project's folder.
    QString source; ///< The file that holds the entry, if one does.
    QStringList files; ///< The files and folders that it sends, starting with `source`.
    QStringList includeDirs;

    Matrix matrix;
    QStringList targets;
    std::vector<Expression> requirements;
    std::optional<double> timeout;
    std::optional<double> threshold;
    bool allowFailure = false;
    bool mustRun = false; ///< It fails, and is not skipped, on a target that it is meant for.
};

struct Benchmark {
    QString name; ///< Empty for a bare file, whose kernels give their own.
    std::vector<Variant> variants;
    QString relativeTo;
    std::optional<harness::TimerKind> timer;
    harness::Regime regime = harness::Regime::Burst;

    QString label() const { return name.isEmpty() ? variants.front().source : name; }
    /// What its rows are called, as far as that is known before it is built.
    QString rowName() const { return name.isEmpty() && !variants.front().entry.isEmpty() ? variants.front().entry : label(); }
};

} // namespace gpuci
