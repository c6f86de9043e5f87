#include "views/projects/benchmark_dialog.h"

#include "core/project/benchmark_reader.h"
#include "core/project/fields.h"
#include "core/request/project_edits.h"
#include "core/request/variant_edits.h"
#include "views/common/widgets.h"
#include "views/projects/benchmark_form.h"
#include "views/theme/banner.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QTimer>

namespace gpuci::views {
namespace {

/// Each variant with what it inherits, and the path to its own keys.
std::vector<std::pair<QStringList, Node>> mergedVariants(const Node& entry)
{
    std::vector<std::pair<QStringList, Node>> all;
    for (const QString& name : variantNames(entry)) {
        const Node& own = *nodeAt(entry, {"variants", name});
        all.emplace_back(QStringList{"variants", name}, own.kind == Node::Kind::Map ? overlay(entry, own) : entry);
    }
    return all.empty() ? std::vector{std::pair(QStringList(), entry)} : all;
}

/// The entry for `draft`, with what the user has already worked out for a kernel with the same signature.
Node following(const Node& model, const Draft& draft, const std::vector<Draft>& drafts)
{
    Node entry = entryOf(draft);
    const Node merged = mergedVariants(model).front().second;
    const Draft* other = draftOf(merged, drafts);
    if (other == nullptr || !other->hasSignatureOf(draft))
        return entry;
    const bool alike = other->block == draft.block && other->grid == draft.grid && other->shared == draft.shared;
    for (const QString& key : QStringList{"matrix", "defines", "flags", "args", "bytes", "flops"}
            + (alike ? QStringList{"block", "grid", "shared"} : QStringList()))
        if (const Node* value = merged.find(key))
            entry.set(*value);
    return entry;
}

} // namespace

BenchmarkDialog* BenchmarkDialog::forFile(const QString& source, const QString& projectFile, const Compilers& compilers, QWidget* parent)
{
    auto* reader = new SignatureReader(source, projectFile, compilers);
    auto* dialog = new BenchmarkDialog(projectFile, {}, reader, parent);
    dialog->setWindowTitle(text("Add a Benchmark from {}", QFileInfo(source).fileName()));
    connect(reader, &SignatureReader::failed, dialog,
        [dialog](const QString& error) { dialog->m_banner->showMessage(Tone::Bad, error.section('\n', 0, 11)); });
    return dialog;
}

BenchmarkDialog* BenchmarkDialog::forEntry(
    const Node& entry, const QString& projectFile, const std::optional<Compilers>& compilers, QWidget* parent)
{
    const QString source = QFileInfo(projectFile).dir().filePath(fieldText(mergedVariants(entry).back().second.find("source")));
    SignatureReader* reader = compilers && backendOfFile(source) ? new SignatureReader(source, projectFile, *compilers) : nullptr;
    auto* dialog = new BenchmarkDialog(projectFile, entry, reader, parent);
    dialog->setWindowTitle("Edit Benchmark");
    return dialog;
}

BenchmarkDialog::BenchmarkDialog(QString projectFile, std::optional<Node> written, SignatureReader* reader, QWidget* parent)
    : QDialog(parent)
    , m_projectFile(std::move(projectFile))
    , m_written(std::move(written))
    , m_entry(m_written.value_or(Node()))
    , m_kernel(new QComboBox)
    , m_pages(new QListWidget)
    , m_variantMenu(new QMenu(this))
    , m_scroll(new QScrollArea)
    , m_banner(new Banner)
{
    m_kernel->setObjectName("draftedKernel");
    m_kernel->setMinimumContentsLength(24);
    m_scroll->setWidgetResizable(true);
    m_scroll->setFrameShape(QFrame::NoFrame);
    m_scroll->setFocusPolicy(Qt::NoFocus);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* save = buttons->addButton(m_written ? "Save" : "Add Benchmark", QDialogButtonBox::AcceptRole);
    save->setObjectName("confirm");
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    auto* label = new QLabel("Start &from");
    label->setBuddy(m_kernel);

    auto* layout = new QVBoxLayout(this);
    auto* top = new QHBoxLayout;
    auto* middle = new QHBoxLayout;
    auto* bottom = new QHBoxLayout;
    layout->addLayout(top);
    layout->addLayout(middle, 1);
    layout->addLayout(bottom);
    for (QWidget* each : std::initializer_list<QWidget*>{label, m_kernel}) {
        top->addWidget(each);
        each->setHidden(m_written.has_value());
    }
    if (reader != nullptr) {
        top->addWidget(reader, 1);
        connect(reader, &SignatureReader::read, this, &BenchmarkDialog::takeDrafts);
    }
    m_ofEntry = {makeVariantList(), save};
    middle->setSpacing(12);
    middle->addWidget(m_ofEntry.first());
    auto* page = new QVBoxLayout; // with the banner, so that the list of variants never moves under the pointer
    middle->addLayout(page, 1);
    page->addWidget(m_banner);
    page->addWidget(m_scroll, 1);
    QLabel* note = plainLabel(text("It goes into {}, whose comments and other keys stay.", QFileInfo(m_projectFile).fileName()));
    note->setForegroundRole(QPalette::PlaceholderText);
    bottom->addWidget(note, 1);
    bottom->addWidget(buttons);
    save->setDefault(true);
    resize(QSize(960, 780).boundedTo(screen()->availableSize() - QSize(40, 70)));

    connect(m_kernel, &QComboBox::activated, this, &BenchmarkDialog::chooseKernel);
    connect(buttons, &QDialogButtonBox::accepted, this, &BenchmarkDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &BenchmarkDialog::reject);
    for (QWidget* each : std::as_const(m_ofEntry))
        each->setEnabled(false);
    if (m_written)
        showPage({});
}

QWidget* BenchmarkDialog::makeVariantList()
{
    const auto button = [](const QString& name, const QString& label) {
        auto* made = new QPushButton(label);
        made->setObjectName(name);
        made->setAutoDefault(false);
        return made;
    };
    m_pages->setObjectName("variantList");
    m_pages->setAccessibleName("The benchmark and its variants");
    QPushButton* add = button("addVariant", "Add &Variant");
    add->setMenu(m_variantMenu);
    m_ofVariant = {button("duplicateVariant", "D&uplicate"), button("removeVariant", "Re&move")};
    const auto follow = [this](int row) { change([&] { return variantNames(m_entry).value(row - 1); }); };
    connect(m_pages, &QListWidget::currentRowChanged, this, follow, Qt::QueuedConnection);
    connect(m_ofVariant[0], &QPushButton::clicked, this,
        [this] { change([this] { return addVariant(m_entry, m_page, *nodeAt(m_entry, {"variants", m_page})); }); });
    connect(m_ofVariant[1], &QPushButton::clicked, this, [this] {
        change([this] {
            removeVariant(m_entry, m_page);
            return QString();
        });
    });
    QWidget* list = column({m_pages, add, m_ofVariant[0], m_ofVariant[1]});
    list->layout()->setSpacing(4);
    list->setFixedWidth(10 * fontMetrics().height());
    return list;
}

void BenchmarkDialog::fillVariantMenu()
{
    const auto offer = [this](const ActionSpec& spec, const std::function<QString()>& add) {
        m_variantMenu->addAction(makeAction(this, spec, [this, add] { change(add); }));
    };
    for (QAction* old : m_variantMenu->actions())
        old->deleteLater();
    for (const Draft& draft : m_drafts)
        if (!draft.kernel.isEmpty())
            offer({"variant." + bareName(draft.kernel), "Of " + withoutMnemonic(draft.kernel)},
                [this, draft] { return addVariant(m_entry, bareName(draft.kernel), overridesFor(draft, m_entry, m_drafts)); });
    offer({"variant.other", "With &Other Settings"}, [this] {
        const QString name = addVariant(m_entry, "variant", {});
        Node variants = *m_entry.find("variants");
        Node copy = variants.children.front();
        copy.key = name;
        variants.set(copy);
        m_entry.set(variants);
        return name;
    });
}

void BenchmarkDialog::takeDrafts(const std::vector<Draft>& drafts)
{
    m_drafts = drafts;
    m_kernel->clear();
    for (const Draft& draft : drafts)
        m_kernel->addItem(draft.kernel.isEmpty() ? "The whole file" : draft.kernel);
    if (m_form == nullptr) {
        chooseKernel(0);
        return;
    }
    // Whoever is typing keeps the form that they have.
    if (const QWidget* focus = focusWidget(); focus != nullptr && m_form->isAncestorOf(focus))
        fillVariantMenu();
    else
        change([this] { return m_page; });
}

void BenchmarkDialog::chooseKernel(int index)
{
    const Draft& draft = m_drafts.at(static_cast<size_t>(index));
    const auto choose = [&] {
        std::vector<Node> entries = benchmarkEntries(m_projectFile);
        const QString name = freeName(draft.name, entries);
        const auto fits = [&](const Node& entry) {
            const Draft* other = draftOf(mergedVariants(entry).front().second, m_drafts);
            return other != nullptr && other->hasSignatureOf(draft);
        };
        if (m_drafted)
            entries.insert(entries.begin(), m_entry);
        const auto model = std::ranges::find_if(entries, fits);
        m_drafted = draft;
        m_drafted->name = name;
        m_drafted->guessed = draft.guessed && (model == entries.end() || toYaml(*model) == toYaml(m_entry));
        m_entry = model != entries.end() ? following(*model, *m_drafted, m_drafts) : entryOf(*m_drafted);
        return QString();
    };
    if (change(choose) && m_drafted->guessed)
        m_banner->showMessage(Tone::Doubtful,
            isPythonFile(draft.source)
                ? "The sizes are placeholders, since a signature does not give them. Check them."
                : "The sizes and the launch are placeholders, since a signature does not say how they relate. Check them.");
}

bool BenchmarkDialog::change(const std::function<QString()>& edit)
{
    try {
        if (m_form != nullptr) {
            m_entry = m_form->edited();
            m_page = m_form->variant();
        }
        showPage(edit());
        return true;
    } catch (const InputError& error) {
        showProblem(error);
        return false;
    }
}

void BenchmarkDialog::showPage(const QString& variant)
{
    m_page = variant;
    const QStringList names = variantNames(m_entry);
    const QSignalBlocker quiet(m_pages);
    m_pages->clear();
    m_pages->addItem(names.isEmpty() ? "The benchmark" : "All variants");
    for (const QString& name : names)
        m_pages->addItem("    " + name);
    m_pages->setCurrentRow(static_cast<int>(names.indexOf(variant)) + 1);
    m_scroll->setWidget(m_form = new BenchmarkForm(m_entry, variant, m_drafts));
    m_banner->showMessage(
        Tone::Plain, variant.isEmpty() ? "" : "What is left empty here is the same as for all variants, and shows in grey.");
    for (QWidget* each : std::as_const(m_ofEntry))
        each->setEnabled(true);
    for (QPushButton* button : std::as_const(m_ofVariant))
        button->setEnabled(!variant.isEmpty());
    fillVariantMenu();
}

void BenchmarkDialog::showProblem(const InputError& error)
{
    const FieldError problem(error);
    const QString page = !problem.path ? m_page : problem.path->value(0) == "variants" ? problem.path->value(1) : QString();
    if (page != m_page && (page.isEmpty() || variantNames(m_entry).contains(page)))
        showPage(page);
    const QSignalBlocker quiet(m_pages);
    m_pages->setCurrentRow(static_cast<int>(variantNames(m_entry).indexOf(m_page)) + 1);
    m_banner->showMessage(Tone::Bad, capitalised(problem.message));
    if (const FormField* field = problem.path && m_form != nullptr ? m_form->fieldAt(*problem.path) : nullptr) {
        field->markWrong(problem.message);
        QTimer::singleShot(0, field->widget(), [this, widget = field->widget()] { m_scroll->ensureWidgetVisible(widget); });
    }
}

/// What the project's reader would pass, and only a run would refuse.
void BenchmarkDialog::requireComplete() const
{
    for (const auto& [path, merged] : mergedVariants(m_entry)) {
        const auto placeOfKey = [&](const QString& key) {
            return placeOf(nodeAt(m_entry, path + QStringList{key}) != nullptr ? path + QStringList{key} : QStringList{key});
        };
        if (const QString source = fieldText(merged.find("source"));
            merged.find("run") == nullptr && !QFileInfo(QFileInfo(m_projectFile).dir(), source).isFile())
            throw InputError(placeOfKey("source"),
                source.isEmpty() ? "name the file that holds the kernel" : text("there is no file {} in the project's folder", source));
        const Draft* draft = draftOf(merged, m_drafts);
        for (const QString key : {"block", "grid"})
            if (draft != nullptr && !isPythonFile(draft->source) && merged.find(key) == nullptr
                && (draft->grid.isEmpty() || splitList(draft->grid).size() > 1))
                throw InputError(placeOf(path + QStringList{key}),
                    text("give the {} a size for each axis: the source does not show how much of the work one block does", key));
        if (draft == nullptr || merged.find("matrix") != nullptr) // with a sweep, the reader checks the names
            continue;
        QStringList known = deviceFactNames;
        for (const auto& argument : draft->arguments)
            known << argument.name;
        for (const QString key : {"block", "grid"})
            if (const Node* sizes = merged.find(key))
                for (const QString& size : asTexts(*sizes))
                    for (const QString& axis : splitList(size))
                        Expression{axis, placeOfKey(key)}.validate(known);
    }
}

void BenchmarkDialog::accept()
{
    if (!change([this] { return m_page; }))
        return;
    try {
        requireComplete();
        if (m_written) {
            replaceBenchmark(m_projectFile, *m_written, withPlaces(m_entry));
        } else {
            // The note that they are placeholders only stands while they are.
            Draft draft = *m_drafted;
            draft.guessed = draft.guessed && fieldText(m_entry.find("args")) == fieldText(entryOf(draft).find("args"));
            addBenchmark(m_projectFile, draft.toYaml(false), withPlaces(m_entry));
        }
        QDialog::accept();
    } catch (const InputError& error) {
        showProblem(error);
    }
}

} // namespace gpuci::views
