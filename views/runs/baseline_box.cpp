#include "views/runs/baseline_box.h"

#include "core/store/baselines.h"
#include "views/common/widgets.h"
#include "views/theme/icons.h"

#include <QInputDialog>

namespace gpuci::views {
namespace {

enum class Item { Nothing, Saved, Commit, AskForCommit, AskForFile };
enum Role { ItemRole = Qt::UserRole, ValueRole };

} // namespace

BaselineBox::BaselineBox(QWidget* parent)
    : QComboBox(parent)
{
    setObjectName("baselineChoice");
    setAccessibleName("Compare with");
    setToolTip("It is built again, and its runs are interleaved with yours on the same GPU");
    setMinimumContentsLength(16);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    connect(this, &QComboBox::activated, this, &BaselineBox::act);
}

void BaselineBox::setProject(const QString& file)
{
    m_projectFile = file;
    m_choice = {remembered().value(projectKey(file, "baseline")).toString(), remembered().value(projectKey(file, "against")).toString()};
    refresh();
}

void BaselineBox::refresh()
{
    const auto add = [this](Item item, const QString& label, const QString& value = {}, const QIcon& picture = {}) {
        addItem(picture, label, static_cast<int>(item));
        setItemData(count() - 1, value, ValueRole);
        if (!value.isEmpty() && value == (item == Item::Saved ? m_choice.saved : m_choice.commit))
            setCurrentIndex(count() - 1);
    };
    clear();
    add(Item::Nothing, "Nothing");
    const QStringList names = Baselines(QFileInfo(m_projectFile).dir()).names();
    for (const QString& name : names)
        add(Item::Saved, name, name, icon("baseline"));
    // A baseline that has gone stays chosen, so that the run says so instead of passing uncompared.
    if (!m_choice.saved.isEmpty() && !names.contains(m_choice.saved))
        add(Item::Saved, QFileInfo(m_choice.saved).fileName() + (QFileInfo(m_choice.saved).isFile() ? "" : " (missing)"), m_choice.saved);
    if (!m_choice.commit.isEmpty())
        add(Item::Commit, "git " + m_choice.commit, m_choice.commit);
    insertSeparator(count());
    add(Item::AskForCommit, "A git commit…");
    add(Item::AskForFile, "A result file…");
}

void BaselineBox::choose(const BaselineChoice& choice)
{
    m_choice = choice;
    remembered().setValue(projectKey(m_projectFile, "baseline"), choice.saved);
    remembered().setValue(projectKey(m_projectFile, "against"), choice.commit);
    refresh();
}

void BaselineBox::showPopup()
{
    refresh();
    QComboBox::showPopup();
}

void BaselineBox::act(int row)
{
    const auto item = static_cast<Item>(itemData(row, ItemRole).toInt());
    const QString value = itemData(row, ValueRole).toString();
    choose(item >= Item::AskForCommit ? m_choice : item == Item::Commit ? BaselineChoice{.commit = value} : BaselineChoice{.saved = value});
    if (item == Item::AskForFile) {
        chooseFile(window(), FileChoice::Existing, "Compare with a Result", QFileInfo(m_projectFile).path(), "Results (*.json)",
            [this](const QString& path) { choose({.saved = path}); });
    } else if (item == Item::AskForCommit) {
        auto* dialog = new QInputDialog(window());
        dialog->setWindowTitle("Compare with a Commit");
        dialog->setLabelText("A branch, tag or commit. Your work tree is not touched.");
        dialog->setTextValue(m_choice.commit.isEmpty() ? "HEAD" : m_choice.commit);
        connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& ref) { choose({.commit = ref.trimmed()}); });
        openDialog(dialog);
    }
}

} // namespace gpuci::views
