#include "views/editor/editor_dock.h"

#include "views/common/widgets.h"
#include "views/editor/editor_page.h"
#include "views/editor/find_bar.h"
#include "views/editor/own_editor.h"
#include "views/theme/theme.h"

#include <QInputDialog>
#include <QPushButton>
#include <QTabWidget>

namespace gpuci::views {

EditorDock::EditorDock(QWidget* parent)
    : QDockWidget("Editor", parent)
    , m_tabs(new QTabWidget)
{
    setObjectName("editorDock");
    m_tabs->setDocumentMode(true);
    m_tabs->setTabsClosable(true);
    m_tabs->setMovable(true);
    m_tabs->setAccessibleName("Open files");
    m_tabs->setElideMode(Qt::ElideNone); // they scroll instead
    setWidget(m_tabs);
    createActions();
    connect(m_tabs, &QTabWidget::tabCloseRequested, this, &EditorDock::closePage);
    retitle();
}

void EditorDock::createActions()
{
    const auto action = [this](const ActionSpec& spec, const std::function<void(EditorPage&)>& work) {
        return makeAction(this, spec, [this, work] { work(*currentPage()); });
    };
    // What changes the text, or moves about in it, also brings it into view.
    const auto inView = [this, action](const ActionSpec& spec, const std::function<void(EditorPage&)>& work) {
        return action(spec, [this, work](EditorPage& page) { work(*open({page.path()})); });
    };
    const auto turn = [this](int step) {
        return
            [this, step](EditorPage&) { open({pages().at((m_tabs->currentIndex() + m_tabs->count() + step) % m_tabs->count())->path()}); };
    };
    m_fileActions = {action({"saveFile", "&Save File", {}, QKeySequence::Save}, [this](EditorPage& page) { save({&page}); }),
        action({"closeFile", "&Close File", {}, Qt::CTRL | Qt::Key_W}, [this](EditorPage&) { closePage(m_tabs->currentIndex()); }),
        action({"nextFile", "Ne&xt File", {}, Qt::CTRL | Qt::Key_PageDown}, turn(1)),
        action({"previousFile", "Pre&vious File", {}, Qt::CTRL | Qt::Key_PageUp}, turn(-1)),
        action({"openInOwnEditor", "Open in &My Editor", {}, Qt::CTRL | Qt::ALT | Qt::Key_E}, [this](EditorPage& page) {
            settle({&page}, [this, where = Location{page.path(), page.code().currentLine()}] { openInOwnEditor(parentWidget(), where); });
        })};
    m_editActions = {inView({"replace", "R&eplace…", {}, Qt::CTRL | Qt::Key_H}, [](EditorPage& page) { page.findBar().open(true); }),
        action({"findNext", "Find &Next", {}, Qt::Key_F3}, [](EditorPage& page) { page.findBar().findNext(true); }),
        action({"findPrevious", "Find Pre&vious", {}, Qt::SHIFT | Qt::Key_F3}, [](EditorPage& page) { page.findBar().findNext(false); }),
        inView({"goToLine", "&Go to Line…", {}, Qt::CTRL | Qt::Key_G}, [this](EditorPage& page) { askForLine(page); }),
        inView({"indent", "&Indent", {}, Qt::CTRL | Qt::Key_BracketRight}, [](EditorPage& page) { page.code().shiftLines(true); }),
        inView({"unindent", "Unin&dent", {}, Qt::CTRL | Qt::Key_BracketLeft}, [](EditorPage& page) { page.code().shiftLines(false); }),
        inView({"toggleComment", "Toggle Co&mment", {}, Qt::CTRL | Qt::Key_Slash}, [](EditorPage& page) { page.code().toggleComment(); }),
        inView({"complete", "C&omplete", {}, Qt::CTRL | Qt::Key_Space}, [](EditorPage& page) { page.code().complete(); })};
}

void EditorDock::askForLine(EditorPage& page)
{
    auto* dialog = new QInputDialog(parentWidget());
    dialog->setWindowTitle("Go to Line");
    dialog->setLabelText(text("Line, from 1 to {}", page.code().lines()));
    dialog->setIntRange(1, page.code().lines());
    dialog->setIntValue(page.code().currentLine());
    connect(dialog, &QInputDialog::intValueSelected, &page.code(), &CodeEdit::goToLine);
    openDialog(dialog);
}

EditorPage* EditorDock::currentPage() const
{
    return static_cast<EditorPage*>(m_tabs->currentWidget());
}

QStringList EditorDock::saveState() const
{
    QStringList state{QString::number(m_tabs->currentIndex())};
    for (const EditorPage* page : pages())
        state << page->path() << QString::number(page->code().currentLine());
    return state;
}

void EditorDock::restoreState(const QStringList& state)
{
    for (qsizetype i = 1; i + 1 < state.size(); i += 2) {
        try {
            open({state[i], state[i + 1].toInt()});
        } catch (const InputError&) {
            continue;
        }
    }
    m_tabs->setCurrentIndex(state.value(0).toInt());
}

QList<EditorPage*> EditorDock::pages() const
{
    QList<EditorPage*> all;
    for (int tab = 0; tab < m_tabs->count(); ++tab)
        all << static_cast<EditorPage*>(m_tabs->widget(tab));
    return all;
}

EditorPage* EditorDock::open(const Location& where)
{
    const QString path = QFileInfo::exists(where.file) ? QFileInfo(where.file).canonicalFilePath() : where.file;
    const QList<EditorPage*> all = pages();
    const auto found = std::ranges::find(all, path, &EditorPage::path);
    EditorPage* page = found != all.end() ? *found : new EditorPage(path);
    if (found == all.end()) {
        m_tabs->addTab(page, {});
        page->showDiagnostics(m_diagnostics);
        page->showHeat(m_heat);
        connect(&page->code(), &CodeEdit::modificationChanged, this, &EditorDock::retitle);
        connect(&page->code(), &CodeEdit::escaped, this, &EditorDock::escaped);
        retitle();
    }
    m_tabs->setCurrentWidget(page);
    show();
    raise();
    page->setFocus();
    // Once the dock has its size.
    if (where.line > 0)
        QTimer::singleShot(0, page, [page, where] { page->code().goToLine(where.line); });
    return page;
}

bool EditorDock::saveAll()
{
    QList<EditorPage*> changed = pages();
    changed.removeIf([](const EditorPage* page) { return !page->modified(); });
    return save(changed);
}

bool EditorDock::save(const QList<EditorPage*>& chosen)
{
    const auto stuck = std::ranges::find_if_not(chosen, &EditorPage::save);
    if (stuck != chosen.end()) {
        open({(*stuck)->path()});
        Q_EMIT couldNotSave(QFileInfo((*stuck)->path()).fileName());
    }
    return stuck == chosen.end();
}

QStringList EditorDock::unsaved() const
{
    QStringList names;
    for (const EditorPage* page : pages())
        if (page->modified())
            names << QFileInfo(page->path()).fileName();
    return names;
}

void EditorDock::settleUnsaved(const std::function<void()>& then)
{
    settle(pages(), then);
}

void EditorDock::settle(QList<EditorPage*> chosen, const std::function<void()>& then)
{
    chosen.removeIf([](const EditorPage* page) { return !page->modified(); });
    if (chosen.isEmpty()) {
        then();
        return;
    }
    QStringList names;
    for (const EditorPage* page : chosen)
        names << QFileInfo(page->path()).fileName();
    QMessageBox* box =
        question(parentWidget(), "Unsaved Changes", text("Save your changes to {}?", names.join(", ")), "If not, they are lost.", "&Save");
    QPushButton* discard = box->addButton("&Discard", QMessageBox::DestructiveRole);
    discard->setObjectName("discard");
    connect(box, &QDialog::finished, this, [this, box, discard, chosen, then] {
        if (box->clickedButton() == discard)
            for (EditorPage* page : chosen)
                page->discard();
        if (box->clickedButton() == discard || (box->buttonRole(box->clickedButton()) == QMessageBox::AcceptRole && save(chosen)))
            then();
    });
    openDialog(box);
}

void EditorDock::closePage(int tab)
{
    EditorPage* page = pages().at(tab);
    settle({page}, [this, page] {
        m_tabs->removeTab(m_tabs->indexOf(page));
        page->deleteLater();
        retitle();
    });
}

void EditorDock::setDiagnostics(std::vector<Diagnostic> diagnostics)
{
    m_diagnostics = std::move(diagnostics);
    for (EditorPage* page : pages())
        page->showDiagnostics(m_diagnostics);
}

void EditorDock::setHeat(Heat heat)
{
    m_heat = std::move(heat);
    for (EditorPage* page : pages())
        page->showHeat(m_heat);
}

void EditorDock::retitle()
{
    for (EditorPage* page : pages()) {
        const int tab = m_tabs->indexOf(page);
        m_tabs->setTabText(tab, withoutMnemonic(QFileInfo(page->path()).fileName()) + (page->modified() ? " •" : ""));
        m_tabs->setTabToolTip(tab, plainToolTip(page->path()));
    }
    const bool any = m_tabs->count() > 0;
    for (QAction* action : m_fileActions + m_editActions + QList{toggleViewAction()})
        action->setEnabled(any);
    if (!any)
        hide();
}

} // namespace gpuci::views
