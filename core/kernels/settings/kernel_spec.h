#pragma once

#include "core/project/benchmark.h"

namespace gpuci {

/// In the order of `Element`.
inline const QStringList elementNames{"byte", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "half",
    "bfloat16", "float", "double", "fp8_e4m3", "fp8_e5m2"};

struct FillSpec {
    enum class Kind { Random, Index, Normal, Constant, Range, File };
    Kind kind = Kind::Random;
    Expression low = {}; ///< Also the constant, and the mean.
    Expression high = {}; ///< Also the standard deviation.
    QString file = {};
};

struct TensorMapSpec {
    QString buffer;
    std::vector<Expression> box;
    std::vector<Expression> strides; ///< In elements, for all but the last axis.
    std::optional<Expression> swizzle;
};

/// What the user says about one parameter or symbol.
struct ArgSpec {
    QString name;
    Location where;
    bool inherited = false; ///< Written for several functions, so this one need not take it.
    bool null = false;
    std::vector<Expression> value; ///< Several for a vector type.
    std::optional<Expression> size;
    std::vector<Expression> shape; ///< Row-major. A buffer's size is its product.
    std::optional<TensorMapSpec> tensorMap;
    std::optional<FillSpec> fill;
    std::optional<harness::Role> role;
    std::optional<Element> type;
};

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

struct PythonSpec {
    QString inputs; ///< The function that makes its arguments, in place of the buffers of `args`.
    QStringList argv; ///< For a script.
    QString problem; ///< A KernelBench problem's file.
    QStringList installed; ///< Packages that are the host's, though the project has their sources.
};

/// The settings of a variant that names a source file.
struct KernelSpec {
    /// With WholeFile, the source tells whether it is its kernels that are timed, or the timed blocks of its main().
    enum class Subject { WholeFile, Kernel, Call, HostCall, Python };

    Subject subject = Subject::WholeFile;
    PythonSpec python;
    QString init;
    QStringList flags;
    QStringList libs;
    Parameters defines;

    std::vector<ArgSpec> args;
    std::vector<ArgSpec> symbols;
    std::vector<Expression> grid;
    std::vector<Expression> block;
    std::vector<Expression> cluster;
    std::optional<Expression> shared;
    bool cooperative = false;

    bool cold = true;
    std::optional<double> maxTime;
    std::optional<Expression> bytes;
    std::optional<Expression> flops;
    std::optional<CheckSpec> check;

    bool isCall() const { return subject == Subject::Call || subject == Subject::HostCall || isPython(); }
    bool isPython() const { return subject == Subject::Python; }
    /// Null if nothing is said about it.
    const ArgSpec* argument(const QString& name) const;
    /// All of its arithmetic.
    std::vector<Expression> expressions() const;
};

inline const KernelSpec& kernelOf(const Variant& variant)
{
    return std::any_cast<const KernelSpec&>(variant.settings);
}

} // namespace gpuci
