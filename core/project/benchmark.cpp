#include "core/project/benchmark.h"

namespace gpuci {

std::vector<Expression> Variant::expressions() const
{
    std::vector<Expression> all;
    const auto add = [&](const std::vector<Expression>& more) { all.insert(all.end(), more.begin(), more.end()); };
    for (const auto* specs : {&args, &symbols}) {
        for (const ArgSpec& spec : *specs) {
            add(spec.value);
            if (spec.size)
                add({*spec.size});
            if (spec.fill)
                add({spec.fill->low, spec.fill->high});
        }
    }
    if (kind == Kind::Kernel || kind == Kind::WholeFile) {
        add(grid);
        add(block);
        add({shared.value_or(Expression())});
    }
    add({bytes.value_or(Expression()), flops.value_or(Expression())});
    std::erase_if(all, [](const Expression& expression) { return expression.text.isEmpty(); });
    return all;
}

bool Variant::uses(const QString& parameter) const
{
    if (kind == Kind::Command)
        return true; // it may read any variable
    std::vector<Expression> all = expressions();
    all.push_back({entry});
    all.push_back({init});
    for (const Parameter& define : defines)
        all.push_back({define.value});
    return std::ranges::any_of(all, [&](const Expression& expression) { return expression.names().contains(parameter); });
}

} // namespace gpuci
