#pragma once

#include "remote/text.h"
#include "remote/tool.h"
#include "tests/support/sandbox.h"

namespace gpuci::testing {

/// A user's project in git.
struct Repository : Sandbox {
    Repository() { git({"init", "-b", "main"}); }

    void git(const QStringList& arguments) const
    {
        remote::runTool("git", QStringList{"-C", path(), "-c", "user.name=test", "-c", "user.email=test@localhost"} + arguments);
    }

    void commit() const
    {
        git({"add", "-A"});
        git({"commit", "-m", "a change"});
    }

    /// Writes gpuci.yml. METRIC stands for the metric that says() prints, and HERE for the project's folder.
    void define(QString yaml) const
    {
        write(
            "gpuci.yml", yaml.replace("METRIC", R"(metrics: [{name: t, pattern: 't: (\S+ ms)'}])").replace("HERE", path()).toUtf8() + '\n');
    }

    /// Writes a script that prints a time.
    void says(const QString& script, int milliseconds) const { write(script, text("echo t: {} ms\n", milliseconds).toUtf8()); }

    Finished against(const QStringList& more = {}) const { return results(QStringList{"test", "--against", "main"} + more); }
};

inline const Comparison& comparisonIn(const Finished& done, const QString& label)
{
    return done.row(label).metrics.at(0).comparison.value();
}

} // namespace gpuci::testing
