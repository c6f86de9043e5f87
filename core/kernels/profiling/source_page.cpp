#include "core/kernels/profiling/source_page.h"

#include <QHash>
#include <QRegularExpression>
#include <map>

namespace gpuci {
namespace {

/// An instruction, and the lines that the page has it under.
struct ListedInstruction {
    Instruction instruction;
    std::vector<SourcePlace> lines;
};

/// By address.
using ListedFunction = std::map<quint64, ListedInstruction>;

QString stallNamed(const QString& column)
{
    static const QHash<QString, QString> abbreviated{{"long_sb", "long_scoreboard"}, {"short_sb", "short_scoreboard"},
        {"lg", "lg_throttle"}, {"mio", "mio_throttle"}, {"tex", "tex_throttle"}, {"math", "math_pipe_throttle"},
        {"no_inst", "no_instruction"}, {"imc", "imc_miss"}, {"dispatch", "dispatch_stall"}, {"sleep", "sleeping"}};
    const QString name = column.section('_', 1);
    return abbreviated.value(name, name);
}

Instruction instructionIn(const QStringList& row, const QStringList& columns)
{
    const auto count = [&](const QString& column) {
        const double value = row.value(columns.indexOf(column)).remove(',').toDouble();
        return std::isfinite(value) ? std::max(value, 0.0) : 0;
    };
    // One that no thread's predicate lets through is no divergence.
    const double threads = count("Predicated-On Thread Instructions Executed");
    Instruction instruction{row.value(3).simplified(), {}, count("# Samples"), {}, count("Instructions Executed"),
        threads > 0 ? threads : count("Thread Instructions Executed"), count("L2 Theoretical Sectors Global Excessive"),
        count("L1 Wavefronts Shared Excessive"), count("L2 Theoretical Sectors Local")};
    for (const QString& column : instruction.samples > 0 ? columns : QStringList())
        if (column.startsWith("stall_") && !column.contains('(') && count(column) > 0)
            instruction.stalls[stallNamed(column)] = count(column);
    return instruction;
}

std::map<QString, ListedFunction> functionsIn(const QString& csv)
{
    std::map<QString, ListedFunction> functions;
    QString function;
    QStringList columns;
    SourcePlace place;
    for (const QStringList& row : rowsOfNcuCsv(csv)) {
        const QString first = row.value(0);
        if (first == "File Path") {
            place.file = row.value(1);
        } else if (first == "Function Name") {
            function = row.value(1);
        } else if (first == "Line No") {
            columns = row;
        } else if (!first.isEmpty()) {
            place.line = first.toInt();
        } else if (const quint64 address = row.value(2).toULongLong(nullptr, 16); address != 0) {
            ListedInstruction& listed = functions[function][address];
            if (listed.lines.empty())
                listed.instruction = instructionIn(row, columns);
            listed.lines.push_back(place);
        }
    }
    return functions;
}

/// Empty unless the table has the instruction on one of the lines that the page has it under.
std::vector<SourcePlace> callsOf(const ListedFunction& function, const ListedFunction::value_type& entry, const LineTable& table)
{
    constexpr quint64 functionAlignment = 128;
    const quint64 start = function.begin()->first / functionAlignment * functionAlignment;
    std::vector<SourcePlace> calls = table.callsAt(entry.first - start);
    const bool agrees = !calls.empty() && std::ranges::count(entry.second.lines, calls.front().line, &SourcePlace::line) > 0;
    return agrees ? calls : std::vector<SourcePlace>();
}

/// Nothing names a table's function, so it is the one that agrees best with the page.
const LineTable* tableOf(const ListedFunction& function, const std::vector<LineTable>& tables)
{
    const LineTable* best = nullptr;
    auto most = std::ssize(function) / 2;
    for (const LineTable& table : tables) {
        const auto agreeing = std::ranges::count_if(function, [&](const auto& entry) { return !callsOf(function, entry, table).empty(); });
        if (agreeing > most)
            std::tie(best, most) = std::pair(&table, agreeing);
    }
    return best;
}

/// The user's file whose path ends most like the host's, or "" for a library's.
QString ownFileAt(const QString& hostPath, const QStringList& files)
{
    static const QRegularExpression installed("-packages/|/targets/[^/]+/include/|^/usr/(local/)?(cuda[^/]*/|include/)");
    const QStringList theirs = hostPath.split('/');
    const auto sharedParts = [&](const QString& file) {
        const QStringList ours = file.split('/');
        return std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first - ours.rbegin();
    };
    const auto best = std::ranges::max_element(files, {}, sharedParts);
    return best != files.end() && sharedParts(*best) > 0 && !hostPath.contains(installed) ? *best : QString();
}

} // namespace

QString Instruction::opcode() const
{
    return text.section(' ', text.startsWith('@') ? 1 : 0, text.startsWith('@') ? 1 : 0);
}

std::vector<QStringList> rowsOfNcuCsv(const QString& csv)
{
    std::vector<QStringList> rows;
    for (const QString& line : csv.split('\n'))
        if (line.startsWith('"'))
            rows.push_back(line.mid(1, line.lastIndexOf('"') - 1).split("\",\""));
    return rows;
}

Instructions readSourcePage(const QString& csv, const std::vector<LineTable>& tables, const QStringList& files)
{
    QHash<QString, QString> ownFiles;
    const auto ownFileOf = [&](const SourcePlace& place) {
        return ownFiles.contains(place.file) ? ownFiles[place.file] : ownFiles[place.file] = ownFileAt(place.file, files);
    };
    std::map<quint64, Instruction> all;
    for (const auto& [name, function] : functionsIn(csv)) {
        const LineTable* table = tableOf(function, tables);
        for (const auto& entry : function) {
            std::vector<SourcePlace> calls = table != nullptr ? callsOf(function, entry, *table) : std::vector<SourcePlace>();
            calls = calls.empty() ? entry.second.lines : calls;
            const auto own = std::ranges::find_if(calls, [&](const SourcePlace& each) { return !ownFileOf(each).isEmpty(); });
            Instruction& instruction = all[entry.first] = entry.second.instruction;
            instruction.place = own != calls.end() ? SourcePlace{ownFileOf(*own), own->line}
                                                   : SourcePlace{calls.front().file.section('/', -1), calls.front().line};
        }
    }
    Instructions instructions;
    std::ranges::transform(all, std::back_inserter(instructions), [](const auto& entry) { return entry.second; });
    return instructions;
}

} // namespace gpuci
