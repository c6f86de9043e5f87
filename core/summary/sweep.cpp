#include "core/summary/sweep.h"

#include <QSet>

namespace gpuci {

qsizetype Dimension::placeOf(const Row& row) const
{
    const QString* value = findParameter(row.result->params, name);
    if (value == nullptr)
        return -1;
    if (!numeric)
        return values.indexOf(canonical(*value));
    return std::ranges::lower_bound(values, toNumber(*value), {}, toNumber) - values.begin();
}

std::optional<Estimate> quantityOf(const Figure* figure, SweepQuantity quantity)
{
    if (figure == nullptr)
        return std::nullopt;
    const Estimate& time = figure->value;
    if (quantity == SweepQuantity::Value || quantity == SweepQuantity::Speed)
        return quantity == SweepQuantity::Value ? time : figure->speed;
    const std::optional<double> rate = quantity == SweepQuantity::Bandwidth ? figure->bandwidth : figure->compute;
    if (!rate)
        return std::nullopt;
    return time.low > 0 && time.high ? Estimate{*rate, *rate * time.value / *time.high, *rate * time.value / *time.low} : Estimate{*rate};
}

Sweep::Sweep(std::vector<Entry> entries)
    : m_entries(std::move(entries))
{
    QHash<QString, QSet<QString>> seen;
    QHash<QString, size_t> uses;
    for (const Entry& entry : m_entries) {
        for (const auto& [name, value] : entry.row->result->params) {
            if (uses[name]++ == 0)
                m_dimensions.push_back({name, {}});
            if (QSet<QString>& known = seen[name]; !known.contains(value)) {
                known << value;
                Dimension& found = *std::ranges::find(m_dimensions, name, &Dimension::name);
                found.values << canonical(value);
                found.numeric = found.numeric && toNumber(value);
            }
        }
    }
    for (Dimension& each : m_dimensions) {
        each.values.removeDuplicates();
        if (each.numeric)
            std::ranges::sort(each.values, {}, toNumber);
    }
    std::erase_if(m_dimensions, [](const Dimension& each) { return each.values.size() < 2; });
    std::ranges::stable_sort(
        m_dimensions, std::greater{}, [&](const Dimension& each) { return std::tuple(uses[each.name], each.numeric, each.values.size()); });
}

const Dimension* Sweep::dimension(const QString& name) const
{
    const auto found = std::ranges::find(m_dimensions, name, &Dimension::name);
    return found == m_dimensions.end() ? nullptr : &*found;
}

bool Sweep::has(SweepQuantity quantity) const
{
    return std::ranges::any_of(m_entries, [&](const Entry& entry) { return quantityOf(entry.figure, quantity).has_value(); });
}

Parameters Sweep::others(const Row& row, const QStringList& free) const
{
    Parameters params = row.result->params;
    std::erase_if(params, [&](const Parameter& each) { return free.contains(each.name) || dimension(each.name) == nullptr; });
    return params;
}

Parameters Sweep::heldAt(const Row& anchor, const QStringList& free) const
{
    const auto spans = [&](const Row& row) {
        return std::ranges::all_of(free, [&](const QString& name) { return findParameter(row.result->params, name) != nullptr; });
    };
    // Variants have parameters of their own, so the anchor may lack a free one. Then the row most like it stands in.
    const Row* nearest = &anchor;
    if (!spans(anchor)) {
        qsizetype most = -1;
        for (const Entry& entry : m_entries) {
            const auto shared = std::ranges::count_if(
                entry.row->result->params, [&](const Parameter& each) { return agree({each}, anchor.result->params); });
            if (shared > most && spans(*entry.row))
                std::tie(nearest, most) = std::pair(entry.row, shared);
        }
    }
    Parameters held = others(*nearest, free);
    const auto unheld = [&](const Parameter& each) { return findParameter(held, each.name) == nullptr; };
    for (const Entry& entry : m_entries) {
        if (std::ssize(held) + free.size() >= std::ssize(m_dimensions))
            break;
        if (const Parameters more = others(*entry.row, free); std::ranges::any_of(more, unheld) && spans(*entry.row) && agree(more, held))
            for (const Parameter& each : more)
                setParameter(held, each);
    }
    return held;
}

} // namespace gpuci
