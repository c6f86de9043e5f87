#include "views/editor/editor_dock.h"

#include "views/common/widgets.h"
#include "views/editor/editor_page.h"
#include "views/theme/empty_state.h"
#include "views/theme/theme.h"

#include <QPushButton>
#include <QTabWidget>

namespace gpuci::views {

EditorDock::EditorDock(QWidget* parent)
    : QDockWidget("Editor", parent)
    , m_tabs(new QTabWidget)
    , m_save(makeAction(this, {"saveFile", "&Save File", {}, QKeySequence::Save}, [this] { save({pages().at(m_tabs->currentIndex())}); }))
    , m_close(makeAction(this, {"closeFile", "&Close File", {}, Qt::CTRL | Qt::Key_W}, [this] { closePage(m_tabs->currentIndex()); }))
{
    setObjectName("editorDock");
    m_tabs->setDocumentMode(true);
    m_tabs->setTabsClosable(true);
    m_tabs->setMovable(true);
    m_tabs->setAccessibleName("Open files");
    setWidget(column({m_tabs, new EmptyState("No file is open", "Double-click a benchmark or one of its files.")}));
    connect(m_tabs, &QTabWidget::tabCloseRequested, this, &EditorDock::closePage);
    retitle();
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
        connect(page->code().document(), &QTextDocument::modificationChanged, this, &EditorDock::retitle);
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
    if (stuck != chosen.end())
        open({(*stuck)->path()});
    return stuck == chosen.end();
}

bool EditorDock::hasUnsaved() const
{
    return std::ranges::any_of(pages(), &EditorPage::modified);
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
        question(parentWidget(), "Unsaved Changes", text("Save your changes to {}?", names.join(", ")), "If not, they are lost.", "Save");
    QPushButton* discard = box->addButton("Discard", QMessageBox::DestructiveRole);
    discard->setObjectName("discard");
    connect(box, &QDialog::finished, this, [this, box, discard, chosen, then] {
        if (box->clickedButton() == discard)
            for (EditorPage* page : chosen)
                page->code().document()->setModified(false);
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

void EditorDock::retitle()
{
    for (EditorPage* page : pages()) {
        const int tab = m_tabs->indexOf(page);
        m_tabs->setTabText(tab, withoutMnemonic(QFileInfo(page->path()).fileName()) + (page->modified() ? " •" : ""));
        m_tabs->setTabToolTip(tab, plainToolTip(page->path()));
    }
    const bool any = m_tabs->count() > 0;
    m_tabs->setVisible(any);
    findChild<EmptyState*>()->setVisible(!any);
    m_save->setEnabled(any);
    m_close->setEnabled(any);
}

} // namespace gpuci::views
