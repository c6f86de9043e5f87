#pragma once

// A canvas as it stands, zoom included, for files and the clipboard.

#include <QImage>

namespace gpuci::views {

class Canvas;

/// At twice the size, so that it stays sharp on any screen.
QImage imageOf(Canvas& canvas, const QSize& size);
/// One <svg> element, with no ids and nothing outside itself.
QString svgOf(Canvas& canvas, const QSize& size);
QByteArray pdfOf(Canvas& canvas, const QSize& size);

} // namespace gpuci::views
