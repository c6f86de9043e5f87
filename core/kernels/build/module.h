#pragma once

#include "core/result/result.h"
#include "kernels/harness/elements.h"

#include <map>

namespace gpuci {

struct FunctionParameter {
    QString name;
    QString type;
    Passing passing = Passing::Value;
    Element element = Element::Opaque; ///< Of the value, or of what is pointed to.
    quint64 bytes = 0; ///< Likewise; 0 for void.
    bool isEnum = false;
    bool padded = false; ///< A vector of three that takes the room of four.

    /// An integer that could be a size.
    bool isCount() const
    {
        return passing == Passing::Value && !isEnum && element >= Element::I32 && element <= Element::U64 && bytes == sizeOf(element);
    }
    bool isBuffer() const { return passing != Passing::Value && passing != Passing::Supplied; }
};

struct Function {
    QString symbol;
    std::vector<FunctionParameter> parameters;
    Code code;
    std::map<QString, Code> kernels = {}; ///< For host code: what each kernel uses, by symbol.
};

/// What the compiler made of a unit, by the numbers of its markers (gpuci_signature.h).
struct Module {
    std::map<int, Function> functions;
    std::map<int, FunctionParameter> symbols; ///< Each as a pointer to it; `name` is its symbol.
    QStringList variables; ///< The symbols of the data that its kernels could change.

    /// `log` is the compiler's, with its report of each kernel's resources.
    static Module fromElf(const QByteArray& product, const QString& log, const QStringList& symbolNames);
    /// The OpenCL harness's records, in which the kernels have their names already.
    static Module fromRecords(const QByteArray& product);
};

} // namespace gpuci
