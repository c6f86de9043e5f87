// A failure anywhere in `run` fails the case.

#include "core/host/strict_shell.h"
#include "core/project/shell_script.h"
#include "tests/support/repository.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

class StrictShellTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void failuresCountUnlessTheScriptTestsThem()
    {
        const std::vector<std::pair<QString, bool>> scripts{{"sh crash.sh\nrm -f scratch", false}, {"sh crash.sh | tee log", false},
            {"sh crash.sh | head -1", false}, {"false | head -1", false}, {"sh -c 'echo a; exit 1' | head -1", false},
            {"sh crash.sh && echo done\ntrue", false}, {"echo \"t: $(sh crash.sh)\"", false}, {"{ echo a; exit 3; } | cat", false},
            {"for i in 1 2; do A=$i sh crash.sh; done | cat", false}, {"f() { sh crash.sh; true; }; f | cat", false},
            {"sh crash.sh & wait", false}, {"case a in (a) false | cat ;; b|c) true ;; esac", false}, {"false | cat; exit 0", false},
            {"cat <<E | false | cat\nit's ( text\nE\ntrue", false}, {"cat <<E\nt: $(sh crash.sh)\nE", false},
            {"t=$(sh crash.sh)\ntrue", false}, {"f() { false || return 1; }; f | cat", false},

            {"n=$(grep -c none crash.sh) # may be 0\ntest $n = 0", true}, {"x=$([ -e none ] && echo y); true", true},
            {"cmp -s crash.sh /dev/null && false\ntrue", true}, {"has() { [ -e none ]; }; has && false\ntrue", true},
            {"cat <<'E'\n$(false | cat)\nE", true}, {"sleep 600 >/dev/null 2>&1 &\ntrue", true}, {"yes | head -1; true", true},
            {"yes | cat | head -1", true}, {"yes | grep -q y", true}, {"(trap '' PIPE; yes) 2>&1 | head -1", true}, {"false || true", true},
            {"(false | cat) || true", true}, {"if false | cat; then true; fi", true}, {"! false", true},
            {"[ -e none ] && false\ntrue", true}, {"echo a | grep b | wc -l", true}, {"set +e; false | cat; false; true", true},
            {"sleep 60 & kill $!", true}, {"f() { false | cat; }; if f; then true; fi", true},
            {"A=1 printenv A | grep -qx 1 # | false", true}, {"while false; do true; done; echo $((1 | 2)) '| false' \"a && b\"", true}};
        const Repository user;
        user.write("crash.sh", "kill -SEGV $$\n");
        QString yaml = "benchmarks:\n";
        for (size_t i = 0; i < scripts.size(); ++i)
            yaml +=
                text("  - name: s{}\n    files: crash.sh\n    run: |\n      {}\n", i, QString(scripts[i].first).replace('\n', "\n      "));
        user.define(yaml + "  - {name: build, build: false | tee log, run: 'true'}\n"
            + "  - {name: skip, run: sh -c 'exit 77' | cat, skip_exit_code: 77}");
        const Finished done = user.test();
        for (size_t i = 0; i < scripts.size(); ++i) {
            const CaseResult& row = done.row(text("s{}", i));
            QVERIFY2((row.status == Status::Pass) == scripts[i].second, qPrintable(scripts[i].first + '\n' + row.error));
        }
        VERIFY_CONTAINS(done.row("s1").error, "Segmentation fault");
        QCOMPARE(done.row("build").status, Status::CompileError);
        QCOMPARE(done.row("skip").status, Status::Skipped);
    }

    void watchingChangesNothingThatAScriptPrints()
    {
        const std::vector<std::string> commands{"echo a", "expr 1 + 1", "A='x y' printenv A",
            R"sh(printf '%s\n' "$(seq 2 | tr 1 x)" '$(a|b)')sh", "{ seq 2; seq 3; }", "(cd / && pwd)",
            "for w in 'a b' c; do basename \"$w\"; done", "if test a; then seq 1; else seq 2; fi", "case 'a)' in *\\)) seq 1 ;; esac",
            "2>/dev/null seq 2", "basename ${U:-a\\;b} \\\n x", "sort </dev/null"};
        const std::vector<std::string> joints{"; ", "\n", " && ", " || ", " | sort | sort && ", " # it's\n"};
        const QTemporaryDir folder;
        QVERIFY(rc::check([&] {
            QString script;
            for (int i = *rc::gen::inRange(1, 6); i > 0; --i)
                script += QString::fromStdString(*rc::gen::elementOf(commands) + (i > 1 ? *rc::gen::elementOf(joints) : ""));
            RC_ASSERT(!simpleCommands(script).empty());
            const auto outputOf = [&](const QString& words) {
                return remote::runTool("env", {"GPUCI_FAILED=" + folder.filePath("failed"), "sh", "-c", words}).output.toStdString();
            };
            RC_ASSERT(outputOf(strictScript(script)) == outputOf(script));
            RC_ASSERT(!QFile::exists(folder.filePath("failed")));
        }));
    }

    void anyTextIsReadToItsEnd()
    {
        const std::vector<std::string> pieces{"a", " ", "\n", "'", "\"", "\\", "$(", "$((", "${", "}", "{ ", "(", ")", "|", "&", ";", "<<",
            "`", "#", "if ", "then ", "fi", "case ", " in ", "esac", "for ", "do ", "done"};
        QVERIFY(rc::check([&] {
            QString script;
            for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
                script += QString::fromStdString(piece);
            for (const ShellCommand& command : simpleCommands(script))
                RC_ASSERT(command.start < script.size());
        }));
    }

    void aVariableIsQuotedAsItsPlaceNeeds()
    {
        for (const QString script : {"printf %s @/a", "printf %s '@/a'", "printf %s \"@/a\"", "# it's\nprintf %s \"\"'@'/a"}) {
            const qsizetype at = script.indexOf('@');
            QCOMPARE(remote::runTool("env", {"V=x  '\"*", "sh", "-c", withVariable(script, at, at + 1, "V")}).output, "x  '\"*/a");
        }
    }
};

QTEST_GUILESS_MAIN(StrictShellTest)
#include "strict_shell_test.moc"
