#pragma once

#include "core/project/document.h"
#include "core/project/expression.h"

namespace gpuci {

inline constexpr size_t caseLimit = 10'000;

/// The combinations that a benchmark runs, with `include` and `exclude` as in GitHub Actions.
struct Matrix {
    struct Axis {
        QString name;
        QStringList values;
    };

    std::vector<Axis> axes;
    std::vector<Parameters> include;
    std::vector<Parameters> exclude;
    std::vector<Expression> conditions;
    Parameters only; ///< From --param: a name that is listed here keeps only its listed values.
    QString script; ///< From `matrix_from`. Until a run has asked it for the cases, there are no others.
    Location where;

    static Matrix read(const Node& node);

    QStringList names() const;
    bool allows(const Parameter& parameter) const;
    bool isSweep() const;
    /// `facts` are the device's, for the conditions. Throws InputError beyond the case limit.
    std::vector<Parameters> expand(const Parameters& facts) const;
};

} // namespace gpuci
