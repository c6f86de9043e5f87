#include "views/editor/code_edit.h"

#include "views/theme/theme.h"

#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>

namespace gpuci::views {
namespace {

Tone toneOf(const Diagnostic& diagnostic)
{
    return diagnostic.warning ? Tone::Doubtful : Tone::Bad;
}

} // namespace

CodeEdit::CodeEdit(Highlighter::Language language, QWidget* parent)
    : QPlainTextEdit(parent)
    , m_gutter(new QWidget(this))
    , m_highlighter(new Highlighter(language, document()))
{
    setFont(fixedFont());
    setLineWrapMode(NoWrap);
    setFrameShape(NoFrame);
    setAcceptDrops(false); // a dropped file is the window's to open
    setTabStopDistance(4 * QFontMetricsF(font()).horizontalAdvance(' '));
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEdit::placeGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    connect(horizontalScrollBar(), &QScrollBar::valueChanged, viewport(), qOverload<>(&QWidget::update));
}

QString CodeEdit::content() const
{
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n');
}

void CodeEdit::replaceContent(const QString& words)
{
    const int line = textCursor().blockNumber();
    const int scrolled = verticalScrollBar()->value();
    m_marks.clear();
    QTextCursor all(document());
    all.select(QTextCursor::Document);
    all.insertText(words);
    goToLine(line + 1);
    verticalScrollBar()->setValue(scrolled);
}

void CodeEdit::goToLine(int line)
{
    setTextCursor(QTextCursor(document()->findBlockByNumber(std::clamp(line, 1, blockCount()) - 1)));
    centerCursor();
}

void CodeEdit::setDiagnostics(const std::vector<Diagnostic>& diagnostics)
{
    m_marks.clear();
    for (const Diagnostic& diagnostic : diagnostics)
        m_marks.emplace_back(QTextCursor(document()->findBlockByNumber(std::clamp(diagnostic.line, 1, blockCount()) - 1)), diagnostic);
    std::ranges::stable_partition(m_marks, [](const auto& mark) { return !mark.second.warning; });
    viewport()->update();
    m_gutter->update();
}

std::optional<Diagnostic> CodeEdit::diagnosticOn(int line) const
{
    for (const auto& [cursor, diagnostic] : m_marks)
        if (cursor.blockNumber() + 1 == line)
            return diagnostic;
    return std::nullopt;
}

bool CodeEdit::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_gutter && event->type() == QEvent::Paint)
        paintGutter();
    return QPlainTextEdit::eventFilter(watched, event);
}

bool CodeEdit::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QPlainTextEdit::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto diagnostic = diagnosticOn(cursorForPosition(help->pos()).blockNumber() + 1);
    QToolTip::showText(help->globalPos(), diagnostic ? plainToolTip(diagnostic->message) : QString(), this);
    return true;
}

void CodeEdit::changeEvent(QEvent* event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        m_highlighter->rehighlight();
}

void CodeEdit::keyPressEvent(QKeyEvent* event)
{
    static const QRegularExpression indent(R"(^[ \t]*)");
    const QTextCursor cursor = textCursor();
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        insertPlainText('\n' + indent.match(cursor.block().text().left(cursor.positionInBlock())).captured());
    else if (event->key() == Qt::Key_Tab && !cursor.hasSelection() && event->modifiers() == Qt::NoModifier)
        insertPlainText("  "); // YAML forbids tabs
    else
        QPlainTextEdit::keyPressEvent(event);
    if (!m_marks.empty())
        viewport()->update();
}

void CodeEdit::forEachVisibleLine(const std::function<void(const QTextBlock&, const QRect&)>& visit) const
{
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        QRect place = blockBoundingGeometry(block).translated(contentOffset()).toRect();
        if (place.top() > viewport()->height())
            break;
        place.setHeight(qRound(block.layout()->boundingRect().height()));
        visit(block, place);
    }
}

void CodeEdit::paintEvent(QPaintEvent* event)
{
    QPlainTextEdit::paintEvent(event);
    QPainter painter(viewport());
    forEachVisibleLine([&](const QTextBlock& block, QRect place) {
        const auto diagnostic = diagnosticOn(block.blockNumber() + 1);
        if (!diagnostic)
            return;
        const QColor colour = toneColour(toneOf(*diagnostic), palette());
        painter.fillRect(QRect(0, place.top(), viewport()->width(), place.height()), withAlpha(colour, 0.13));
        place.setLeft(place.left() + qRound(block.layout()->lineAt(0).naturalTextWidth()) + 30);
        place.setRight(viewport()->width() - 4);
        painter.setPen(colour);
        painter.drawText(place, Qt::AlignVCenter, fontMetrics().elidedText(diagnostic->message, Qt::ElideRight, place.width()));
    });
}

void CodeEdit::resizeEvent(QResizeEvent* event)
{
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
}

void CodeEdit::placeGutter()
{
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 99)) + "0000");
    setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(contentsRect().left(), contentsRect().top(), width, viewport()->height());
}

void CodeEdit::paintGutter()
{
    QPainter painter(m_gutter);
    painter.fillRect(m_gutter->rect(), palette().alternateBase());
    forEachVisibleLine([&](const QTextBlock& block, const QRect& line) {
        const QRect place(4, line.top(), m_gutter->width() - 10, line.height());
        const auto diagnostic = diagnosticOn(block.blockNumber() + 1);
        painter.setPen(toneColour(diagnostic ? toneOf(*diagnostic) : Tone::Faint, palette()));
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, QString::number(block.blockNumber() + 1));
        if (diagnostic)
            painter.drawText(place, Qt::AlignVCenter, toneSign(toneOf(*diagnostic)));
    });
}

} // namespace gpuci::views
