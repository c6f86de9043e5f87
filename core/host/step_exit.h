#pragma once

#include "core/result/result.h"

namespace gpuci {

/// How a process on the host ended.
struct StepExit {
    enum class Kind {
        Exited,
        TimedOut,
        OutputLost,
        Lingering, ///< It left a process behind that held its output open.
    };

    Kind kind = Kind::Exited;
    int code = 0; ///< As a shell gives it.

    /// From the host's word for it.
    static StepExit parse(const QString& word);

    bool is(int wanted) const { return kind == Kind::Exited && code == wanted; }
    bool timedOut() const { return kind == Kind::TimedOut; }
    /// Timeout or RuntimeError.
    Status failure() const { return timedOut() || kind == Kind::Lingering ? Status::Timeout : Status::RuntimeError; }
    /// Such as "the build exited with status 3". `what` names the step, and `key` the setting that gave it `seconds`.
    QString describe(const QString& what, double seconds, const QString& key = "timeout") const;
};

} // namespace gpuci
