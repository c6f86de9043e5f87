#include "core/kernels/build/declarations.h"
#include "core/kernels/settings/kernel_spec.h"
#include "core/plan/plan.h"
#include "tests/support/sandbox.h"

#include <rapidcheck.h>

using namespace gpuci;

namespace {

Project read(const QByteArray& yaml)
{
    return Project::read(parseYaml(yaml, "gpuci.yml"), QDir("/project"));
}

QString errorIn(const QByteArray& yaml)
{
    try {
        const Plan plan(read(yaml));
        return "no error";
    } catch (const InputError& error) {
        return error.what();
    }
}

QStringList cases(const QByteArray& keys)
{
    const Project project = read("benchmarks: [{name: b, source: k.cu, " + keys + "}]");
    QStringList all;
    for (const PlannedCase& planned : planCases(project.benchmarks.front(), nominalDeviceFacts()))
        all << describe(planned.shown);
    return all;
}

} // namespace

class ProjectTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsPythonGpuciFiles()
    {
        const Project project = read("\xef\xbb\xbftargets:\r\n"
                                     "  - {name: a, host: h, user: u, gpu: A100, port: 2222, key: ~/.ssh/id}\r\n"
                                     "  - {name: a, provider: runpod, gpu: A10, gpu_count: 2, volume_size: 20}\r\n"
                                     "warmup_runs: 5\r\nbenchmark_runs: 20\r\ntimeout: 60\r\nnvcc_flags: [\"-O2 -lineinfo\"]\r\n");
        QCOMPARE(project.targets[0].address.keyFile, QDir::homePath() + "/.ssh/id");
        QCOMPARE(project.targets[1].provider, Provider::RunPod);
        QCOMPARE(project.nvccFlags, QStringList({"-O2", "-lineinfo"}));
        QCOMPARE(project.leastRuns, 20);
        QCOMPARE(chooseTargets(project.targets, {"a10"}).size(), 1U); // an exact label wins
        QCOMPARE(chooseTargets(project.targets, {"a1"}).size(), 2U);
    }

    void namesTheLineOfEachMistake()
    {
        VERIFY_CONTAINS(errorIn("timeout: 1\nthreshold: 2\ntimeout: 2"), "gpuci.yml:3: \"timeout\" is already set on line 1");
        VERIFY_CONTAINS(errorIn("\ntimeout: [1]"), "gpuci.yml:2: timeout must be");
        VERIFY_CONTAINS(errorIn("targets: [\n"), "not valid YAML");
        VERIFY_CONTAINS(
            errorIn("benchmarks:\n- source: a.cu\n  matrix: {SIZE: [1]}\n  grid: SIZ / 2"), "gpuci.yml:4: \"SIZ / 2\" uses SIZ");
        VERIFY_CONTAINS(read("\nnotes: 2").warnings.join('\n'), "gpuci.yml:2: unknown key \"notes\" is ignored. The keys here are:");
        VERIFY_CONTAINS(errorIn("\ntreshold: 2"), "Did you mean \"threshold\"?");
        QCOMPARE(suggestion("saxpy", {"sgemm-cuda", "saxpy-opencl"}), " Did you mean \"saxpy-opencl\"?");
    }

    void refusesWhatIsBeyondTheLimits()
    {
        QByteArray bomb = "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
        for (int i = 1; i < 12; ++i)
            bomb += text("x-{0}: &a{0} [{1}]\n", i, text("*a{},", i - 1).repeated(8)).toUtf8();
        VERIFY_CONTAINS(errorIn(bomb), "4 MiB");
        QByteArray values = "[0";
        for (int i = 1; i < 200; ++i)
            values += ',' + QByteArray::number(i);
        const QByteArray square = "matrix: {A: " + values + "], B: " + values + "]";
        VERIFY_CONTAINS(errorIn("benchmarks: [{source: k.cu, " + square + "}}]"), "10000 cases");
        QCOMPARE(cases(square + ", where: [A == B, A < SM_COUNT]}").size(), 132);
    }

    void mergesAnchors()
    {
        const Project project = read("x-base: &base {source: a.cu, cache: warm, block: 1}\nbenchmarks: [{<<: *base, source: b.cl}]");
        QCOMPARE(project.benchmarks[0].variants[0].backend, Backend::OpenCl);
        QVERIFY(!kernelOf(project.benchmarks[0].variants[0]).cold);
        QVERIFY(project.warnings.isEmpty());
    }

    void includesAndExcludesAsGitHubDoes()
    {
        QCOMPARE(cases("matrix: {A: [1, 2], B: [x, y], exclude: [{A: '2', B: y}], include: [{C: c}, {A: 1, C: d}, {A: 3}]}"),
            QStringList({"A=1 B=x C=d", "A=1 B=y C=d", "A=2 B=x C=c", "A=3"}));
    }

    void conditionsReadValuesAsExpressionsDo()
    {
        QCOMPARE(
            cases("matrix: {A: [2^3, 4, true], B: [8, 1.0], where: [A == B, B < WARP_SIZE]}"), QStringList({"A=2^3 B=8", "A=true B=1.0"}));
        QCOMPARE(cases("matrix: {A: [1, 2], T: [x], where: [A > 5, T > 0], include: [{A: 7}]}"), QStringList{"A=7"}); // T is never reached
        VERIFY_CONTAINS(errorIn("benchmarks: [{source: k.cu, matrix: {T: [1, x], where: [T > 0]}}]"), "needs a number, but T is \"x\"");
        VERIFY_CONTAINS(errorIn("benchmarks: [{source: k.cu, matrix: {A: [1, 0], where: [1 / A]}}]"), "no finite value");
    }

    void eachDeviceGetsItsOwnCases()
    {
        Matrix matrix;
        matrix.axes = {{"A", {"1", "2", "3"}}};
        matrix.conditions = {{"A <= CC"}};
        for (const size_t capability : {1U, 3U, 1U})
            QCOMPARE(matrix.expand({{"CC", QString::number(capability)}}).size(), capability);
    }

    void theSearchFindsWhatTryingEveryCombinationDoes()
    {
        QVERIFY(rc::check([] {
            const auto value = [] { return QString(*rc::gen::element("0", "1", "1.0", "2", "3", "2^2", "true")); };
            const auto someOf = [&](const QStringList& names) {
                Parameters some;
                for (const QString& name : names)
                    if (*rc::gen::arbitrary<bool>())
                        some.push_back({name, value()});
                return some;
            };
            Matrix matrix;
            for (const char* name : {"A", "B", "C"})
                matrix.axes.push_back({name, {value(), value(), value()}});
            matrix.conditions = {
                {*rc::gen::element("A + B > C", "C % 2 == 0", "B < CC", "CC", "1")}, {*rc::gen::element("A != 3", "B >= A")}};
            matrix.exclude = {someOf({"C", "A"}), someOf({"A", "B", "C"}), {{"B", value()}}};
            matrix.exclude.resize(*rc::gen::element(0U, 1U, 3U));
            matrix.only = someOf({"B"});

            QStringList expected;
            QSet<QString> seen;
            for (int i = 0; i < 27; ++i) {
                const Parameters each{
                    {"A", matrix.axes[0].values[i / 9]}, {"B", matrix.axes[1].values[i / 3 % 3]}, {"C", matrix.axes[2].values[i % 3]}};
                Parameters scope = each;
                scope.push_back({"CC", "2"});
                if (agree(matrix.only, each) && !seen.contains(identity(each))
                    && std::ranges::all_of(matrix.conditions, [&](const Expression& condition) { return condition.evaluate(scope) != 0; })
                    && std::ranges::none_of(matrix.exclude, [&](const Parameters& excluded) { return agree(excluded, each); }))
                    expected << describe(each);
                seen << identity(each);
            }
            QStringList found;
            for (const Parameters& each : matrix.expand({{"CC", "2"}}))
                found << describe(each);
            RC_ASSERT(found.join('\n').toStdString() == expected.join('\n').toStdString());
        }));
    }

    void doesNotRepeatAVariantForParametersItIgnores()
    {
        QCOMPARE(cases("matrix: {N: [1], T: [8, 16]}, args: {n: N}, block: T, variants: {lib: {call: f}, own: {kernel: 'k<T>'}}"),
            QStringList({"N=1 variant=lib", "N=1 T=8 variant=own", "N=1 T=16 variant=own"}));
    }

    void evaluatesExpressions()
    {
        const Parameters scope{{"N", "1000"}, {"T", "float"}, {"BIG", "2^20"}};
        QCOMPARE(Expression{"ceil(N / 256) + max(1, 2^3) * (N % 7 == 6 && BIG > N)"}.evaluate(scope), 12.0);
        QCOMPARE(substituteInName("f<N / 10, T, Pair<T, 2>>", scope), "f<100, float, Pair<float, 2>>");
        QCOMPARE(substitute("2.0", scope), "2.0");
        QVERIFY_THROWS_EXCEPTION(InputError, Expression{"N / 256"}.count(scope, "grid", 1, 100));
        QVERIFY_THROWS_EXCEPTION(InputError, Expression{"N = 4"}.evaluate(scope));
    }

    void findsNamesInTokens()
    {
        const Declarations found = Declarations::parse(
            "const char* decoy = \"__attribute__((global)) void no(int) {\"; "
            "namespace a { namespace { extern \"C\" __attribute__((global)) void __attribute__((launch_bounds(64))) "
            "k(const float* __restrict__ x, Pair<int, 2> p, unsigned long, float (*rows)[4], int n = f(1, 2)) { if (1) { } } } } "
            "template <int N = (1 > 2), class T> __attribute__((global)) void t(T* y) { } ");
        QCOMPARE(found.plainKernels(), QStringList{"a::k"});
        QCOMPARE(found.named("k").at(0)->parameterNames, QStringList({"x", "p", "", "rows", "n"}));
        QCOMPARE(found.named("t<1, int>").at(0)->templateParameters, QStringList({"N", "T"}));
    }

    void anyTokensParse()
    {
        const std::vector<std::string> pieces{"(", ")", "{", "}", "<", ">", "[", ";", ",", "=", "::", "\"", "R\"(", "'", "#", "template",
            "namespace", "extern", "struct", "k", "__attribute__((global))", "__attribute__", "operator"};
        QVERIFY(rc::check([&] {
            QString noise;
            for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
                noise += QString::fromStdString(piece) + ' ';
            RC_ASSERT(Declarations::parse("__attribute__((global)) void first(int n) { } " + noise).plainKernels().contains("first"));
        }));
    }

    void anyTextSurvivesADefinition()
    {
        QVERIFY(rc::check([] {
            const QString value =
                QString::fromLatin1(QByteArray::fromStdString(*rc::gen::container<std::string>(rc::gen::inRange<char>(9, 127))));
            Node map;
            map.set({.kind = Node::Kind::Scalar, .key = "k", .value = value});
            RC_ASSERT(parseYaml(toYaml(map).toUtf8(), "f").find("k")->value.toStdString() == value.toStdString());
        }));
    }
};

QTEST_GUILESS_MAIN(ProjectTest)
#include "project_test.moc"
