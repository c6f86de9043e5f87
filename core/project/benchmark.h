#pragma once

#include "core/project/backend.h"
#include "core/project/matrix.h"
#include "kernels/harness/schedule.h"

#include <memory>

namespace gpuci {

inline const QStringList deviceFactNames{"SM_COUNT", "THREADS_PER_SM", "WARP_SIZE", "MAX_SHARED", "CC"};
/// In the order of `Element`.
inline const QStringList elementNames{
    "byte", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "half", "bfloat16", "float", "double"};

struct FillSpec {
    enum class Kind { Random, Index, Constant, Range, File };
    Kind kind = Kind::Random;
    Expression low = {}; ///< Also the constant.
    Expression high = {};
    QString file = {};
};

/// What the user says about one parameter or symbol.
struct ArgSpec {
    QString name;
    Location where;
    bool inherited = false; ///< Written for several functions, so this one need not take it.
    bool null = false;
    std::vector<Expression> value; ///< Several for a vector type.
    std::optional<Expression> size;
    std::optional<FillSpec> fill;
    std::optional<harness::Role> role;
    std::optional<Element> type;
};

struct Variant;
struct ProgramSpec;

struct CheckSpec {
    Location where;
    std::shared_ptr<const Variant> reference;
    QString file;
    bool isReference = false; ///< This is the variant that the others are compared with.
    std::optional<double> rtol;
    std::optional<double> atol;
    QStringList outputs;
    bool sum = false;
};

/// One way of doing a benchmark's work. A benchmark without `variants` has one, with no name.
struct Variant {
    enum class Kind { WholeFile, Kernel, Call, HostCall, Command };

    QString name;
    Location where;
    QString definition; ///< The keys that decide what it does and which rows it gives, without names and folders.
    Kind kind = Kind::WholeFile;
    Backend backend = Backend::Cuda;
    QString entry; ///< The kernel, the function or the command.
    QString init;

    QString source; ///< Paths lead from the project's folder.
    QStringList sources;
    QStringList includeDirs;
    QStringList flags;
    QStringList libs;
    Parameters defines;

    Matrix matrix;
    QStringList targets;
    std::vector<Expression> requirements;

    std::vector<ArgSpec> args;
    std::vector<ArgSpec> symbols;
    std::vector<Expression> grid;
    std::vector<Expression> block;
    std::optional<Expression> shared;
    bool cooperative = false;

    bool cold = true;
    std::optional<double> maxTime;
    std::optional<double> timeout;
    std::optional<double> threshold;
    std::optional<Expression> bytes;
    std::optional<Expression> flops;
    std::optional<CheckSpec> check;
    std::shared_ptr<const ProgramSpec> program; ///< Set for a command.
    bool allowFailure = false;
    bool mustRun = false; ///< It fails, and is not skipped, on a target that it is meant for.

    /// All that is arithmetic, but for the matrix's conditions and `requirements`.
    std::vector<Expression> expressions() const;
    /// Whether the parameter changes what is built or run.
    bool uses(const QString& parameter) const;
};

struct Benchmark {
    QString name; ///< Empty for a bare file, whose kernels give their own.
    std::vector<Variant> variants;
    QString relativeTo;
    std::optional<harness::TimerKind> timer;

    QString label() const { return name.isEmpty() ? variants.front().source : name; }
    /// What its rows are called, as far as that is known before it is built.
    QString rowName() const { return name.isEmpty() && !variants.front().entry.isEmpty() ? variants.front().entry : label(); }
};

} // namespace gpuci
