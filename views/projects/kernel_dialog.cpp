#include "views/projects/kernel_dialog.h"

#include "views/common/widgets.h"
#include "views/projects/draft_form.h"
#include "views/theme/banner.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>

namespace gpuci::views {

KernelDialog::KernelDialog(QString source, QString projectFile, std::vector<Target> compilers, std::shared_ptr<Questions> questions,
    Background& reading, QWidget* parent)
    : QDialog(parent)
    , m_source(std::move(source))
    , m_projectFile(std::move(projectFile))
    , m_compilers(std::move(compilers))
    , m_questions(std::move(questions))
    , m_reading(reading)
    , m_machine(new QComboBox)
    , m_kernel(new QComboBox)
    , m_busy(new QProgressBar)
    , m_forms(new QStackedWidget)
    , m_problem(new Banner)
{
    setWindowTitle(text("Add a Kernel from {}", QFileInfo(m_source).fileName()));
    for (const Target& target : m_compilers)
        m_machine->addItem(target.name);
    m_kernel->setObjectName("kernel");
    m_kernel->setPlaceholderText("Reading its signatures…");
    m_busy->setRange(0, 0);
    m_busy->setAccessibleName("Reading the file");
    auto* scroll = new QScrollArea;
    scroll->setWidget(m_forms);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_add = buttons->addButton("Add Benchmark", QDialogButtonBox::AcceptRole);
    m_add->setObjectName("confirm");
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);

    auto* top = new QHBoxLayout;
    for (const auto& [words, box] : {std::pair{"K&ernel", m_kernel}, {"&Read by the compiler on", m_machine}}) {
        auto* label = new QLabel(words);
        label->setBuddy(box);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        top->addWidget(label);
        top->addWidget(box, box == m_kernel ? 2 : 1);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(10);
    layout->addLayout(top);
    layout->addWidget(m_busy);
    layout->addWidget(m_problem);
    layout->addWidget(scroll, 1);
    layout->addWidget(plainLabel(text("It is added to {}.", shortPath(m_projectFile))));
    layout->addWidget(buttons);
    resize(680, 580);

    connect(m_machine, &QComboBox::activated, this, &KernelDialog::read);
    connect(m_kernel, &QComboBox::currentIndexChanged, m_forms, &QStackedWidget::setCurrentIndex);
    connect(buttons, &QDialogButtonBox::accepted, this, &KernelDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &KernelDialog::reject);
    read();
}

void KernelDialog::read()
{
    showDrafts({});
    m_busy->show();
    m_problem->showMessage(Tone::Plain, {});
    m_reading.start(
        [source = m_source, file = m_projectFile, questions = m_questions,
            target = m_compilers.at(static_cast<size_t>(m_machine->currentIndex()))](const std::stop_token& stop) {
            const Project project = Project::read(parseYaml(projectOrTemplate(file), file), QFileInfo(file).dir());
            DialogPrompter prompter(questions, stop);
            std::vector<Draft> drafts = draftBenchmarks({source}, project, target, prompter, false, stop);
            for (Draft& draft : drafts) {
                const QString wanted = draft.name;
                for (int copy = 2; std::ranges::count(project.benchmarks, draft.name, &Benchmark::name) > 0; ++copy)
                    draft.name = text("{}-{}", wanted, copy);
            }
            return drafts;
        },
        [this](const std::vector<Draft>& drafts) { showDrafts(drafts); },
        [this](const QString& error) {
            m_busy->hide();
            m_kernel->setPlaceholderText({});
            m_problem->showMessage(Tone::Bad, error.section('\n', 0, 11));
        });
}

void KernelDialog::showDrafts(const std::vector<Draft>& drafts)
{
    m_busy->hide();
    m_kernel->clear();
    qDeleteAll(m_forms->findChildren<DraftForm*>());
    QStringList kernels;
    for (const Draft& draft : drafts)
        kernels << draft.kernel;
    for (const Draft& draft : drafts) {
        QStringList others = kernels;
        others.removeAll(draft.kernel);
        m_forms->addWidget(new DraftForm(draft, others));
    }
    m_kernel->addItems(kernels);
    m_kernel->setCurrentIndex(0);
    m_add->setEnabled(!drafts.empty());
    m_add->setDefault(true);
    m_kernel->setFocus();
}

void KernelDialog::accept()
{
    try {
        addBenchmarks(m_projectFile, static_cast<DraftForm*>(m_forms->currentWidget())->draft().toYaml());
        QDialog::accept();
    } catch (const InputError& error) {
        m_problem->showMessage(Tone::Bad, text("Cannot add it: {}", error.what()));
    }
}

void KernelDialog::done(int result)
{
    m_reading.drop();
    QDialog::done(result);
}

} // namespace gpuci::views
