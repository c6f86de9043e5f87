// The editor's keys, its find bar and its completion.

#include "tests/views/driving.h"
#include "views/editor/completion.h"
#include "views/editor/editor_page.h"
#include "views/editor/find_bar.h"
#include "views/editor/own_editor.h"
#include "views/projects/field_text.h"
#include "views/running/time_left.h"

#include <QLabel>
#include <QTableView>
#include <rapidcheck.h>

using namespace gpuci;
using namespace gpuci::testing;
using namespace gpuci::views;

class EditorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void tabIndentsWhatIsSelected()
    {
        CodeEdit code(Language::Yaml, "a:\nb: é\n\nc: 3\nd: 4\n");
        code.setSelection(1, 1, 4, 0);
        QTest::keyClick(&code, Qt::Key_Tab);
        QCOMPARE(code.text(), "a:\n  b: é\n\n  c: 3\nd: 4\n");
        code.toggleComment();
        QCOMPARE(code.text(), "a:\n  # b: é\n\n  # c: 3\nd: 4\n");
        code.toggleComment();
        QTest::keyClick(&code, Qt::Key_Backtab);
        code.setSelection(4, 3, 4, 4);
        QTest::keyClick(&code, Qt::Key_Tab);
        QCOMPARE(code.text(), "a:\nb: é\n\nc: 3\n  d: 4\n");

        CodeEdit tabs(Language::Cpp, "{\n\ta;\n}");
        tabs.selectAll();
        QTest::keyClick(&tabs, Qt::Key_Tab);
        QCOMPARE(tabs.text(), "\t{\n\t\ta;\n\t}");
    }

    void heatFollowsItsLinesUntilTheyAreEdited()
    {
        const Sandbox box;
        box.write("k.cu", "// new\nfirst();\n  second();\n");
        EditorPage page(box.path("k.cu"));
        page.show();
        const auto margin = [&](int line) {
            std::array<char, 16> words{};
            page.code().SendScintilla(
                QsciScintilla::SCI_MARGINGETTEXT, static_cast<unsigned long>(line - 1), static_cast<void*>(words.data()));
            return QString(words.data()).trimmed();
        };
        HotLine second{page.path(), 2, 0.75, "second();", "barrier"};
        second.instructions = {{"BAR.SYNC 0x0", 0.75}};
        page.showHeat({"k on a", {second, {page.path(), 1, 0.2, "first();"}, {box.path("other.cu"), 1, 0.05, "// new"}}});
        QCOMPARE(margin(1) + ',' + margin(2) + ',' + margin(3), ",20%,75%");
        page.code().goToLine(3);
        EVENTUALLY(part<QTableView>(page, "sassTable").model()->index(0, 0).data() == "BAR.SYNC 0x0");

        page.code().insertAt("\n", 0, 0);
        page.code().insertAt("x", 3, 2);
        EVENTUALLY(margin(3) == "20%" && margin(4).isEmpty());
        page.showHeat({});
        QVERIFY(margin(3).isEmpty() && !part<QWidget>(page, "heatPane").isVisible());
    }

    void findsAndReplaces()
    {
        const Sandbox box;
        box.write("k.cu", "µ n nn\nN n\n");
        EditorPage page(box.path("k.cu"));
        page.show();
        page.findBar().open(true);
        QTest::keyClicks(&part<QLineEdit>(page, "sought"), "nn");
        QCOMPARE(page.code().selectedText(), "nn");
        QVERIFY(!page.modified());
        fill(page, {{"sought", "n"}, {"replacement", "n\\1 n"}});
        part<QAbstractButton>(page, "wholeWord").click();
        click(page, "replaceAll");
        QCOMPARE(page.code().text(), "µ n\\1 n nn\nn\\1 n n\\1 n\n");
        QCOMPARE(part<QLabel>(page, "findNote").text(), "3 replaced");
        page.code().undo();
        QCOMPARE(page.code().text(), "µ n nn\nN n\n");
        page.code().goToLine(1);
        QVERIFY(page.findBar().findNext(false) && page.code().currentLine() == 2);
    }

    void completesFromTheSchema_data()
    {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QStringList>("choices");
        QTest::newRow("top") << "ben" << QStringList{"benchmark_runs: ", "benchmarks: "};
        QTest::newRow("benchmark") << "benchmarks:\n- name: a\n  args:\n    n: 1\n  va" << QStringList{"variants: "};
        QTest::newRow("variant") << "benchmarks:\n  - variants:\n      x:\n        # gr: 1\n        gr" << QStringList{"grid: "};
        QTest::newRow("buffer") << "benchmarks:\n  - args: {x: {size: max(a, b)}, y: {shape: [1, 2], ro" << QStringList{"role: "};
        QTest::newRow("target") << "targets:\n  - {name: a, pri" << QStringList{"price: "};
        QTest::newRow("value") << "benchmarks:\n  - cache: " << QStringList{"cold", "warm"};
        QTest::newRow("free name") << "benchmarks:\n  - args:\n      si" << QStringList();
        QTest::newRow("comment") << "# ben" << QStringList();
    }

    void completesFromTheSchema()
    {
        QFETCH(const QString, before);
        QFETCH(const QStringList, choices);
        QCOMPARE(completeProjectFile(before).choices, choices);
    }

    void aTypedKeyIsOffered()
    {
        CodeEdit code(Language::Yaml, "# é\nbenchmarks:\n  - name: a");
        code.show();
        code.setCursorPosition(2, 11);
        QTest::keyClick(&code, Qt::Key_Return);
        QTest::keyClicks(&code, "rel");
        QTest::keyClick(&code, Qt::Key_Tab);
        QCOMPARE(code.text(), "# é\nbenchmarks:\n  - name: a\n    relative_to: ");
    }

    void aFileNameStaysOneWord()
    {
        QCOMPARE(editorCommand("code -g {file}:{line}", {"/a b/$(c) {line}.cu", 7}), (QStringList{"code", "-g", "/a b/$(c) {line}.cu:7"}));
        QCOMPARE(editorCommand("\"my editor\"", {"/k.cu"}), (QStringList{"my editor", "/k.cu"}));
    }

    void aListReadsBackFromItsField()
    {
        QVERIFY(rc::check([] {
            Node list{.kind = Node::Kind::List};
            const auto piece = rc::gen::element<std::string>("a", "1", " ", ",", "<", ">", "(", ")", "[", "{", "#", ": ", "\"", "é");
            for (const auto& pieces : *rc::gen::resize(
                     5, rc::gen::container<std::vector<std::vector<std::string>>>(rc::gen::container<std::vector<std::string>>(piece))))
                list.children.push_back({.kind = Node::Kind::Scalar,
                    .value = QString::fromStdString(std::accumulate(pieces.begin(), pieces.end(), std::string()))});
            RC_ASSERT(toYaml(fieldNode(fieldText(&list), FieldKind::List, {"N"})).toStdString() == toYaml(list).toStdString());
        }));
    }

    void timeLeftFollowsThePace()
    {
        TimeLeft left;
        left.note(100, 4, 14); // skipped cases and a long build came before
        QVERIFY(!left.at(101));
        left.note(110, 6, 14);
        left.note(112, 6, 14);
        QCOMPARE(left.at(115), 35);
        QVERIFY(!left.at(151));
    }
};

QTEST_MAIN(EditorTest)
#include "editor_test.moc"
