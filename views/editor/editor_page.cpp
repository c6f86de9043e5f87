#include "views/editor/editor_page.h"

#include "core/project/project.h"
#include "views/editor/find_bar.h"
#include "views/theme/banner.h"

#include <QPushButton>
#include <QSplitter>
#include <QVBoxLayout>

namespace gpuci::views {

EditorPage::EditorPage(const QString& path, QWidget* parent)
    : QWidget(parent)
    , m_file(path)
    , m_banner(new Banner)
    , m_code(new CodeEdit(languageOf(path), m_file.content()))
    , m_find(new FindBar(m_code))
    , m_heat(new HeatPane(*m_code))
    , m_splitter(new QSplitter)
{
    m_splitter->addWidget(m_code);
    m_splitter->addWidget(m_heat);
    m_splitter->setSizes({2000, 1000});
    m_code->setAccessibleName(QFileInfo(path).fileName());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_banner);
    layout->addWidget(m_splitter, 1);
    layout->addWidget(m_find);
    setFocusProxy(m_code);

    m_watch.follow(path);
    connect(&m_watch, &FileWatch::changed, this, &EditorPage::noticeOutsideEdit);
    connect(m_code, &CodeEdit::modificationChanged, this, [this](bool changed) {
        if (changed && m_banner->message().startsWith("Saved."))
            m_banner->showMessage(Tone::Plain, {});
    });
    if (isYaml()) {
        m_typed.setSingleShot(true);
        m_typed.setInterval(400);
        connect(m_code, &CodeEdit::textChanged, &m_typed, qOverload<>(&QTimer::start));
        connect(&m_typed, &QTimer::timeout, this, &EditorPage::checkYaml);
        checkYaml();
    }
}

bool EditorPage::attempt(const std::function<void()>& action)
{
    try {
        action();
        return true;
    } catch (const InputError& error) {
        m_banner->showMessage(Tone::Bad, error.what());
        return false;
    }
}

bool EditorPage::save()
{
    if (!modified() && QFileInfo::exists(path()))
        return true;
    const bool saved = attempt([this] {
        m_file.save(m_code->text());
        m_code->setModified(false);
        m_banner->showMessage(Tone::Plain, {});
    });
    if (!saved)
        noticeOutsideEdit();
    return saved;
}

void EditorPage::discard()
{
    m_code->replaceContent(m_file.content());
    m_code->setModified(false);
    noticeOutsideEdit();
}

void EditorPage::noticeOutsideEdit()
{
    attempt([this] {
        if (m_file.changedOutside())
            modified() ? offerChoice() : takeTheirs();
    });
}

void EditorPage::takeTheirs()
{
    m_file = TextFile(path());
    m_code->replaceContent(m_file.content());
    m_code->setModified(false);
    m_banner->showMessage(Tone::Plain, {});
}

void EditorPage::offerChoice()
{
    m_banner->showMessage(Tone::Doubtful, "Another program changed this file while you were editing it. Neither choice loses anything.");
    QPushButton* theirs = m_banner->addButton("Load Theirs");
    theirs->setObjectName("loadTheirs");
    theirs->setToolTip("Undo brings your version back");
    connect(theirs, &QPushButton::clicked, this, [this] { attempt([this] { takeTheirs(); }); });
    QPushButton* mine = m_banner->addButton("Save Mine");
    mine->setObjectName("saveMine");
    mine->setToolTip("Their version is kept beside it, as a .orig file");
    connect(mine, &QPushButton::clicked, this, [this] {
        attempt([this] {
            const QString copy = m_file.saveOver(m_code->text());
            m_code->setModified(false);
            m_banner->showMessage(Tone::Plain, text("Saved. The other version is kept as {}.", QFileInfo(copy).fileName()));
        });
    });
}

void EditorPage::showDiagnostics(std::vector<Diagnostic> diagnostics)
{
    std::erase_if(diagnostics, [this](const Diagnostic& each) { return each.file != path(); });
    if (!isYaml() || !diagnostics.empty())
        m_code->setDiagnostics(diagnostics);
    else
        checkYaml();
}

void EditorPage::showHeat(Heat heat)
{
    std::erase_if(heat.lines, [this](const HotLine& each) { return each.file != path(); });
    m_heat->setHeat(std::move(heat));
}

/// The SASS goes beneath the source where there is no room beside it.
void EditorPage::resizeEvent(QResizeEvent* /*event*/)
{
    m_splitter->setOrientation(width() > 110 * m_code->fontMetrics().averageCharWidth() ? Qt::Horizontal : Qt::Vertical);
}

/// machines.yml is a project file with only targets, so one reader serves both.
void EditorPage::checkYaml()
{
    const QString file = path();
    m_check.start(
        [file, content = m_code->text().toUtf8()](const std::stop_token& /*stop*/) {
            const QStringList warnings = Project::read(parseYaml(content, file), QFileInfo(file).dir()).warnings;
            std::vector<Diagnostic> found = diagnosticsIn(warnings.join('\n'), {});
            for (Diagnostic& each : found)
                each.warning = true;
            return found;
        },
        [this](const std::vector<Diagnostic>& found) { m_code->setDiagnostics(found); },
        [this](const QString& error) { m_code->setDiagnostics(diagnosticsIn(error, {})); });
}

} // namespace gpuci::views
