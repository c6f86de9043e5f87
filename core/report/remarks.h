#pragma once

#include "core/report/tone.h"

namespace gpuci::report {

/// Something that is said once, however many rows it holds for.
struct Remark {
    enum class Topic {
        Note,
        Reason, ///< For a verdict or a figure. A report's tables give these already.
        Failure,
    };

    Topic topic;
    QString words; ///< A failure's hold its log.
    Tone tone;
    QStringList rows = {};

    /// "a, b, c and 4 more"
    QString subjects() const;
};

/// In the order of the rows. `verbose` adds the causes of rows that did not change.
std::vector<Remark> remarksOn(const Run& run, bool verbose);

} // namespace gpuci::report
