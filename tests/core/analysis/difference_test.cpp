#include "core/analysis/changes.h"
#include "core/analysis/instructions.h"
#include "core/result/result_json.h"
#include "remote/text.h"
#include "tests/core/report/scripted_runs.h"
#include "tests/support/sandbox.h"

#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

using Kind = DiffLine::Kind;

constexpr int unfolded = 1'000'000;

/// Few different lines, so that many alignments are possible.
QStringList anyLines()
{
    static const QStringList choices{"a", "b", "c", "", "LDG R0, [R2] ;", "LDG R4, [R2] ;", "@P0 STG [R2], R0 ;", ".L_x_1:", ".L_x_2:"};
    QStringList lines;
    for (const int choice : *rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 9))))
        lines << choices[choice];
    return lines;
}

QString fileOf(const QStringList& lines)
{
    return lines.isEmpty() ? QString() : lines.join('\n') + '\n';
}

/// Whether the difference, read down one side, is that side's text.
bool spells(const Diff& diff, DiffLine::Side DiffLine::* side, const QStringList& lines)
{
    int next = 1;
    for (const DiffLine& line : diff.lines) {
        const auto& [number, words] = line.*side;
        if (number != 0 && (number != next || (line.kind != Kind::Fold && words != lines.value(number - 1))))
            return false;
        next += line.kind == Kind::Fold ? line.folded : number != 0 ? 1 : 0;
    }
    return next == lines.size() + 1;
}

qsizetype longestCommon(const QStringList& a, const QStringList& b)
{
    QList<qsizetype> lengths(b.size() + 1);
    for (const QString& line : a) {
        const QList<qsizetype> above = lengths;
        for (qsizetype j = 0; j < b.size(); ++j)
            lengths[j + 1] = line == b[j] ? above[j] + 1 : std::max(lengths[j], above[j + 1]);
    }
    return lengths.last();
}

QString signsOf(const Diff& diff)
{
    QString signs;
    for (const DiffLine& line : diff.lines)
        signs += line.kind == Kind::Fold ? QString::number(line.folded) : QString("=~|<>"[static_cast<size_t>(line.kind)]);
    return signs;
}

QStringList numbered(int count, const std::function<int(int)>& numberOf)
{
    QStringList lines;
    for (int i = 0; i < count; ++i)
        lines << QString::number(numberOf(i));
    return lines;
}

StoredFile stored(const QString& path, const QByteArray& content)
{
    return {path, QString::number(qHash(content)), content};
}

QStringList pathsOf(const std::vector<ChangedFile>& files)
{
    QStringList paths;
    for (const ChangedFile& file : files)
        paths << file.path;
    return paths;
}

} // namespace

class DifferenceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachSideReadsAsItsText()
    {
        QVERIFY(rc::check([] {
            const QStringList a = anyLines();
            const QStringList b = anyLines();
            const auto differ = *rc::gen::arbitrary<bool>() ? diffText : diffListings;
            const Diff diff = differ(fileOf(a), fileOf(b), *rc::gen::inRange(0, 5));
            RC_ASSERT(diff.lines.empty() == (a == b));
            RC_ASSERT(a == b || (spells(diff, &DiffLine::before, a) && spells(diff, &DiffLine::after, b)));
            for (const DiffLine& line : diff.lines) {
                if (line.kind == Kind::Fold)
                    RC_ASSERT(a.mid(line.before.number - 1, line.folded) == b.mid(line.after.number - 1, line.folded));
                else if (line.kind != Kind::Added && line.kind != Kind::Removed)
                    RC_ASSERT((line.before.text == line.after.text) == (line.kind == Kind::Same));
                QString whole;
                for (const DiffPiece& piece : piecesOf(line, true))
                    whole += piece.text;
                RC_ASSERT(whole == line.before.text);
            }
        }));
    }

    void keepsAsManyLinesAsCanBeKept()
    {
        QVERIFY(rc::check([] {
            const QStringList a = anyLines();
            const QStringList b = anyLines();
            RC_PRE(a != b);
            RC_ASSERT(
                std::ranges::count(diffText(fileOf(a), fileOf(b), unfolded).lines, Kind::Same, &DiffLine::kind) == longestCommon(a, b));
        }));
    }

    void lineEndingsAndMarksMakeNoDifference()
    {
        QVERIFY(rc::check([] {
            const QString clean = fileOf(anyLines());
            const QString other = fileOf(anyLines());
            const QString saved = QChar(QChar::ByteOrderMark) + QString(clean).replace("\n", "\r\n");
            RC_ASSERT(signsOf(diffText(saved, other)) == signsOf(diffText(clean, other)));
            RC_ASSERT(changedFiles({stored("k.cu", clean.toUtf8())}, {stored("k.cu", saved.toUtf8())}).empty());
        }));
    }

    void foldsWhatIsFarFromAChange()
    {
        const QStringList before = numbered(30, std::identity());
        QStringList after = before;
        after[10] = "\tx";
        after.insert(18, "y");
        const Diff diff = diffText(fileOf(before), fileOf(after));
        QCOMPARE(signsOf(diff), "7===|=======>===9");
        QCOMPARE(diff.lines[4].after.text, "    x");
        QCOMPARE(diff.words(), "1 line changed, 1 added");
    }

    void hugeTextsEnd()
    {
        const QStringList counting = numbered(30'000, std::identity());
        for (const QStringList& other : {numbered(30'000, std::negate()), numbered(20'000, [](int i) { return i * 7919 % 30'000; }),
                 numbered(250'000, [](int i) { return i % 2; })}) {
            const Diff diff = diffText(fileOf(counting), fileOf(other));
            QVERIFY(diff.rough);
            QVERIFY(spells(diff, &DiffLine::before, counting) && spells(diff, &DiffLine::after, other));
        }
        QCOMPARE(diffText(fileOf(counting), fileOf(numbered(30'000, [](int i) { return i % 100 == 50 ? -i : i; }))).words(),
            "300 lines changed");
        QStringList thinned = numbered(30'000, [](int i) { return i % 5 == 1 ? -i : i; });
        thinned.remove(2, 10);
        const Diff sliced = diffText(fileOf(counting), fileOf(thinned), unfolded);
        QVERIFY(sliced.rough && std::ranges::count(sliced.lines, Kind::Same, &DiffLine::kind) > 23'000);
        QVERIFY(diffText(QString(1'000'000, 'a'), "b").lines.front().before.text.size() < 2000);
    }

    void listingsAlignByOpcode()
    {
        const QString before = "S2R R0, SR_TID.X ;\nLDG.E R2, [R4] ;\n@P0 BRA `(.L_x_0) ;\nSTG.E [R6], R2 ;\n.L_x_0:\nEXIT ;\nNOP;\n";
        const QString after = "S2R R1, SR_TID.X ;\nLDG.E R3, [R4] ;\nSTS [R1], R3 ;\n@!P1 BRA `(.L_x_3) ;\nSTG.E [R8], R3 ;\n"
                              "STG.E.64 [R8+0x8], R4 ;\n.L_x_3:\nEXIT ;\n";
        const Diff diff = diffListings(before, after);
        QCOMPARE(signsOf(diff), "~~>~~>~=<");
        QCOMPARE(changedWords(diff.lines[4].after.text, diff.lines[4].before.text), (std::vector<Stretch>{{7, 2}, {12, 2}}));
        QCOMPARE(mixWords(before, after), "5 -> 7 instructions: STG 1 -> 2, STS 0 -> 1");
        QCOMPARE(mixWords(before, QString(before).replace("R2", "R9")), "");
        QCOMPARE(mixWords("\tld.global.nc.f32 \t%f1, [%rd4];\n\t.reg .f32 %f<3>;\n// note\n$L__BB0_2:\n", "\tld.shared.f32 %f1, [%r4];\n"),
            "1 instruction: ld.global 1 -> 0, ld.shared 0 -> 1");
        QCOMPARE(mixWords("\tglobal_load_dword v2, v[0:1], off\n; %bb.1:\n", "\ts_endpgm\n"),
            "1 instruction: global_load_dword 1 -> 0, s_endpgm 0 -> 1");
    }

    void onlyTextFilesCount()
    {
        const StoredFile named{"large.h", "1", std::nullopt};
        const std::vector<ChangedFile> changed =
            changedFiles({stored("same.h", "a"), stored("k.cu", "a"), stored("data", {"\0a", 2}), stored("gone.h", "a"), named},
                {stored("same.h", "a"), stored("k.cu", "b"), stored("data", {"\0b", 2}), stored("large.h", "a"), stored("new.h", "b"),
                    stored("huge.h", QByteArray(5 << 20, 'a'))});
        QCOMPARE(pathsOf(changed), QStringList({"gone.h", "k.cu", "new.h"}));
        QCOMPARE(changed[1].before + changed[1].after, "ab");
    }

    void compareShowsWhatWasEditedAndNotWhatWasLeftUnchosen()
    {
        Run old;
        old.results = {scriptedRow("a", steady(1))};
        old.files = {stored("a.cu", "one\n"), stored("b.cu", "another benchmark\n")};
        old.definition = "block: 128\n";
        Run now = old;
        now.files = {stored("a.cu", "#include <new.h>\n"), stored("lib/new.h", "two\n")};
        now.definition = "block: 256\n";
        const Sandbox box;
        box.write("old.json", toJson(old));
        box.write("new.json", toJson(now));
        const Finished compared = box.results({"compare", "old.json", "new.json"});
        COMPARE_EXIT(compared, 0);
        QCOMPARE(pathsOf(compared.run.comparison->changedFiles), QStringList({"a.cu", "lib/new.h", "the benchmarks' definition"}));
    }

    void rowsWithTheSameCodeShareADifference()
    {
        Run run = profiledRun();
        run.results.push_back(run.results.front());
        const Revisions revisions = revisionsOf(run, 5);
        QCOMPARE(revisions.shown.size(), 2U);
        QCOMPARE(revisions.shown.back().title, "SASS of transpose N=4096 on h100 and 1 more");
        QCOMPARE(revisionsOf(run, 0).leftOut, 2U);
    }
};

QTEST_GUILESS_MAIN(DifferenceTest)
#include "difference_test.moc"
