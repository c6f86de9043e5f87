// Which data files are taken as raw values.

#include "core/plan/data_file.h"
#include "tests/support/sandbox.h"

#include <QRandomGenerator>

using namespace gpuci;
using namespace Qt::StringLiterals;

namespace {

QString objectionTo(const QString& name, const QByteArray& content)
{
    try {
        return readLayout({name, content}).onlyBytes;
    } catch (const InputError& error) {
        return QString("refused: ") + error.what();
    }
}

} // namespace

class DataFileTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void otherFormatsAreRefusedByName()
    {
        for (const auto& [name, content, words] : std::vector<std::tuple<QString, QByteArray, QString>>{{"x.npz", "PK\3\4", ".npz archive"},
                 {"x.CSV", "1,2\n", "CSV"}, {"x.tsv", "1\t2\n", "TSV"}, {"x.pt", "PK\3\4", "PyTorch"}, {"x.h5", "data", "HDF5"},
                 {"x.mat", "data", "MATLAB"}, {"x.npy.gz", "data", "compressed"}, {"x.safetensors", "data", "safetensors"},
                 {"model.bin", "PK\3\4", "zip"}, {"x.bin", "\x89HDF\r\n\x1a\n", "HDF5"}, {"x", "\x1f\x8b\x08\0"_ba, "compressed"},
                 {"x.bin", "\x40\0\0\0\0\0\0\0{\"w\":"_ba, "safetensors"},
                 {"x.npy", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"}}) {
            VERIFY_CONTAINS(objectionTo(name, content), "refused: " + name);
            VERIFY_CONTAINS(objectionTo(name, content), words);
            QCOMPARE(objectionTo("x.raw", content), "");
        }
    }

    void textAndPicturesAreOnlyBytes()
    {
        for (const QByteArray& content : {"1.0\n"_ba.repeated(100'000), "a,b\r\n-1e3,nan\r\n"_ba, "[1, 2, 3]"_ba, "\x89PNG\r\n\x1a\n"_ba})
            QVERIFY2(objectionTo("x.dat", content).startsWith("x.dat is "), content.left(20));
        QVERIFY(objectionTo("x.json", "{}").startsWith("x.json is text"));
    }

    void rawValuesPass()
    {
        QRandomGenerator random(1);
        for (int i = 0; i < 1000; ++i) {
            const float constant = static_cast<float>(i) / 100;
            QCOMPARE(objectionTo("x.bin", QByteArray(reinterpret_cast<const char*>(&constant), 4).repeated(64)), "");
            std::array<quint32, 16> noise{};
            random.fillRange(noise.data(), noise.size());
            QCOMPARE(objectionTo("x.bin", {reinterpret_cast<const char*>(noise.data()), sizeof noise}), "");
        }
    }
};

QTEST_GUILESS_MAIN(DataFileTest)
#include "data_file_test.moc"
