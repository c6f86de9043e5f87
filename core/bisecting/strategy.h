#pragma once

// Which commits to measure next, and what the measurements show. Commits are numbered from 0, the good one.

#include "core/result/bisection.h"
#include "core/stats/levels.h"

namespace gpuci::bisecting {

/// Two commits to compare.
struct Question {
    size_t older = 0;
    size_t newer = 0;
    bool confirms = false; ///< It tests a suspicion, and plays no part in forming it.
    size_t upper = 0; ///< Otherwise, the next commit after `newer` whose level is known.
};

/// What one comparison says of one metric.
struct Reading {
    Question question;
    std::optional<double> worsening = {}; ///< The logarithm of the ratio, signed so that more is worse. Absent without a figure.
    double error = 0;
    bool slower = false; ///< The verdict.

    /// For commits that are known to do the same work.
    static Reading identical(size_t older, size_t newer) { return {{older, newer}, 0.0}; }
    /// With `ofTail`, from the mean of all runs.
    static Reading of(const Question& question, const Metric* metric, bool ofTail);
};

/// Commits after `from` and up to `to` that do harm.
struct CommitSpan {
    Harm harm = Harm::Range;
    size_t from = 0;
    size_t to = 0;
    bool blocked = false; ///< A range whose commits could not be measured.
};

/// A slowdown's search. Every comparison so far feeds one fit of the commits' levels, so a later one can overturn an earlier.
class Slowdown {
public:
    /// The first reading is of the two ends, and slower. `threshold` is a share, such as 0.02.
    Slowdown(const std::vector<Reading>& readings, double threshold);

    std::optional<Question> next() const;
    std::vector<CommitSpan> spans() const;
    const stats::Levels& levels() const { return m_levels; }

private:
    using Gap = stats::Contrast;

    std::optional<size_t> untriedIn(const Gap& gap) const;
    size_t confirmations(const Gap& gap) const;
    bool isConfirmed(const Gap& gap) const;
    bool mayHoldStep(const Gap& gap) const { return gap.difference + (2 * gap.error) > m_threshold; }
    bool isSettled(const Gap& gap) const { return isConfirmed(gap) && !untriedIn(gap); }
    /// The runs of gaps, between the settled ones, that add up to more than the threshold.
    std::vector<Gap> rises() const;
    void addRises(std::span<const Gap> gaps, std::vector<Gap>& found) const;

    std::vector<Reading> m_readings;
    bool m_consistent; ///< False once the readings have contradicted each other too often to start over.
    double m_threshold;
    stats::Levels m_levels;
    std::vector<Gap> m_gaps; ///< Between neighbours among the commits whose levels are known.
};

/// What one run of one commit says of a failure.
struct Attempt {
    enum class Result { Passed, Failed, Unknown };

    size_t commit;
    Result result;
};

/// A failure's search. One failure proves a commit bad; a pass must be seen again before it clears one.
/// The attempts must hold one that failed.
std::optional<size_t> nextAttempt(const std::vector<Attempt>& attempts);
/// Whether it has passed at or after its earliest failure.
bool isErratic(const std::vector<Attempt>& attempts);
/// A range until there is no next attempt. None if even the good commit is not cleared.
std::optional<CommitSpan> firstFailure(const std::vector<Attempt>& attempts);

} // namespace gpuci::bisecting
