#pragma once

#include "core/bisecting/strategy.h"

#include <set>

namespace gpuci::bisecting {

/// A metric that is slower at the bad commit, or a row that fails there, with what other commits have shown of it.
struct Symptom {
    CaseResult row; ///< At the bad commit.
    QString metric = {}; ///< Empty for a failure.
    bool ofTail = false;
    double threshold = 0;
    std::vector<Reading> readings = {};
    std::vector<Attempt> attempts = {};
    std::set<size_t> unchecked = {}; ///< The commits at which it passed without a check.
    std::set<size_t> failedOtherwise = {}; ///< These may have been broken only for a while, so at first they are skipped.

    bool isFailure() const { return metric.isEmpty(); }
    QString label() const;
    /// 1 if more is worse, and otherwise -1.
    double sign() const;
    Slowdown slowdown() const { return {readings, threshold}; }

    // Null where the run has none.
    const CaseResult* rowIn(const Run& run) const;
    const Metric* metricIn(const Run& run) const;

    /// Without a run, the commit cannot be tried.
    void addAttempt(size_t commit, const Run* run);
    /// `evidence` compares the span's two ends, if any run did.
    Damage damage(const CommitSpan& span, const Run* evidence) const;
};

/// "wrong output: y[3] is 0, not 1"
QString failureWords(const CaseResult& row);

} // namespace gpuci::bisecting
