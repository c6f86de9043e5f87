#pragma once

#include "core/report/table.h"

/// All that the program prints. Text from users and hosts loses its control characters here,
/// and under GitHub Actions its power to act as a workflow command.
namespace gpuci::console {

using report::Cell;
using report::Tone;

/// A line of the answer, on standard output.
void say(const QString& text, Tone tone = Tone::Plain);
/// The same, in pieces that each have their own tone.
void sayPieces(const std::vector<Cell>& pieces);
/// The columns that the answer may fill.
int width();
/// From now on the answer goes to standard error, and leaves standard output to a report.
void reserveStandardOutput();
/// Writes a report to a file, or for "-" to standard output.
void writeReport(const QString& destination, const QByteArray& content);

// These go to standard error.
/// Throws if anything that was meant for standard output did not get there.
void requireOutputWritten();

void note(const QString& text);
void warn(const QStringList& warnings);
void error(const QString& text);

bool isLive();
/// Lines that stay below everything else on a terminal, until they are replaced.
void setStatus(const QStringList& lines);

/// Takes the status lines down, and keeps all other output back, for as long as it lives.
class Exclusive {
public:
    Exclusive();
    Q_DISABLE_COPY_MOVE(Exclusive)
    ~Exclusive();
};

/// Columns that line up. Those with nothing in them are left out.
class Table {
public:
    /// A heading that starts with ">" is of a column that is aligned right.
    explicit Table(QStringList headings);
    void add(std::vector<Cell> row) { m_rows.push_back(std::move(row)); }
    void print() const;

private:
    QStringList m_headings;
    std::vector<std::vector<Cell>> m_rows;
};

/// With its title and an empty line, or not at all if it has no rows.
void print(const report::Table& table);

} // namespace gpuci::console
