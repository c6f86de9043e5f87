#pragma once

#include "core/plan/lineage.h"

namespace gpuci {

/// Each way in which a variant passes more easily than it did in the baseline, as a phrase. `metrics` gives renamed ones their present
/// names.
QStringList loosenings(
    const Variant& old, const Version& baseline, const Variant& now, const Version& candidate, const std::map<QString, QString>& metrics);

/// A sentence for each of the candidate's targets whose `env`, `setup` or `container` is not the baseline's.
QStringList targetChanges(const std::vector<TargetFingerprint>& baseline, const std::vector<TargetFingerprint>& candidate);

} // namespace gpuci
