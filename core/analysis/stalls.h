#pragma once

#include <QString>

namespace gpuci {

/// Why warps wait, in plain words.
struct StallWords {
    QString name; ///< "Global memory"
    QString help;
};

/// For one of Nsight Compute's reasons, such as "long_scoreboard". One that is not known keeps its name.
StallWords stallWords(const QString& reason);

} // namespace gpuci
