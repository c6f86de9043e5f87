#pragma once

#include "core/kernels/build/usage.h"

#include <QHash>
#include <vector>

namespace gpuci {

struct FunctionDeclaration {
    QString name; ///< With its namespaces and classes.
    bool kernel = false;
    bool defined = false;
    bool isTemplate = false;
    QStringList templateParameters;
    QStringList typeParameters; ///< Those among them that are types.
    QStringList parameterNames; ///< "" for one that has none.
    QStringList parameterTypes; ///< As written.
    Usage usage;
};

struct VariableDeclaration {
    QString name;
    bool constant = false; ///< `__constant__` rather than `__device__`.
};

/// The names in a preprocessed CUDA, HIP, OpenCL or C++ source. Types are left to the compiler.
struct Declarations {
    std::vector<FunctionDeclaration> functions;
    std::vector<VariableDeclaration> uninitialised; ///< Device variables with no initialiser.
    QHash<QString, QString> constants; ///< Those that are one number; "" for a name with several values.
    bool usesStandardLibrary = false;
    bool hasTimedBlocks = false;
    bool launchesFromDevice = false;

    static Declarations parse(const QString& preprocessed);

    /// Those with this name, which may lack its namespace or carry template arguments or a
    /// parameter list. Definitions come first.
    std::vector<const FunctionDeclaration*> named(const QString& entry) const;
    /// The kernels that can be timed without template arguments. Overloads carry their parameter lists.
    QStringList plainKernels() const;
    /// Of a function and all that it calls.
    Usage usageOf(const FunctionDeclaration& function) const;
};

/// "a::f<1, T>(int)" gives "a::f".
QString baseName(const QString& entry);

} // namespace gpuci
