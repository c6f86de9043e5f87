#pragma once

#include "core/result/result.h"

#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

/// Like QVERIFY, and shows the text when it lacks the words.
#define VERIFY_CONTAINS(text, words)                                \
    do {                                                            \
        const QString shownText = QString() + (text);               \
        QVERIFY2(shownText.contains(words), qPrintable(shownText)); \
    } while (false)
/// Like QCOMPARE on a Finished's exit code, and shows what the program printed.
#define COMPARE_EXIT(finished, expected)                                                                            \
    do {                                                                                                            \
        const auto& shownRun = (finished);                                                                          \
        QVERIFY2(shownRun.code == (expected), qPrintable(QString("exit %1\n").arg(shownRun.code) + shownRun.text)); \
    } while (false)

namespace gpuci::testing {

struct Finished {
    int code = -1;
    QString text; ///< Standard output and standard error.
    Run run; ///< From --json, for Sandbox::test().

    /// The first row with this label, such as "saxpy N=4". Throws if there is none.
    const CaseResult& row(const QString& label) const;
};

/// A user's folder, with its own config, history and leases, in which the real program runs.
/// Its path has a space and an accent. All sandboxes share one host cache, so a harness is built once.
class Sandbox {
public:
    Sandbox();

    QString path(const QString& name = {}) const;
    void write(const QString& name, const QByteArray& content) const;
    QByteArray read(const QString& name) const;
    void replace(const QString& name, const QByteArray& before, const QByteArray& after) const;

    std::unique_ptr<QProcess> start(const QStringList& arguments) const;
    Finished run(const QStringList& arguments) const;
    /// Runs a command that yields results, and reads them.
    Finished results(const QStringList& arguments) const;
    /// `test`, with few runs and one process unless the arguments say otherwise.
    Finished test(const QStringList& arguments = {}) const;

    QProcessEnvironment environment;

private:
    QTemporaryDir m_folder;
};

/// Where hosts in tests keep their cache (GPUCI_WORK_DIR), and PoCL its own (POCL_CACHE_DIR).
QString sharedCache(const QString& name);

} // namespace gpuci::testing
