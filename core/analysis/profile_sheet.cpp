#include "core/analysis/profile_sheet.h"

#include "core/analysis/roofline.h"
#include "core/analysis/stalls.h"
#include "core/analysis/timeline.h"
#include "core/format/plain_text.h"
#include "core/format/units.h"
#include "core/format/wording.h"
#include "remote/text.h"

#include <QHash>
#include <functional>

namespace gpuci {
namespace {

using SheetCell = ProfileSheet::Cell;
using SheetColumn = ProfileSheet::Column;
using Share = std::optional<double> Profile::*;

constexpr qsizetype stallsOfEach = 3;

/// What one column shows, from either side of its row.
struct Subject {
    explicit Subject(const SheetColumn& column)
        : row(*column.row)
        , baseline(column.baseline)
        , code(baseline ? row.counterpart->code : row.code)
        , launch(baseline ? row.counterpart->launch : row.launch)
        , profile((baseline ? row.counterpart->profile : row.profile).value_or(Profile()))
    {
        if (row.metrics.empty() || row.metrics.front().unit != "s")
            return;
        if (const std::optional<Comparison>& judged = row.metrics.front().comparison; judged && !judged->fixed)
            comparison = &*judged;
        seconds = !baseline ? row.metrics.front().value() : comparison != nullptr ? comparison->baselineValue : std::nullopt;
    }

    std::optional<Placement> placement() const
    {
        CaseResult side = row;
        side.profile = profile;
        side.code.units = code.units;
        if (const auto& before = row.counterpart; baseline && before)
            std::tie(side.bytes, side.flops, side.doublePrecision) = std::tie(before->bytes, before->flops, before->doublePrecision);
        return placeOnRoofline(side, seconds.value_or(0));
    }

    const CaseResult& row;
    bool baseline;
    const Code& code;
    const QString& launch;
    Profile profile;
    const Comparison* comparison = nullptr;
    std::optional<double> seconds;
};

SheetCell shareCell(const std::optional<double>& share, bool poor = false)
{
    return share ? SheetCell{formatShare(*share), share, poor} : SheetCell();
}

SheetCell countCell(const std::optional<double>& count, const char* unit = "", bool poor = false)
{
    return count ? SheetCell{numberText(*count) + unit, {}, poor} : SheetCell();
}

class SheetLines {
public:
    explicit SheetLines(const std::vector<SheetColumn>& columns)
        : m_subjects(columns.begin(), columns.end())
    {
        addTime();
        addTimeline();
        addCounters();
        addStalls();
        addWork();
        addStaticFacts();
    }

    std::vector<ProfileSheet::Line> all;

private:
    void add(const QString& name, const QString& help, const std::function<SheetCell(const Subject&)>& cellOf)
    {
        std::vector<SheetCell> cells(m_subjects.size());
        std::ranges::transform(m_subjects, cells.begin(), cellOf);
        if (std::ranges::any_of(cells, [](const SheetCell& cell) { return !cell.text.isEmpty(); }))
            all.push_back({m_group, name, help, std::move(cells)});
    }

    /// A share outside `least` and `most` is poor.
    void add(const QString& name, const QString& help, Share field, double least = 0, double most = qInf())
    {
        add(name, help, [&](const Subject& each) {
            const std::optional<double>& share = each.profile.*field;
            return shareCell(share, share < least || share > most);
        });
    }

    void addTime()
    {
        m_group = "Speed";
        add("Time", "Timed on its own, without the profiler.",
            [](const Subject& each) { return SheetCell{each.seconds > 0 ? formatValue(*each.seconds, "s") : ""}; });
        add("Change", "From the baseline's time.", [](const Subject& each) {
            const Comparison* comparison = each.baseline ? nullptr : each.comparison;
            if (comparison == nullptr)
                return SheetCell();
            const QString change = comparison->change && comparison->baselineValue ? formatChange(comparison->judgedChange()->value) : "";
            return SheetCell{joined({change, verdictWords(*comparison)}, ", "), {}, comparison->verdict == Verdict::Slower};
        });
        add("Of the limit", "Its share of the measured ceiling that binds it on the roofline.", [](const Subject& each) {
            const std::optional<Placement> place = each.placement();
            return place ? SheetCell{text("{} of {}", formatShare(place->share), place->roofName()), place->share} : SheetCell();
        });
    }

    void addCounters()
    {
        m_group = "Throughput";
        add("Memory", "Nsight Compute's figure for the whole memory system, as a share of its peak.", &Profile::memory);
        add("Compute", "The busiest part of the multiprocessors, as a share of its peak.", &Profile::compute);
        add("DRAM", "As a share of its peak.", &Profile::dram);
        add("L2", "As a share of its peak.", &Profile::l2);
        add("L1", "L1 and shared memory, as a share of their peak.", &Profile::l1);
        add("Tensor cores", "The share of the time in which they worked.",
            [](const Subject& each) { return each.profile.tensor > 0 ? shareCell(each.profile.tensor) : SheetCell(); });

        m_group = "Accesses";
        add("L1 hit rate", "The share of sectors that L1 held.", &Profile::l1HitRate);
        add("L2 hit rate", "The share of sectors that L2 held.", &Profile::l2HitRate);
        add("Load efficiency", "Of the bytes that global loads move, the share that they ask for. Uncoalesced loads lower it.",
            &Profile::loadEfficiency, 0.5);
        add("Store efficiency", "Of the bytes that global stores move, the share that they write. Uncoalesced stores lower it.",
            &Profile::storeEfficiency, 0.5);
        add("Bank conflicts", "The share of shared memory's work that is repeated for conflicts.", &Profile::bankConflicts, 0, 0.6);

        m_group = "Occupancy";
        add("Achieved", "Resident warps as a share of the device's most, and what its registers, shared memory and block size allow.",
            [](const Subject& each) {
                SheetCell cell = shareCell(each.profile.occupancy);
                if (cell.share && each.profile.occupancyLimit)
                    cell.text += " of " + formatShare(*each.profile.occupancyLimit);
                return cell;
            });
        add("Theoretical", "What its registers, shared memory and block size allow.", [](const Subject& each) {
            return each.profile.occupancy && each.profile.occupancyLimit ? SheetCell() : shareCell(each.code.occupancy);
        });
        add("Waves", "How many times its blocks fill the device. Under 1, part of the device has no work.",
            [](const Subject& each) { return each.profile.waves ? SheetCell{text("{:.2f}", *each.profile.waves)} : SheetCell(); });
    }

    /// Each column's largest, so that one side's main reason is also seen on the other.
    void addStalls()
    {
        std::vector<Stall> largest;
        for (const Subject& each : m_subjects)
            std::ranges::copy_n(each.profile.stalls.begin(), std::min<qsizetype>(std::ssize(each.profile.stalls), stallsOfEach),
                std::back_inserter(largest));
        std::ranges::stable_sort(largest, std::greater(), &Stall::share);
        QStringList reasons;
        for (const Stall& stall : largest)
            reasons << stall.reason;
        reasons.removeDuplicates();

        m_group = "Stalls";
        for (const QString& reason : reasons) {
            const auto [name, help] = stallWords(reason);
            add(name, joined({help, text("Nsight Compute calls it {}.", reason)}, " "), [&](const Subject& each) {
                const auto found = std::ranges::find(each.profile.stalls, reason, &Stall::reason);
                return found != each.profile.stalls.end() ? shareCell(found->share) : SheetCell();
            });
        }
    }

    /// A single kernel that we launch has nothing to show here.
    void addTimeline()
    {
        m_group = "Timeline";
        const auto addFigure = [&](const char* name, const char* help, const std::function<SheetCell(const Timeline&)>& cellOf) {
            add(name, help, [&](const Subject& each) {
                const std::optional<Timeline>& timeline = each.profile.timeline;
                return timeline && timeline->hasHostCode() ? cellOf(*timeline) : SheetCell();
            });
        };
        addFigure("Work", "What one run put on the GPU. Copies include memsets.", [](const Timeline& each) {
            return SheetCell{joined({counted(each.kernels, "kernel"),
                                        each.copies == 0       ? ""
                                            : each.copies == 1 ? "1 copy"
                                                               : text("{} copies", each.copies),
                                        each.streams > 1 ? counted(each.streams, "stream") : ""},
                ", ")};
        });
        addFigure("GPU busy", "How long any kernel or copy was running.",
            [](const Timeline& each) { return SheetCell{formatValue(each.busySeconds, "s")}; });
        addFigure("Host time", "From the call to its return, with no tracer attached.", [](const Timeline& each) {
            return each.hostSeconds ? SheetCell{formatValue(*each.hostSeconds, "s"), {}, isHostBound(each)} : SheetCell();
        });
        addFigure("Longest gap", "Between two pieces of work, in the traced run.",
            [](const Timeline& each) { return SheetCell{each.longestGap > 0 ? formatValue(each.longestGap, "s") : ""}; });
    }

    void addWork()
    {
        m_group = "Measured";
        add("DRAM traffic", "Bytes to and from the device's memory.",
            [](const Subject& each) { return SheetCell{each.profile.bytes ? formatAmount(*each.profile.bytes, "B") : ""}; });
        add("Operations", "Floating-point operations, without those of tensor cores.",
            [](const Subject& each) { return SheetCell{each.profile.flops ? formatAmount(*each.profile.flops, "FLOP") : ""}; });
        add("Longest kernel", "It launches several. Bytes and operations cover all, and the other counters this one.",
            [](const Subject& each) {
                const Profile& profile = each.profile;
                return SheetCell{profile.launches > 1 ? text("{} (of {})", report::oneLine(profile.kernel, 40), profile.launches) : ""};
            });
    }

    void addStaticFacts()
    {
        m_group = "Code";
        add("Registers", "For each thread.", [](const Subject& each) { return countCell(each.code.registers); });
        add("Spills", "Registers that the compiler moved to local memory.",
            [](const Subject& each) { return countCell(each.code.spillBytes, " B", each.code.spillBytes > 0); });
        add("Shared memory", "For each block.", [](const Subject& each) { return countCell(each.code.sharedBytes, " B"); });
        add("Launch", "Its grid and block.", [](const Subject& each) { return SheetCell{each.launch}; });
    }

    std::vector<Subject> m_subjects;
    QString m_group;
};

/// Splits each row's name into what all have in common, and the rest.
class SheetNames {
public:
    explicit SheetNames(const std::vector<const CaseResult*>& rows)
        : m_rows(rows)
    {
    }

    QString title() const
    {
        const CaseResult& first = *m_rows.front();
        Parameters params = first.params;
        std::erase_if(params, [&](const Parameter& each) { return !isCommon(each); });
        return joined({first.benchmark, describe(params), targetsDiffer() || first.target.isEmpty() ? "" : "on " + first.target}, " ");
    }

    QString heading(const CaseResult& row) const
    {
        QStringList parts;
        for (const Parameter& each : row.params)
            if (!isCommon(each))
                parts << (each.name == "variant" ? each.value : describe({each}));
        const bool backendsDiffer = differ([](const CaseResult* each) { return each->device.backend; });
        return joined({parts.join(' '), targetsDiffer() ? row.target : "", backendsDiffer ? row.device.backend : ""}, ", ");
    }

private:
    bool differ(const std::function<QString(const CaseResult*)>& aspect) const
    {
        return std::ranges::count(m_rows, aspect(m_rows.front()), aspect) < std::ssize(m_rows);
    }

    bool targetsDiffer() const { return differ(&CaseResult::target); }

    bool isCommon(const Parameter& parameter) const
    {
        return !differ([&](const CaseResult* each) {
            const QString* value = findParameter(each->params, parameter.name);
            return value != nullptr ? '=' + *value : QString();
        });
    }

    const std::vector<const CaseResult*>& m_rows;
};

SheetColumn columnOf(const CaseResult& row, bool baseline, const QString& name)
{
    const QString side = baseline ? "baseline" : row.counterpart && name.isEmpty() ? "candidate" : "";
    SheetColumn column{&row, baseline, name.isEmpty() && side.isEmpty() ? row.benchmark : joined({name, side}, ", ")};
    if (const std::optional<Profile>& profile = baseline ? row.counterpart->profile : row.profile) {
        column.counted = profile->problem.isEmpty();
        column.sentence =
            joined({profile->bound, column.counted ? "" : "No counters: " + profile->problem,
                       profile->timeline && !profile->timeline->problem.isEmpty() ? "No timeline: " + profile->timeline->problem : ""},
                " ");
        column.report = profile->report;
    }
    return column;
}

ProfileSheet sheetOf(const std::vector<const CaseResult*>& rows)
{
    const SheetNames names(rows);
    ProfileSheet sheet{names.title(), {}, {}};
    for (const CaseResult* row : rows) {
        if (row->counterpart)
            sheet.columns.push_back(columnOf(*row, true, names.heading(*row)));
        sheet.columns.push_back(columnOf(*row, false, names.heading(*row)));
    }
    sheet.lines = SheetLines(sheet.columns).all;
    return sheet;
}

} // namespace

std::vector<ProfileSheet> profileSheets(std::span<const CaseResult* const> rows, size_t mostColumns)
{
    struct Page {
        std::vector<const CaseResult*> rows;
        size_t columns = 0;
    };
    std::vector<Page> pages;
    QHash<QString, size_t> latest;
    for (const CaseResult* row : rows) {
        const size_t columns = row->counterpart ? 2 : 1;
        if (!latest.contains(row->benchmark) || pages[latest[row->benchmark]].columns + columns > mostColumns) {
            latest[row->benchmark] = pages.size();
            pages.emplace_back();
        }
        Page& page = pages[latest[row->benchmark]];
        page.rows.push_back(row);
        page.columns += columns;
    }
    std::vector<ProfileSheet> sheets(pages.size());
    std::ranges::transform(pages, sheets.begin(), sheetOf, &Page::rows);
    return sheets;
}

std::vector<ProfileSheet> profileSheets(const Run& run, size_t mostColumns)
{
    std::vector<const CaseResult*> rows;
    for (const CaseResult& row : run.results)
        if (row.profile && row.status == Status::Pass)
            rows.push_back(&row);
    return profileSheets(rows, mostColumns);
}

} // namespace gpuci
