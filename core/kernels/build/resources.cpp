#include "core/kernels/build/resources.h"

#include "core/format/symbols.h"
#include "core/kernels/build/elf.h"

#include <QRegularExpression>

namespace gpuci {
namespace {

/// Of PTX instructions.
Units unitsOf(const QStringList& instructions)
{
    static const QRegularExpression unmeasured(R"(\.(sp|s32|f64|b1)\b|kind::(i8|mxf4)|e2m|e3m)"); // sparse, integers, FP64, FP4 and FP6
    static const QRegularExpression eightBits("e4m3|e5m2|f8f6f4");
    Units units = Units::Scalar;
    for (const QString& each : instructions.filter("mma")) {
        units = std::max(units,
            each.contains(unmeasured)      ? Units::Other
                : each.contains(eightBits) ? Units::Fp8
                : each.contains("tf32")    ? Units::Tf32
                                           : Units::Fp16);
    }
    const bool halfPrecision = !instructions.filter("fma").isEmpty();
    return units == Units::Scalar && halfPrecision ? Units::Other : units;
}

void addUnits(std::map<QString, Code>& resources, const QString& log)
{
    static const QRegularExpression line(R"(^gpuci instruction (\S+) (\S+))", QRegularExpression::MultilineOption);
    std::map<QString, QStringList> instructions;
    for (const QRegularExpressionMatch& match : line.globalMatch(log))
        instructions[match.captured(1)] << match.captured(2);
    for (auto& [kernel, code] : resources) {
        const QStringList& own = instructions[kernel];
        code.units = unitsOf(own.contains("call.uni") ? own + instructions["*"] : own);
    }
}

} // namespace

std::map<QString, Code> readResources(const QString& log)
{
    static const QRegularExpression start(R"((?:Compiling entry function '|Function Name: )([^'\s]+))");
    static const QRegularExpression registers(R"(Used (\d+) registers|\bVGPRs: (\d+))");
    static const QRegularExpression spills(R"((\d+) bytes spill stores|ScratchSize \S+ (\d+))");
    static const QRegularExpression shared(R"((\d+) bytes smem|LDS Size \S+ (\d+))");
    std::map<QString, Code> resources;
    Code* code = nullptr;
    for (const QString& line : log.split('\n')) {
        if (const QString kernel = start.match(line).captured(1); !kernel.isEmpty()) {
            code = &resources[kernel];
            code->spillBytes = code->sharedBytes = 0;
        }
        for (const auto& [pattern, field] :
            {std::pair{&registers, &Code::registers}, {&spills, &Code::spillBytes}, {&shared, &Code::sharedBytes}})
            if (const QRegularExpressionMatch match = pattern->match(line); code != nullptr && match.hasMatch())
                code->*field = std::max((code->*field).value_or(0), match.captured(match.lastCapturedIndex()).toDouble());
    }
    addUnits(resources, log);
    std::erase_if(resources, [](const auto& entry) { return demangle(entry.first).startsWith("void gpuci::"); });
    return resources;
}

void setResources(Code& code, const std::map<QString, Code>& kernels)
{
    for (const auto field : {&Code::registers, &Code::spillBytes, &Code::sharedBytes}) {
        code.*field = std::nullopt;
        for (const auto& [symbol, kernel] : kernels)
            code.*field = std::max(code.*field, kernel.*field);
    }
    code.units = Units::Scalar;
    for (const auto& [symbol, kernel] : kernels)
        code.units = std::max(code.units, kernel.units);
}

QString diagnostics(const QString& log)
{
    static const QRegularExpression report(
        R"(^(ptxas info.*|gpuci instruction .*|\s+\d+ bytes stack frame.*|.*kernel-resource-usage\](\n[^\n]*\n[\s\d|]*\^$)?)\n?)",
        QRegularExpression::MultilineOption);
    return QString(log).remove(report).trimmed();
}

Units unitsByName(const QString& symbol)
{
    static const std::array<std::pair<QRegularExpression, Units>, 5> names{{
        {QRegularExpression(R"(sparse|e2m1|_i8|imma|_s8|f64|dgemm|_d884)"), Units::Other},
        {QRegularExpression(R"(^nvjet_(sm\d+_)?[qr]{2}|(xmma|tensorop).*(e4m3|e5m2))"), Units::Fp8},
        {QRegularExpression(R"((xmma|tensorop).*tf32|tensorop_s1688gemm_\d)"), Units::Tf32},
        {QRegularExpression(R"(simt_sgemm|_sgemm_|f32f32_f32f32_f32_.*_ffma)"), Units::Scalar},
        {QRegularExpression(R"(^nvjet_(sm\d+_)?[th]|(xmma|tensorop).*f16|[sh](16816|1688|884)gemm)"), Units::Fp16},
    }};
    const auto* const found = std::ranges::find_if(names, [&](const auto& each) { return symbol.contains(each.first); });
    return found != names.end() ? found->second : Units::Other;
}

} // namespace gpuci
