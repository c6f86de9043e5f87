#include "views/plots/pictures.h"

#include "remote/text.h"
#include "views/plots/canvas.h"

#include <QBuffer>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>
#include <QXmlStreamReader>

namespace gpuci::views {
namespace {

void paint(Canvas& canvas, QPaintDevice& device, const QSize& size)
{
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized);
    painter.setMode(QCPPainter::pmNonCosmetic);
    canvas.toPainter(&painter, size.width(), size.height());
}

/// A tenth of a pixel is fine enough.
QString rounded(QString coordinates)
{
    static const QRegularExpression digits(R"((\.\d)\d+(?![\de]))");
    return coordinates.replace(digits, "\\1").trimmed();
}

/// Those that change the picture, as text. Qt repeats its whole state on every group.
QString attributesOf(const QXmlStreamReader& element)
{
    static const QStringList defaults{"fill-opacity=1", "stroke-opacity=1", "stroke-width=1", "stroke-linecap=butt",
        "stroke-linejoin=bevel", "stroke-dashoffset=0", "stroke=none", "transform=matrix(1,0,0,1,0,0)", "font-weight=400",
        "font-style=normal", "fill-rule=evenodd"};
    static const QStringList coordinates{"d", "points", "x", "y", "cx", "cy", "width", "height"};
    static const QStringList inherited{"stroke", "fill-opacity"}; // text must undo its group's
    const bool isText = element.name() == u"text";
    const bool unstroked = element.attributes().value("stroke") == u"none";
    QString kept;
    for (const QXmlStreamAttribute& attribute : element.attributes()) {
        const QString name = attribute.name().toString();
        QString value = attribute.value().toString();
        if ((defaults.contains(name + '=' + value) && !(isText && inherited.contains(name))) || name == "vector-effect" || name == "space"
            || name == "font-family" || (name.startsWith("font-") && !isText) || (name.startsWith("stroke-") && unstroked))
            continue;
        kept += ' ' + attribute.qualifiedName().toString() + "=\"" + (coordinates.contains(name) ? rounded(value) : value).toHtmlEscaped()
            + '"';
    }
    return kept;
}

/// The shapes of Qt's document, in about a quarter of the bytes.
QString compacted(const QString& document)
{
    QString body;
    QString group; // Qt's groups do not nest, but for one around them all
    QString open;
    for (QXmlStreamReader reader(document); !reader.atEnd();) {
        if (reader.readNext() != QXmlStreamReader::StartElement || reader.name() == u"svg")
            continue;
        const QString name = reader.name().toString();
        if (name == "title" || name == "desc" || name == "defs") {
            reader.skipCurrentElement();
        } else if (name == "g") {
            group = "<g" + attributesOf(reader) + '>';
        } else {
            if (group != open)
                body += (open.isEmpty() ? "" : "</g>") + group;
            open = group;
            body += '<' + name + attributesOf(reader);
            const QString words = reader.readElementText().toHtmlEscaped();
            body += words.isEmpty() ? "/>" : '>' + words + "</" + name + '>';
        }
    }
    return open.isEmpty() ? body : body + "</g>";
}

QString legalInXml(QString words)
{
    static const QRegularExpression illegal(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}])");
    return words.remove(illegal);
}

} // namespace

QImage imageOf(Canvas& canvas, const QSize& size)
{
    return canvas.toPixmap(size.width(), size.height(), 2).toImage();
}

QString svgOf(Canvas& canvas, const QSize& size)
{
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setSize(size);
    generator.setResolution(canvas.logicalDpiY());
    paint(canvas, generator, size);
    return text(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" fill-rule="evenodd" )"
                R"(stroke-linejoin="bevel" font-family="{2},sans-serif"><title>{3}</title>{4}</svg>)",
        size.width(), size.height(), canvas.fontInfo().family().toHtmlEscaped(), legalInXml(canvas.chart().title).toHtmlEscaped(),
        compacted(legalInXml(QString::fromUtf8(buffer.data()))));
}

QByteArray pdfOf(Canvas& canvas, const QSize& size)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(canvas.chart().title);
    writer.setResolution(72);
    writer.setPageLayout(QPageLayout(QPageSize(size, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}));
    paint(canvas, writer, size);
    return buffer.data();
}

} // namespace gpuci::views
