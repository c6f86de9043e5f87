// DWARF's line program, versions 2 to 4, with NVIDIA's opcode for inlined calls. libdw knows that too, but it sorts
// all rows by address, and each of a cubin's functions starts at 0.

#include "core/kernels/profiling/line_table.h"

#include "core/kernels/build/elf.h"

#include <QStringList>
#include <elf.h>

namespace gpuci {
namespace {

/// Past the end, it reads zeros.
class DwarfBytes {
public:
    explicit DwarfBytes(QByteArrayView bytes)
        : m_bytes(bytes)
    {
    }

    bool atEnd() const { return m_bytes.isEmpty(); }

    DwarfBytes take(quint64 count)
    {
        const auto taken = static_cast<qsizetype>(std::min(count, static_cast<quint64>(m_bytes.size())));
        return DwarfBytes(std::exchange(m_bytes, m_bytes.sliced(taken)).first(taken));
    }

    quint64 fixed(int size)
    {
        quint64 value = 0;
        int shift = 0;
        for (const char byte : take(static_cast<quint64>(size)).m_bytes)
            value |= quint64{static_cast<quint8>(byte)} << std::exchange(shift, shift + 8);
        return value;
    }

    /// LEB128. A signed one wraps around, which adds up to the same.
    quint64 varying(bool isSigned = false)
    {
        quint64 value = 0;
        for (int shift = 0; shift < 63; shift += 7) {
            const quint64 byte = fixed(1);
            value |= (byte & 0x7f) << shift;
            if (byte < 0x80)
                return isSigned && byte >= 0x40 ? value | (~quint64{0} << (shift + 7)) : value;
        }
        return value;
    }

    QString string()
    {
        const QByteArrayView words = take(static_cast<quint64>(std::ranges::find(m_bytes, '\0') - m_bytes.begin())).m_bytes;
        take(1);
        return QString::fromUtf8(words);
    }

private:
    QByteArrayView m_bytes;
};

struct LineHeader {
    quint64 step = 1;
    quint64 lineBase = 0;
    quint64 lineRange = 1;
    std::vector<quint64> operands{0}; ///< Of each standard opcode.
    QStringList files{QString()};

    LineHeader(DwarfBytes bytes, quint64 version)
        : step(bytes.fixed(1))
    {
        bytes.take(version >= 4 ? 2 : 1);
        lineBase = (bytes.fixed(1) ^ 0x80) - 0x80;
        lineRange = std::max<quint64>(bytes.fixed(1), 1);
        for (quint64 count = bytes.fixed(1); operands.size() < count;)
            operands.push_back(bytes.fixed(1));
        QStringList folders{QString()};
        for (QString folder = bytes.string(); !folder.isEmpty(); folder = bytes.string())
            folders << folder + '/';
        for (QString name = bytes.string(); !name.isEmpty(); name = bytes.string()) {
            files << folders.value(static_cast<qsizetype>(bytes.varying())) + name;
            bytes.varying(); // its date
            bytes.varying(); // and size
        }
    }
};

void runLineProgram(DwarfBytes program, const LineHeader& header, std::vector<LineTable>& tables)
{
    enum : quint64 { Extended, Copy, AdvanceAddress, AdvanceLine, SetFile, AddConstant = 8, AddFixed };
    enum : quint64 { EndSequence = 1, SetAddress, InlinedCall = 0x90 };
    struct Registers {
        quint64 offset = 0;
        quint64 file = 1;
        quint64 line = 1;
        quint64 caller = 0;
    } at;
    LineTable table;
    const auto addRow = [&] {
        table.rows.push_back({at.offset, {header.files.value(static_cast<qsizetype>(at.file)), static_cast<int>(at.line)}, at.caller});
    };
    while (!program.atEnd()) {
        const quint64 opcode = program.fixed(1);
        if (opcode >= header.operands.size()) {
            at.offset += header.step * ((opcode - header.operands.size()) / header.lineRange);
            at.line += header.lineBase + ((opcode - header.operands.size()) % header.lineRange);
            addRow();
            continue;
        }
        switch (opcode) {
        case Copy: addRow(); break;
        case AdvanceAddress: at.offset += header.step * program.varying(); break;
        case AdvanceLine: at.line += program.varying(true); break;
        case SetFile: at.file = program.varying(); break;
        case AddConstant: at.offset += header.step * ((255 - header.operands.size()) / header.lineRange); break;
        case AddFixed: at.offset += program.fixed(2); break;
        case Extended: {
            DwarfBytes operands = program.take(program.varying());
            const quint64 extended = operands.fixed(1);
            at.offset = extended == SetAddress ? operands.fixed(8) : at.offset;
            at.caller = extended == InlinedCall ? operands.varying() : at.caller;
            if (extended == EndSequence) {
                tables.push_back(std::exchange(table, {}));
                at = {};
            }
            break;
        }
        default:
            for (quint64 i = 0; i < header.operands[opcode]; ++i)
                program.varying();
        }
    }
}

void addLineTables(DwarfBytes section, std::vector<LineTable>& tables)
{
    while (!section.atEnd()) {
        DwarfBytes unit = section.take(section.fixed(4));
        if (const quint64 version = unit.fixed(2); version >= 2 && version <= 4) {
            const LineHeader header(unit.take(unit.fixed(4)), version);
            runLineProgram(unit, header, tables);
        }
    }
}

} // namespace

std::vector<SourcePlace> LineTable::callsAt(quint64 offset) const
{
    std::vector<SourcePlace> calls;
    // A caller comes before what it calls.
    for (auto row = static_cast<size_t>(std::ranges::upper_bound(rows, offset, {}, &Row::offset) - rows.begin()); row > 0;
        row = rows[row - 1].caller < row ? rows[row - 1].caller : 0)
        calls.push_back(rows[row - 1].place);
    return calls;
}

std::vector<LineTable> lineTablesIn(const QByteArray& bytes)
{
    std::vector<LineTable> tables;
    for (qsizetype start = bytes.indexOf(ELFMAG); start >= 0; start = bytes.indexOf(ELFMAG, start + 1))
        for (const Elf::Section& section : Elf::parse(QByteArray::fromRawData(bytes.data() + start, bytes.size() - start)).sections)
            if (section.name == ".debug_line")
                addLineTables(DwarfBytes(section.content), tables);
    return tables;
}

} // namespace gpuci
