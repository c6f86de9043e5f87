// The commands profile and diff, on PoCL and the real compilers.

#include "core/analysis/roofline.h"
#include "tests/support/scripted_gpus.h"

#include <QRegularExpression>
#include <QStandardPaths>

using namespace gpuci;
using namespace gpuci::testing;

namespace {

const QByteArray project = "benchmarks:\n"
                           "  - name: scale\n"
                           "    source: scale.cl\n"
                           "    matrix: {N: [4096, 8192]}\n"
                           "    args: {x: {size: N}}\n"
                           "    block: 64\n"
                           "    grid: N / 64\n"
                           "    bytes: 8 * N\n"
                           "    flops: N\n";

void commitAll(const Sandbox& box)
{
    for (const char* words : {"init -q", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm first"})
        QCOMPARE(QProcess::execute("git", QStringList{"-C", box.path()} + QString(words).split(' ')), 0);
}

void writeProject(const Sandbox& box)
{
    box.write("gpuci.yml", project);
    box.write("scale.cl", "__kernel void scale(__global float* x)\n{\n    x[get_global_id(0)] *= 2;\n}\n");
    commitAll(box);
}

} // namespace

class ExplainingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void profileTakesOneCaseAndIsNoGate()
    {
        const Sandbox box;
        writeProject(box);
        COMPARE_EXIT(box.run({"profile"}), 2);
        const Finished alone = box.results({"profile", "scale", "-n", "3", "--processes", "1"});
        COMPARE_EXIT(alone, 0);
        QCOMPARE(alone.run.results.size(), 1U);
        const CaseResult& row = alone.row("scale N=4096");
        QCOMPARE(placeOnRoofline(row).value().intensity, 0.125);
        for (const QString& words : QStringList{"1 of 2 cases", "--param", row.profile.value().problem, "grid 64", "On the roofline"})
            VERIFY_CONTAINS(alone.text, words);
        VERIFY_CONTAINS(box.run({"history"}).text, alone.run.id);

        // One process a side decides nothing, for which test exits 4.
        box.replace("scale.cl", "*= 2", "*= 3");
        const Finished beside = box.results({"profile", "scale", "--param", "N=8192", "--against", "HEAD", "-n", "3", "--processes", "1"});
        COMPARE_EXIT(beside, 0);
        QVERIFY(beside.row("scale N=8192").counterpart);
        for (const char* words : {"Undecided", "scale.cl: 1 line changed", "| 3     x[get_global_id(0)] *= 3;", "candidate"})
            VERIFY_CONTAINS(beside.text, words);
        QVERIFY(!beside.text.contains("of 2 cases"));

        box.replace("scale.cl", "*= 3", "*= three");
        COMPARE_EXIT(box.run({"profile", "scale"}), 1);
    }

    void diffShowsGeneratedCodeWithoutAGpu_data()
    {
        QTest::addColumn<QString>("compiler");
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("arch");
        QTest::addColumn<QString>("store");
        QTest::newRow("CUDA") << "nvcc" << "k.cu" << "sm_90" << "(STG|st.global)";
        QTest::newRow("HIP") << "hipcc" << "k.hip" << "gfx90a" << "global_store_dword";
    }

    void diffShowsGeneratedCodeWithoutAGpu()
    {
        QFETCH(const QString, compiler);
        QFETCH(const QString, file);
        QFETCH(const QString, arch);
        QFETCH(const QString, store);
        if (compiler == "nvcc" && QString(GPUCI_NVCC).isEmpty())
            SKIP_OUTSIDE_CI("there is no nvcc");
        if (compiler != "nvcc" && QStandardPaths::findExecutable(compiler).isEmpty())
            QSKIP("its compiler is not installed");
        const Sandbox box;
        box.write(file, "__global__ void fill(float* x, float* y)\n{\n    x[threadIdx.x] = 1;\n}\n");
        commitAll(box);
        box.replace(file, "= 1;", "= 1;\n    y[threadIdx.x] = 2;");
        const Finished shown = box.run({"diff", file, "--against", "HEAD", "--arch", arch, "--markdown", "d.md"});
        COMPARE_EXIT(shown, 0);
        VERIFY_CONTAINS(shown.text, QRegularExpression("> 4 +y\\[threadIdx.x\\] = 2;"));
        VERIFY_CONTAINS(shown.text, QRegularExpression(store + " 1 -> 2"));
        QVERIFY(box.read("d.md").startsWith("## 🟢"));
        VERIFY_CONTAINS(box.read("d.md"), QRegularExpression("\n \\+\\s*" + store));
    }

    void diffNeedsBothSides()
    {
        const Sandbox box;
        box.write("broken.cl", "__kernel void k(__global float* x) { x[0] = one; }\n");
        writeProject(box);
        COMPARE_EXIT(box.run({"diff"}), 2);
        COMPARE_EXIT(box.run({"diff", "--baseline", "none"}), 4);
        const Finished same = box.run({"diff", "--against", "HEAD", "--json", "same.json"});
        COMPARE_EXIT(same, 0);
        VERIFY_CONTAINS(same.text, "the same as the baseline's");

        // Builds that were never timed pass no gate.
        COMPARE_EXIT(box.run({"compile", "--json", "built.json"}), 0);
        COMPARE_EXIT(box.run({"compare", "same.json", "built.json"}), 4);

        COMPARE_EXIT(box.run({"diff", "broken.cl", "--against", "HEAD"}), 1);
        box.replace("broken.cl", "one", "1");
        const Finished mended = box.run({"diff", "broken.cl", "--against", "HEAD"});
        COMPARE_EXIT(mended, 4);
        VERIFY_CONTAINS(mended.text, "the baseline did not build");
    }
};

QTEST_GUILESS_MAIN(ExplainingTest)
#include "explaining_test.moc"
