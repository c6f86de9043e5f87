#pragma once

#include "core/programs/settings/program_spec.h"
#include "remote/file_bundle.h"

#include <QIODevice>
#include <memory>

namespace gpuci {

/// Compares output, as it arrives, with a golden file, in bounded memory. Without a tolerance every
/// byte counts, but for a text file's byte-order mark and kind of line break. With one, numbers are
/// compared as numbers, other text exactly, and white space not at all.
class Golden {
public:
    /// Throws InputError if the file cannot be read.
    Golden(const remote::File& expected, std::optional<Tolerance> tolerance);

    void add(const QByteArray& piece);
    /// The first difference, or "".
    QString finish();

    /// Whether the tolerance is so wide that zeros would pass for every number.
    bool acceptsZeros() const { return m_anyNonZero && !m_anyBeyondTolerance; }

private:
    struct Token {
        QByteArray text;
        std::optional<double> number;
        qint64 line = 1;
    };

    /// Cuts a stream into lines or, for a tolerance, into numbers and words.
    struct Cutter {
        bool numbers = false;
        bool binary = false;
        bool ended = false;
        QByteArray bytes = {};
        qsizetype at = 0;
        qint64 line = 1;
        bool begun = false;

        void add(const QByteArray& piece);
        /// Nothing at the end, or until more has arrived.
        std::optional<Token> next();
        std::optional<Token> nextWord();
    };

    std::optional<Token> nextExpected();
    void compareArrived();
    bool agree(const Token& expected, const Token& actual);
    QString describe(const std::optional<Token>& expected, const std::optional<Token>& actual) const;

    std::unique_ptr<QIODevice> m_file;
    std::optional<Tolerance> m_tolerance;
    Cutter m_expected;
    Cutter m_actual;
    QString m_difference;
    bool m_anyNonZero = false;
    bool m_anyBeyondTolerance = false;
};

} // namespace gpuci
