#include "views/projects/signature_reader.h"

#include "core/request/project_edits.h"
#include "views/common/widgets.h"
#include "views/theme/theme.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QPointer>

namespace gpuci::views {

SignatureReader::SignatureReader(QString source, QString projectFile, Compilers compilers)
    : m_source(std::move(source))
    , m_projectFile(std::move(projectFile))
    , m_compilers(std::move(compilers))
    , m_machine(new QComboBox)
    , m_activity(plainLabel())
{
    for (const Target& target : m_compilers.targets)
        m_machine->addItem(target.name);
    m_activity->setObjectName("readingActivity");
    m_activity->setWordWrap(false);
    m_activity->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_activity->setForegroundRole(QPalette::PlaceholderText);
    auto* label = new QLabel("Read by the compiler on");
    label->setBuddy(m_machine);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_activity, 1);
    layout->addWidget(label);
    layout->addWidget(m_machine);
    for (QWidget* each : std::initializer_list<QWidget*>{label, m_machine})
        each->setHidden(isPythonFile(m_source)); // which is read here, as text
    connect(m_machine, &QComboBox::activated, this, &SignatureReader::start);
    start();
}

SignatureReader::~SignatureReader()
{
    m_compilers.work.drop();
}

void SignatureReader::start()
{
    const auto show = [label = QPointer(m_activity), name = QFileInfo(m_source).fileName()](const QString& activity) {
        if (label)
            label->setText(text("Reading {}: {}…", name, activity));
    };
    show("connecting");
    m_compilers.work.start(
        [source = m_source, file = m_projectFile, questions = m_compilers.questions, show, context = &m_compilers.work,
            target = m_compilers.targets.at(static_cast<size_t>(m_machine->currentIndex()))](const std::stop_token& stop) {
            Node document = parseYaml(projectOrTemplate(file), file);
            document.remove("benchmarks"); // one of them may be what the form is to mend
            DialogPrompter prompter(questions, stop);
            return draftBenchmarks(
                {source}, Project::read(document, QFileInfo(file).dir()), target, prompter, false, stop, [&](const QString& activity) {
                    QMetaObject::invokeMethod(context, [show, activity] { show(activity); }, Qt::QueuedConnection);
                });
        },
        [this](const std::vector<Draft>& drafts) {
            m_activity->clear();
            Q_EMIT read(drafts);
        },
        [this](const QString& error) {
            m_activity->setText("Its kernels could not be read.");
            m_activity->setToolTip(plainToolTip(error.left(2000)));
            Q_EMIT failed(error);
        });
}

} // namespace gpuci::views
