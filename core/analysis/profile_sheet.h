#pragma once

#include "core/result/result.h"

#include <span>

namespace gpuci {

/// One benchmark's profiles side by side: a column for each GPU and case, with the baseline's before it. It points into the rows.
struct ProfileSheet {
    struct Column {
        const CaseResult* row = nullptr;
        bool baseline = false;
        QString heading = {}; ///< Only what tells it from the others.
        QString sentence = {}; ///< What bounds it, or why it has no counters. It may be empty.
        bool counted = false; ///< It has counters.
        QString report = {}; ///< Where its .ncu-rep lies.
    };

    struct Cell {
        QString text = {};
        std::optional<double> share = {}; ///< For a bar. 1 is full, and it can pass that.
        bool poor = false; ///< A figure that commonly explains a slow kernel.
    };

    struct Line {
        QString group;
        QString name;
        QString help;
        std::vector<Cell> cells; ///< One for each column, and not all empty.
    };

    QString title; ///< What all the columns have in common.
    std::vector<Column> columns;
    std::vector<Line> lines; ///< Each group's are together.
};

/// A sheet for each benchmark of these rows, or several where it has over `mostColumns`. A row without a profile shows its static facts.
std::vector<ProfileSheet> profileSheets(std::span<const CaseResult* const> rows, size_t mostColumns);
/// For the run's rows that were profiled.
std::vector<ProfileSheet> profileSheets(const Run& run, size_t mostColumns);

} // namespace gpuci
