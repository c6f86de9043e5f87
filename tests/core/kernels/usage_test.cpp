// What the tokens of a kernel show about its launch and its buffers.

#include "core/kernels/build/declarations.h"
#include "core/kernels/build/launch_advice.h"

#include <QTest>
#include <rapidcheck.h>

using namespace gpuci;

namespace {

Usage usageOf(const QString& body, const QString& before = {})
{
    const Declarations declarations =
        Declarations::parse(before + "int lane() { return threadIdx.z; } kernel void k(float* y, int m, int n) {" + body + '}');
    return declarations.usageOf(*declarations.named("k").at(0));
}

} // namespace

class UsageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void findsBuffersThatAreOnlyWritten()
    {
        for (const char* body : {"y[0] = 1;", "if (n < m) y[n].x = 1; else *y = 2;", "*(y + n) = m == n;", "y += n; y[0] = 1;",
                 "float* row = y + n; for (int i = 0; i < n; ++i) row[i] = 0;", "((float4*)y)[n] = v;",
                 "reinterpret_cast<float4*>(&y[n])[0] = v;"})
            QVERIFY2(usageOf(body).writeOnly.contains("y"), body);
        for (const char* body : {"", "y[0] += 1;", "y[0] = y[1];", "y[0]++;", "atomicAdd(y, 1);", "x[int(y[0])] = 1;",
                 "if (y[0] == 1) y[0] = 2;", "float* row = y + n; row[0] = row[1];", "f(y)[0] = 1;", "y[0] <<= 1;",
                 "float v = y[0]; y[0] = v;", "x[0] = y[0] = 1; y[1] *= 2;"})
            QVERIFY2(!usageOf(body).writeOnly.contains("y"), body);
    }

    void suggestsABlockOnlyWhereAThreadHasOnePoint()
    {
        QCOMPARE(suggestedBlock(usageOf("blockIdx.x + threadIdx.x;")), std::vector{256});
        QCOMPARE(suggestedBlock(usageOf("blockIdx.y + threadIdx.y;")), (std::vector{16, 16}));
        QCOMPARE(suggestedBlock(usageOf("blockIdx.z + lane();")), (std::vector{8, 8, 8}));
        QCOMPARE(suggestedBlock(usageOf("get_global_id((1));")), (std::vector{256, 1}));
        QCOMPARE(suggestedBlock(usageOf("blockIdx.y + threadIdx.x;")), std::vector<int>());
        for (const char* body : {"int r = get_group_id(0); if (r < n) y[r] = 0;", "int i = threadIdx.x; if (i >= n) return;",
                 "int w = (blockIdx.x * blockDim.x + threadIdx.x) / 32; if (w < n) y[w] = 0;", "y[blockIdx.x * 128 + threadIdx.x] = 0;",
                 "int x = blockIdx.x * 32 + threadIdx.x, z = blockIdx.y * 32 + threadIdx.y;", "dim3 g = block.group_index();"})
            QVERIFY2(suggestedBlock(usageOf(body)).empty(), body);
        for (const char* body : {"int t = threadIdx.x, i = blockIdx.x * blockDim.x + t; if (i < n && t < m) y[blockIdx.x] = 0;",
                 "for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 0;", "y[blockIdx.x * 256 + threadIdx.x] = 0;"})
            QVERIFY2(suggestedBlock(usageOf(body)) == std::vector{256}, body);
        QCOMPARE(usageOf("get_global_id(n);").axes(), 3);
    }

    void suggestsNoBlockThatWouldOverlapOrLeaveGaps()
    {
        const QString before = "constexpr int HALF = 128, WHOLE = 256; const int TWICE = 256 * 2; "
                               "namespace a { const int EITHER = 128; } namespace b { const int EITHER = 256; } "
                               "int first() { return blockIdx.x * HALF; }";
        for (const char* start : {"blockIdx.x * HALF", "HALF * blockIdx.x", "128 * blockIdx.x", "(blockIdx.x << 7)", "blockIdx.x * 128u",
                 "blockIdx.x * TWICE", "blockIdx.x * EITHER", "blockIdx.x * n", "blockIdx.x * (2 * WHOLE)", "first()",
                 "get_group_id(0) * HALF", "hipBlockIdx_x * HALF"})
            for (const char* body : {"y[%1 + threadIdx.x] = 0;", "y[threadIdx.x + %1] = 0;", "int at = %1; y[at + threadIdx.x] = 0;"})
                QVERIFY2(suggestedBlock(usageOf(QString(body).arg(start), before)).empty(), qPrintable(QString(body).arg(start)));
        for (const char* start : {"blockIdx.x * WHOLE", "WHOLE * blockIdx.x", "(blockIdx.x << 8)", "blockIdx.x * 256u"})
            QVERIFY2(
                suggestedBlock(usageOf(QString("y[%1 + threadIdx.x] = y[blockIdx.x * 2];").arg(start), before)) == std::vector{256}, start);
        const QString loop = "int width = blockDim.x; for (int i = threadIdx.x; i < n; i += width) y[%1 + i] = 0;";
        for (const char* start : {"blockIdx.x * 256 * 2", "blockIdx.x * blockDim.x * 2", "2 * blockDim.x * blockIdx.x", "blockIdx.x * n",
                 "blockDim.x * blockIdx.x * HALF", "blockIdx.x * 1024", "get_group_id(0) * get_local_size(0) * ITEMS"})
            QVERIFY2(suggestedBlock(usageOf(loop.arg(start), before)).empty(), start);
        for (const char* start : {"blockIdx.x * blockDim.x", "blockDim.x * blockIdx.x", "blockIdx.x * width", "blockIdx.x * HALF * 2",
                 "(size_t)blockIdx.x * blockDim.x", "blockIdx.x * (size_t)blockDim.x", "static_cast<long>(blockDim.x) * blockIdx.x",
                 "blockIdx.x * static_cast<long>(blockDim.x)", "get_local_size(0) * get_group_id(0)", "hipBlockIdx_x * hipBlockDim_x"})
            QVERIFY2(suggestedBlock(usageOf(loop.arg(start), before)) == std::vector{256}, start);
        QVERIFY(suggestedBlock(usageOf("int x = threadIdx.x, z = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;")).empty());
        QCOMPARE(suggestedBlock(usageOf("const int T = 16; y[blockIdx.x * T + threadIdx.x] = blockIdx.y * T + threadIdx.y;")),
            (std::vector{16, 16}));
    }

    void findsWhatBoundsEachAxis()
    {
        const Usage usage =
            usageOf("int r = blockIdx.x * 16 + threadIdx.x, c = blockIdx.y * 16 + threadIdx.y; if (c >= m || r >= n) return;");
        QCOMPARE(usage.bounds, (std::array<QString, 3>{"n", "m", {}}));
    }

    void anyTokensAreSurvived()
    {
        const QStringList words{
            "y", "=", "*", "(", ")", "[", "]", "{", "}", ";", "if", "else", "threadIdx", ".", "get_global_id", "<", "n", "row"};
        QVERIFY(rc::check([&](const std::vector<unsigned char>& picks) {
            QStringList body;
            for (const unsigned char pick : picks)
                body << words[pick % words.size()];
            RC_ASSERT(Usage::read(body, {"y", "n"}).axes() <= 3);
        }));
    }
};

QTEST_GUILESS_MAIN(UsageTest)
#include "usage_test.moc"
