#pragma once

#include "core/result/result.h"

namespace gpuci::views {

/// What to show once a case of the run on the screen has been profiled.
struct ProfiledRun {
    enum class Kind {
        Amended, ///< The same run, with the counters and listings in its rows.
        Replaced, ///< The new run, because its counters are not those of the rows that showed.
        Failed, ///< The same run, as it was.
    };

    Kind kind = Kind::Failed;
    std::shared_ptr<const Run> run;
    QStringList remarks = {};
};

/// It copies `shown`, so it is not for the window's thread.
ProfiledRun withProfiles(const std::shared_ptr<const Run>& shown, const std::shared_ptr<const Run>& profiled);

} // namespace gpuci::views
