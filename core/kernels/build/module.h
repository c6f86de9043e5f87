#pragma once

#include "core/result/result.h"
#include "kernels/harness/include/gpuci_element.h"

#include <map>

namespace gpuci {

struct FunctionParameter {
    QString name;
    QString type;
    Passing passing = Passing::Value;
    Element element = Element::Opaque; ///< Of the value, or of what is pointed to.
    quint64 bytes = 0; ///< Likewise; 0 for void.
    bool isEnum = false;
};

struct Function {
    QString symbol;
    std::vector<FunctionParameter> parameters;
    Code code;
};

/// What the compiler made of a unit, by the numbers of its markers (gpuci_signature.h).
struct Module {
    std::map<int, Function> functions;
    std::map<int, FunctionParameter> symbols; ///< Each as a pointer to it; `name` is its symbol.

    /// `log` is the compiler's, with its report of each kernel's resources.
    static Module fromElf(const QByteArray& product, const QString& log, const QStringList& symbolNames);
    /// The OpenCL harness's records, in which the kernels have their names already.
    static Module fromRecords(const QByteArray& product);
};

/// The log without its resource report.
QString diagnostics(const QString& log);

/// A kernel's symbol as a short name to show.
QString kernelName(const QString& symbol);

} // namespace gpuci
