#include "views/running/settings_dialog.h"

#include "core/format/wording.h"
#include "core/project/fields.h"
#include "views/common/widgets.h"
#include "views/theme/banner.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QRandomGenerator>

namespace gpuci::views {
namespace {

/// Its text is read by the rules of the flag with the same name. Without a hint, it is a check box.
/// The regime's hint lists its choices.
struct Setting {
    const char* name;
    const char* label;
    const char* hint;
    void (*apply)(const Node&, RunOrder&);
};

const std::array<Setting, 11> settings{{
    {"processes", "&Processes", "5, enough for a verdict",
        [](const Node& node, RunOrder& order) { order.settings.processes = asCount(node, 1); }},
    {"runs", "Timed &runs in each", "As many as it takes",
        [](const Node& node, RunOrder& order) { order.settings.runs = asCount(node, 1); }},
    {"warmup", "&Warm-up runs", "Until the time settles",
        [](const Node& node, RunOrder& order) { order.settings.warmup = asCount(node, 0); }},
    {"timeout", "Time&out", "The project's, or 120 s", [](const Node& node, RunOrder& order) { order.settings.timeout = asSeconds(node); }},
    {"threshold", "&Threshold", "The project's, or 2%",
        [](const Node& node, RunOrder& order) { order.settings.threshold = asPercent(node); }},
    {"regime", "Re&gime", "The project's,burst,sustained",
        [](const Node& node, RunOrder& order) { order.settings.regime = asRegime(node); }},
    {"param", "Only these &values", "Such as N=4096, variant=tiled",
        [](const Node& node, RunOrder& order) {
            for (const QString& param : node.value.split(',', Qt::SkipEmptyParts))
                order.selection.params << param.trimmed();
            if (order.selection.params.filter("=") != order.selection.params)
                throw InputError("write each value as NAME=VALUE");
        }},
    {"stored", "Compare with a baseline's &stored numbers, without running it again", nullptr,
        [](const Node& node, RunOrder& order) { order.baseline.stored = asBool(node); }},
    {"fail-fast", "Stop at the first &failure", nullptr, [](const Node& node, RunOrder& order) { order.settings.failFast = asBool(node); }},
    {"no-shortcut", "Measure &identical code on both sides", nullptr,
        [](const Node& node, RunOrder& order) { order.settings.skipIdenticalCode = !asBool(node); }},
    {"sanitize", "Saniti&ze: look for bad memory accesses and races in CUDA kernels first", nullptr,
        [](const Node& node, RunOrder& order) { order.settings.sanitize = asBool(node); }},
}};

void apply(const Setting& setting, const QString& value, RunOrder& order)
{
    if (!value.isEmpty())
        setting.apply({.kind = Node::Kind::Scalar, .key = setting.name, .value = value}, order);
}

QString valueIn(const QDialog& dialog, const Setting& setting)
{
    if (setting.hint == nullptr)
        return dialog.findChild<QCheckBox*>(setting.name)->isChecked() ? "true" : "";
    if (const auto* box = dialog.findChild<QComboBox*>(setting.name))
        return box->currentIndex() > 0 ? box->currentText() : "";
    return dialog.findChild<QLineEdit*>(setting.name)->text().trimmed();
}

} // namespace

QDialog* settingsDialog(const QString& projectFile, QWidget* parent)
{
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("settingsDialog");
    dialog->setWindowTitle("Run Settings");
    dialog->setMinimumWidth(480);
    auto* form = new QFormLayout(dialog);
    form->addRow(plainLabel("These apply to this project's runs in the window. An empty field keeps its default."));
    for (const Setting& setting : settings) {
        const QString value = remembered().value(projectKey(projectFile, setting.name)).toString();
        if (setting.hint == nullptr) {
            auto* box = new QCheckBox(setting.label);
            box->setObjectName(setting.name);
            box->setChecked(!value.isEmpty());
            form->addRow(box);
        } else if (QLatin1String(setting.name) == "regime") {
            auto* box = new QComboBox;
            box->setObjectName(setting.name);
            box->addItems(QString(setting.hint).split(','));
            box->setCurrentText(value);
            form->addRow(setting.label, box);
        } else {
            auto* line = new QLineEdit(value);
            line->setObjectName(setting.name);
            line->setPlaceholderText(setting.hint);
            form->addRow(setting.label, line);
        }
    }
    auto* problem = new Banner;
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    form->addRow(problem);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=] {
        try {
            RunOrder trial;
            for (const Setting& setting : settings)
                apply(setting, valueIn(*dialog, setting), trial);
            for (const Setting& setting : settings)
                remembered().setValue(projectKey(projectFile, setting.name), valueIn(*dialog, setting));
            dialog->accept();
        } catch (const InputError& error) {
            problem->showMessage(Tone::Bad, error.what());
        }
    });
    return dialog;
}

void applySettings(const QString& projectFile, RunOrder& order)
{
    order.settings.seed = QRandomGenerator::global()->generate();
    // Any run in the window may be saved as a baseline afterwards.
    order.settings.processes = processesForVerdict;
    for (const Setting& setting : settings)
        apply(setting, remembered().value(projectKey(projectFile, setting.name)).toString(), order);
}

QString commandOf(const RunOrder& order)
{
    const QFileInfo config(order.selection.config);
    QStringList words{order.tuning ? "tune" : order.range ? "bisect" : order.settings.profile ? "profile" : "test"};
    const auto add = [&](const QString& flag, const QStringList& values) {
        for (const QString& value : values)
            if (!value.isEmpty())
                words << flag << value;
    };
    for (const QString& subject : order.selection.subjects)
        words << (QDir::isAbsolutePath(subject) ? config.dir().relativeFilePath(subject) : subject);
    if (config.baseName() != "gpuci")
        add("-c", {config.fileName()});
    add("--kernel", {order.selection.kernel});
    add("-t", order.selection.targets);
    add("--baseline", {order.baseline.saved});
    add("--against", {order.baseline.commit});
    add("--processes", {QString::number(order.settings.processes)});
    add("--param", order.selection.params);
    for (const char* name : {"runs", "warmup", "timeout", "regime"})
        add(QString("--") + name, {remembered().value(projectKey(order.selection.config, name)).toString()});
    if (order.settings.threshold && !order.tuning)
        add("--threshold", {text("{:g}", 100 * *order.settings.threshold)});
    if (const std::optional<TuningLimits>& limits = order.tuning) {
        add("--evaluations", {limits->evaluations ? QString::number(*limits->evaluations) : QString()});
        add("--budget", {limits->seconds ? numberText(*limits->seconds) : QString()});
    }
    if (order.range)
        words << "--good" << order.range->good << "--bad" << order.range->bad;
    for (const auto& [flag, on] :
        {std::pair{"--stored", order.baseline.stored && !order.baseline.saved.isEmpty()}, {"--fail-fast", order.settings.failFast},
            {"--no-shortcut", !order.settings.skipIdenticalCode}, {"--sanitize", order.settings.sanitize}})
        if (on)
            words << flag;
    return commandFor(words);
}

} // namespace gpuci::views
