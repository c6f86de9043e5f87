// Which copy of a Python package each side of a comparison imports.

#include "tests/support/python_project.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QUrl>

using namespace gpuci;
using namespace gpuci::testing;

class PythonPackagesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachSideImportsItsOwnCopyOfAnEditablePackage()
    {
        PythonProject project;
        project.write("pyproject.toml", "");
        project.write("src/mine/__init__.py", "");
        project.write("src/mine/work.py", "import time\ndef work(): time.sleep(0.002)\n");
        project.write("bench/ops.py", "from mine.work import work\ndef run(): work()\n");
        project.define("benchmarks: [{name: f, source: bench/ops.py, call: run}]");
        project.environment.insert("PYTHONPATH", project.path("src")); // as an editable install leaves it
        project.commit();
        const QStringList brief{"-n", "5", "-w", "1"};
        COMPARE_EXIT(project.against(brief), 0);
        COMPARE_EXIT(project.results(QStringList{"test", "--save-baseline", "old"} + brief), 0);

        project.replace("src/mine/work.py", "0.002", "0.2");
        for (const Finished& done : {project.against(brief), project.results(QStringList{"test", "--baseline", "old"} + brief)}) {
            COMPARE_EXIT(done, 3);
            QVERIFY(comparisonIn(done, "f").verdict == Verdict::Slower);
        }
    }

    void aPackageOnTheHostIsNoProofOfNoChange_data()
    {
        QTest::addColumn<bool>("builtByPip");
        QTest::newRow("editable") << false;
        QTest::newRow("pip install FOLDER") << true;
    }

    void aPackageOnTheHostIsNoProofOfNoChange()
    {
        QFETCH(const bool, builtByPip);
        PythonProject project;
        const Sandbox site;
        const QByteArray work = "import time\ndef work(): time.sleep(0.002)\n";
        project.write("libs/mine/__init__.py", work);
        site.write("mine/__init__.py", work);
        site.write("mine-1.dist-info/RECORD", "mine/__init__.py,,\n");
        site.write("mine-1.dist-info/direct_url.json",
            QJsonDocument(QJsonObject{{"url", QUrl::fromLocalFile(project.path("libs")).toString()}}).toJson());
        project.write("ops.py", "from mine import work\ndef run(): work()\n");
        project.define("benchmarks: [{name: f, source: ops.py, call: run}]");
        project.environment.insert("PYTHONPATH", builtByPip ? site.path(".") : project.path("libs"));
        project.commit();
        project.replace("libs/mine/__init__.py", "0.002", "0.2");
        const QStringList brief{"-n", "3", "-w", "1"};
        const Finished done = project.against(brief);
        COMPARE_EXIT(done, 4);
        VERIFY_CONTAINS(comparisonIn(done, "f").reason, "both sides imported mine from " + project.path("libs") + ',');

        for (const auto& [key, code] : {std::pair{"installed: [mine]", 0}, {"include_dirs: [libs]", 3}}) {
            project.replace("libs/mine/__init__.py", "0.2", "0.002");
            project.define(text("benchmarks: [{{name: f, source: ops.py, call: run, {}}}]", key));
            project.commit();
            project.replace("libs/mine/__init__.py", "0.002", "0.2");
            COMPARE_EXIT(project.against(brief), code);
        }
    }

    void aCheckoutIsNotTakenForAnInstallation()
    {
        PythonProject project;
        const Sandbox host;
        for (const QString folder : {"my-packages/dashed", "beside/neighbour", "beside/listed", "checkout/linked", "checkout/by_path"})
            host.write(folder + "/__init__.py", "");
        host.write("beside/listed-1.dist-info/RECORD", "listed/__init__.py,,\n");
        host.write("beside/replaced.py", "import sys\nsys.modules[__name__] = len");
        host.write("site-packages/ordinary.py", "");
        for (const QString file : {"generated.py", "clone/.git/HEAD", "clone/cloned.py"})
            host.write("tmp/" + file, "");
        QVERIFY(QFile::link(host.path("checkout/linked"), host.path("site-packages/linked")));
        project.write("ops.py", R"py(import dashed, importlib.util as u, linked, listed, multiprocessing, neighbour, ordinary, os, replaced
for name, path in ("by_path", "/../checkout/by_path/__init__.py"), ("generated", "/generated.py"), ("cloned", "/clone/cloned.py"):
    spec = u.spec_from_file_location(name, os.path.normpath(os.environ["TMPDIR"] + path))
    spec.loader.exec_module(u.module_from_spec(spec))
def run(): pass
)py");
        project.define("benchmarks: [{name: f, source: ops.py, call: run}]");
        project.environment.insert("TMPDIR", host.path("tmp"));
        project.environment.insert(
            "PYTHONPATH", QStringList{host.path("my-packages"), host.path("beside"), host.path("site-packages")}.join(':'));
        QStringList names = project.test().row("f").unsentPackages;
        QCOMPARE(names.replaceInStrings(QRegularExpression(" from .*"), ""),
            (QStringList{"by_path", "cloned", "dashed", "linked", "neighbour", "replaced"}));
    }
};

QTEST_GUILESS_MAIN(PythonPackagesTest)
#include "python_packages_test.moc"
