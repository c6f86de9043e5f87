#include "views/editor/code_edit.h"

#include "views/editor/completion.h"
#include "views/theme/theme.h"

#include <QApplication>
#include <QKeyEvent>
#include <QRegularExpression>
#include <cmath>

namespace gpuci::views {
namespace {

// Scintilla's numbers: each tone has a marker, and a style above those of the lexers.
enum Mark { ErrorMark, WarningMark };
constexpr int firstMessageStyle = 200;
constexpr int numberMargin = 0;
constexpr int markMargin = 1;
constexpr int heatMargin = 2;
constexpr int firstHeatStyle = 210;
constexpr int heatLevels = 8;

/// As the file has it: the smallest that any line starts with.
int indentWidthOf(const QString& content, Language language)
{
    static const QRegularExpression indent(R"(^ {2,8}(?=[^\s*]))", QRegularExpression::MultilineOption);
    qsizetype width = 0;
    for (const QRegularExpressionMatch& match : indent.globalMatch(content))
        width = width == 0 ? match.capturedLength() : std::min(width, match.capturedLength());
    return width > 0 ? static_cast<int>(width) : language == Language::Yaml ? 2 : 4;
}

QString wrapped(const QString& message)
{
    static const QRegularExpression longLine(R"((.{44,}?) )");
    return message.left(600).replace(longLine, "\\1\n");
}

} // namespace

CodeEdit::CodeEdit(Language language, const QString& content, QWidget* parent)
    : QsciScintilla(parent)
    , m_language(language)
{
    setUtf8(true);
    setEolMode(EolUnix); // TextFile keeps the file's own
    setLexer(makeLexer(language, this));
    setFrameShape(NoFrame);
    setAcceptDrops(false); // a dropped file is the window's to open
    viewport()->setAcceptDrops(false);
    setAutoIndent(true);
    setTabIndents(true);
    setBackspaceUnindents(true);
    setIndentationsUseTabs(language != Language::Yaml && content.count("\n\t") > content.count("\n "));
    setTabWidth(4);
    setIndentationWidth(indentationsUseTabs() ? 0 : indentWidthOf(content, language));
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setMarginLineNumbers(numberMargin, true);
    setMarginWidth(markMargin, 14);
    setMarginType(heatMargin, TextMarginRightJustified);
    setMarginMarkerMask(heatMargin, 0);
    setAnnotationDisplay(AnnotationStandard);
    for (const int mark : {ErrorMark, WarningMark})
        markerDefine(mark == ErrorMark ? Circle : RightTriangle, mark);
    // These would cut or swap lines at a slip of the hand.
    for (const auto command : {QsciCommand::LineCut, QsciCommand::LineDelete, QsciCommand::LineTranspose})
        standardCommands()->find(command)->setKey(0);
    setText(content);
    setModified(false);
    applyTheme();
    connect(this, &QsciScintilla::linesChanged, this, &CodeEdit::fitMargin);
}

void CodeEdit::applyTheme()
{
    const QPalette colours = QApplication::palette();
    const QColor paper = colours.color(QPalette::Base);
    const QColor ink = colours.color(QPalette::Text);
    if (lexer() != nullptr) {
        applyColours(*lexer(), colours, fixedFont());
    } else {
        setFont(fixedFont());
        setColor(ink);
        setPaper(paper);
    }
    SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, paper);
    setMarginsFont(fixedFont());
    setMarginsBackgroundColor(paper);
    setMarginsForegroundColor(toneColour(Tone::Faint, colours));
    setCaretForegroundColor(ink);
    setCaretLineBackgroundColor(blend(paper, ink, 0.05));
    setSelectionBackgroundColor(blend(paper, colours.color(QPalette::Highlight), isDark(colours) ? 0.6 : 0.28));
    resetSelectionForegroundColor();
    setMatchedBraceBackgroundColor(blend(paper, ink, 0.18));
    setMatchedBraceForegroundColor(ink);
    setUnmatchedBraceBackgroundColor(paper);
    setUnmatchedBraceForegroundColor(toneColour(Tone::Bad, colours));
    for (const int mark : {ErrorMark, WarningMark}) {
        const QColor colour = toneColour(mark == ErrorMark ? Tone::Bad : Tone::Doubtful, colours);
        const auto style = static_cast<unsigned long>(firstMessageStyle) + static_cast<unsigned long>(mark);
        setMarkerBackgroundColor(colour, mark);
        setMarkerForegroundColor(colour, mark);
        SendScintilla(SCI_STYLESETFONT, style, qPrintable(fixedFont().family()));
        SendScintilla(SCI_STYLESETSIZE, style, fixedFont().pointSize());
        SendScintilla(SCI_STYLESETFORE, style, colour);
        SendScintilla(SCI_STYLESETBACK, style, blend(paper, colour, 0.12));
    }
    for (int level = 0; level <= heatLevels; ++level) {
        const auto style = static_cast<unsigned long>(firstHeatStyle) + static_cast<unsigned long>(level);
        SendScintilla(SCI_STYLESETFONT, style, qPrintable(fixedFont().family()));
        SendScintilla(SCI_STYLESETSIZE, style, fixedFont().pointSize());
        SendScintilla(SCI_STYLESETFORE, style, level == 0 ? toneColour(Tone::Faint, colours) : ink);
        SendScintilla(SCI_STYLESETBACK, style, blend(paper, toneColour(Tone::Bad, colours), 0.55 * level / heatLevels));
    }
    fitMargin();
}

void CodeEdit::setShares(const std::map<int, double>& shares)
{
    clearMarginText();
    for (const auto& [line, share] : shares)
        setMarginText(line - 1, share < 0.005 ? "<1% " : QString::number(100 * share, 'f', 0) + "% ",
            firstHeatStyle + static_cast<int>(heatLevels * std::sqrt(std::clamp(2 * share, 0.0, 1.0))));
    setMarginWidth(heatMargin, shares.empty() ? 0 : QFontMetrics(fixedFont()).horizontalAdvance("100%  "));
}

void CodeEdit::fitMargin()
{
    setMarginWidth(numberMargin, QString::number(std::max(lines(), 99)) + '0');
}

void CodeEdit::changeEvent(QEvent* event)
{
    QsciScintilla::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        applyTheme();
}

void CodeEdit::replaceContent(const QString& words)
{
    const int line = currentLine();
    const int scrolled = firstVisibleLine();
    setDiagnostics({});
    selectAll();
    replaceSelectedText(words);
    goToLine(line);
    setFirstVisibleLine(scrolled);
}

int CodeEdit::currentLine() const
{
    int line = 0;
    int column = 0;
    getCursorPosition(&line, &column);
    return line + 1;
}

void CodeEdit::goToLine(int line)
{
    setCursorPosition(std::clamp(line, 1, lines()) - 1, 0);
    SendScintilla(SCI_VERTICALCENTRECARET);
}

std::pair<int, int> CodeEdit::selectedLines() const
{
    int first = 0;
    int firstColumn = 0;
    int last = 0;
    int lastColumn = 0;
    getSelection(&first, &firstColumn, &last, &lastColumn);
    return first < 0 ? std::pair(currentLine() - 1, currentLine() - 1)
                     : std::pair(first, last > first && lastColumn == 0 ? last - 1 : last);
}

void CodeEdit::shiftLines(bool right)
{
    const auto [first, last] = selectedLines();
    beginUndoAction();
    for (int line = first; line <= last; ++line)
        if (first == last || !text(line).trimmed().isEmpty())
            right ? indent(line) : unindent(line);
    endUndoAction();
}

void CodeEdit::toggleComment()
{
    const QString mark = commentMark(m_language);
    const auto [first, last] = selectedLines();
    QList<int> filled;
    for (int line = first; line <= last; ++line)
        if (!text(line).trimmed().isEmpty())
            filled << line;
    const bool commented = std::ranges::all_of(filled, [&](int line) { return text(line).trimmed().startsWith(mark); });
    const auto startOf = [this](int line) { return static_cast<int>(text(line).indexOf(text(line).trimmed().front())); };
    const int column = filled.isEmpty() ? 0 : startOf(std::ranges::min(filled, {}, startOf));
    const bool selected = hasSelectedText();
    beginUndoAction();
    for (const int line : filled) {
        if (commented)
            SendScintilla(SCI_DELETERANGE, positionFromLineIndex(line, startOf(line)),
                mark.size() + (text(line).trimmed().startsWith(mark + ' ') ? 1 : 0));
        else
            insertAt(mark + ' ', line, column);
    }
    endUndoAction();
    if (selected)
        SendScintilla(SCI_SETSEL, positionFromLineIndex(first, 0), SendScintilla(SCI_GETLINEENDPOSITION, last));
}

void CodeEdit::complete()
{
    m_language == Language::Yaml ? offerCompletion(true) : autoCompleteFromDocument();
}

void CodeEdit::offerCompletion(bool asked)
{
    const Completion completion = completeProjectFile(text(0, static_cast<int>(SendScintilla(SCI_GETCURRENTPOS))));
    if (completion.choices.isEmpty() || (!asked && (!completion.ofKey || completion.typed.size() < 2)))
        return;
    SendScintilla(SCI_AUTOCSETSEPARATOR, '\n');
    SendScintilla(SCI_AUTOCSHOW, static_cast<uintptr_t>(completion.typed.size()), completion.choices.join('\n').toUtf8().constData());
}

/// A new line goes past a list's dash, and one step further after a key that has no value yet.
void CodeEdit::indentUnderKey()
{
    static const QRegularExpression lead(R"(^ *(?:- +)*)");
    const int line = currentLine() - 1;
    const QString above = text(line - 1);
    if (above.trimmed().isEmpty() || !text(line).trimmed().isEmpty())
        return;
    const int column = static_cast<int>(lead.match(above).capturedLength()) + (above.trimmed().endsWith(':') ? indentationWidth() : 0);
    setIndentation(line, column);
    setCursorPosition(line, column);
}

void CodeEdit::keyPressEvent(QKeyEvent* event)
{
    const bool tab = event->key() == Qt::Key_Tab && event->modifiers() == Qt::NoModifier;
    if (event->key() == Qt::Key_Escape && !isListActive()) {
        Q_EMIT escaped();
    } else if (!isListActive() && ((tab && hasSelectedText()) || event->key() == Qt::Key_Backtab)) {
        shiftLines(tab); // Scintilla's own would replace what is selected within a line
    } else {
        const bool newLine = (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && !isListActive();
        QsciScintilla::keyPressEvent(event);
        if (m_language == Language::Yaml && newLine)
            indentUnderKey();
        if (m_language == Language::Yaml && !isListActive() && event->text().size() == 1 && event->text().front().isLetter())
            offerCompletion(false);
    }
}

void CodeEdit::setDiagnostics(const std::vector<Diagnostic>& diagnostics)
{
    m_marks.clear();
    markerDeleteAll();
    clearAnnotations();
    for (const bool warning : {false, true}) {
        for (const Diagnostic& each : diagnostics) {
            const int line = std::clamp(each.line, 1, lines());
            if (each.warning != warning || diagnosticOn(line))
                continue;
            const int mark = warning ? WarningMark : ErrorMark;
            m_marks.emplace_back(markerAdd(line - 1, mark), each);
            annotate(line - 1, wrapped(each.message), firstMessageStyle + mark);
        }
    }
}

std::optional<Diagnostic> CodeEdit::diagnosticOn(int line) const
{
    for (const auto& [handle, diagnostic] : m_marks)
        if (markerLine(handle) + 1 == line)
            return diagnostic;
    return std::nullopt;
}

} // namespace gpuci::views
