#include "core/report/report.h"

#include "core/result/result_json.h"

#include <array>

namespace gpuci {

std::span<const FormatInfo> formats()
{
    static constexpr std::array all{FormatInfo{Format::Json, "--json", "JSON", "json"}};
    return all;
}

QByteArray render(Format /*format*/, const Run& run, Plotter* /*plotter*/)
{
    return toJson(run);
}

} // namespace gpuci
