#pragma once

#include "core/project/benchmark.h"
#include "core/result/result.h"

#include <QRegularExpression>

namespace gpuci {

/// A shell command, and what it runs under.
struct Step {
    QString command;
    Parameters env;
    std::optional<double> timeout; ///< Otherwise the case's.
};

/// All that makes the folder in which a program runs. Benchmarks with equal ones share the folder.
struct BuildSpec {
    Location where;
    QStringList files; ///< As they were read. Variant::files is what is sent.
    Parameters data; ///< A name in the folder, and the path on the host that it leads to.
    Step step;
    Parameters links = {}; ///< Like `data`, but only where the host has the path and the files do not.
};

struct MetricSpec {
    /// What to do with several matches that have the same parameters.
    enum class Take { Each, First, Last, All };

    Metric metric; ///< All but the samples.
    std::optional<QRegularExpression> pattern; ///< Without one, it is the wall time.
    QString file; ///< Searched in place of the output.
    Take take = Take::Each;
    bool betterIsStated = false; ///< Otherwise it follows from the unit, which may be known only once it is printed.

    /// The pattern's named groups, but for `value` and `unit`.
    QStringList parameters() const;
};

struct TextPattern {
    QString written;
    QRegularExpression expression;
};

/// Two numbers agree if they differ by no more than `absolute + relative * |expected|`.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
};

struct ProgramCheck {
    Location where;
    std::vector<int> exitCodes;
    std::vector<TextPattern> required;
    std::vector<TextPattern> forbidden;
    QString golden;
    QString output; ///< The file that `golden` is compared with; otherwise standard output is.
    std::optional<Tolerance> tolerance;

    bool any() const { return !exitCodes.empty() || !required.empty() || !forbidden.empty() || !golden.isEmpty(); }
};

/// What a benchmark with `run` says about its program. Paths may name the matrix's values, as $N or ${N}.
struct ProgramSpec {
    BuildSpec build;
    Step run;
    Step cleanup;
    bool measure = true;
    std::vector<int> skipCodes;
    QStringList artifacts;
    std::vector<MetricSpec> metrics; ///< The wall time, if it is measured and names nothing else.
    QString results; ///< A file that NVBench or Google Benchmark writes.
    ProgramCheck check;
};

inline const ProgramSpec& programOf(const Variant& variant)
{
    return std::any_cast<const ProgramSpec&>(variant.settings);
}

/// The path with the values of the parameters that it names.
QString fillIn(const QString& path, const Parameters& parameters);

/// Whether the path is of something inside the program's folder, and not among the host's data.
bool isInside(const QString& path, const BuildSpec& build);

} // namespace gpuci
