#include "views/projects/benchmark_form.h"

#include "core/project/benchmark_reader.h"
#include "core/request/variant_edits.h"
#include "views/theme/theme.h"

#include <QGridLayout>
#include <QLabel>

namespace gpuci::views {

BenchmarkForm::BenchmarkForm(Node entry, QString variant, const std::vector<Draft>& drafts)
    : m_entry(std::move(entry))
    , m_variant(std::move(variant))
    , m_own(*nodeAt(m_entry, ownPath()))
    , m_merged(m_variant.isEmpty() || m_own.kind != Node::Kind::Map ? m_entry : overlay(m_entry, m_own))
    , m_grid(new QGridLayout(this))
{
    m_grid->setContentsMargins(0, 0, 8, 0);
    m_grid->setVerticalSpacing(4);
    m_grid->setHorizontalSpacing(10);
    m_grid->setColumnStretch(1, 1);
    m_grid->setColumnStretch(3, 1);
    const Node* variants = m_entry.find("variants");
    const auto runs = [](const Node& each) { return each.find("run") != nullptr; };
    if (runs(m_merged) || (m_variant.isEmpty() && variants != nullptr && std::ranges::any_of(variants->children, runs)))
        addProgramKeys();
    else
        addKernelKeys(drafts);
    addFields({{"threshold", "Threshold", "The project's, or 2%"}, {"timeout", "Timeout", "The project's, or 120 s"}});
    m_name = &m_fields.front().second;
    m_grid->setRowStretch(m_grid->rowCount(), 1);
}

void BenchmarkForm::addKernelKeys(const std::vector<Draft>& drafts)
{
    using enum FieldKind;
    const QStringList variants = variantNames(m_entry);
    const bool isPython = isPythonFile(fieldText(m_merged.find("source")));
    QStringList kernels;
    std::ranges::transform(drafts, std::back_inserter(kernels), &Draft::kernel);
    QStringList references = variants + kernels;
    references.removeIf([&](const QString& each) {
        return each.isEmpty() || (variants.isEmpty() && each == fieldText(m_merged.find(isPython ? "call" : "kernel")));
    });
    const Draft* draft = draftOf(m_merged, drafts);
    if (draft == nullptr && !variants.isEmpty() && m_entry.find("variants")->children.front().kind == Node::Kind::Map
        && m_variant.isEmpty())
        draft = draftOf(overlay(m_entry, m_entry.find("variants")->children.front()), drafts);

    addFields({{"name", "&Name", "Shown in results"}, {"source", "Source", "A .cu, .hip, .cl or .py file"}});
    if (isPython) {
        addFields({{"call", "&Function", variants.isEmpty() ? "None: the file runs as it is" : "Each variant's own", Word, kernels},
            {"inputs", "&Inputs from", "A function; or give arguments below"}});
        addFields({{"argv", "Script's arguments", "Such as --size, 1024", List}, {"reference", "KernelBench problem", "None"}});
    } else {
        addFields({{"kernel", "&Kernel", variants.isEmpty() ? "Every kernel in the file" : "Each variant's own", Word, kernels},
            {"call", "Or call", "A host function that launches it"}});
    }
    addMap("Sweep", "matrix");
    addFields({{"tune", "Axes to tune", "None; or such as BM, BN", List}});
    addMap("Arguments", "args", draft);
    if (!isPython) {
        addHeading("Launch");
        addFields({{"block", "&Block", "Threads, such as 16, 16", Values}, {"grid", "&Grid", "Blocks, such as ceil(N / 256)", Values}});
        addFields({{"shared", "Shared memory", "Dynamic, in bytes"}, {"cluster", "Cluster", "Blocks in one; for CUDA", Values}});
    }
    addHeading("Check");
    addFields({{"check.against", "&Check against", "Nothing, so it is unchecked", Value, references},
        {"relative_to", "Speed relative to", "No variant", Word, variants, false}});
    addFields({{"check.rtol", "Relative tolerance", "By the type"}, {"check.atol", "Absolute tolerance", "By the type"}});
    if (!isPython) {
        addMap("Build", "defines");
        addFields({{"flags", "Compiler flags", "Such as --use_fast_math", Value}, {"libs", "Libraries", "Such as cublas", List}});
    }
    addHeading("Measuring");
    addFields({{"bytes", "B&ytes moved", "For the bandwidth, such as 12 * N"}, {"flops", "&Operations", "For FLOP/s, such as 2 * N"}});
    addFields({{"cache", "Cache", "By default: cold", Word, {"cold", "warm"}, false},
        {"regime", "Regime", "By default: burst", Word, {"burst", "sustained"}, false}});
}

void BenchmarkForm::addProgramKeys()
{
    using enum FieldKind;
    addFields({{"name", "&Name", "Shown in results"}, {"files", "&Files", "What to send", List}});
    addFields({{"build", "&Build", "A command that runs once"}});
    addFields({{"run", "&Run", "The command to time"}});
    addMap("Sweep", "matrix");
    addFields({{"tune", "Axes to tune", "None; or such as BM, BN", List}});
    addHeading("Check");
    addFields({{"check.contains", "Output &contains", "Any output"},
        {"relative_to", "Speed relative to", "No variant", Word, variantNames(m_entry), false}});
    addFields({{"check.golden", "&Golden file", "None"}, {"check.tolerance", "Its tolerance", "Exact"}});
    addHeading("Measuring");
}

void BenchmarkForm::addHeading(const QString& title)
{
    auto* label = new QLabel(title);
    label->setFont(bold(font()));
    label->setContentsMargins(0, 8, 0, 0);
    m_grid->addWidget(label, m_grid->rowCount(), 0, 1, 4);
}

void BenchmarkForm::addFields(const std::vector<Spec>& specs)
{
    const int row = m_grid->rowCount();
    int column = 0;
    for (const Spec& spec : specs) {
        if (!m_variant.isEmpty() && (spec.path == "relative_to" || spec.path == "regime"))
            continue;
        const QStringList path = spec.path.split('.');
        const bool ownName = !m_variant.isEmpty() && spec.path == "name";
        const QString own = ownName ? m_variant : fieldText(nodeAt(m_own, path));
        const QString inherited = m_variant.isEmpty() || !own.isEmpty() ? QString() : fieldText(nodeAt(m_merged, path));
        const FormField& field =
            m_fields.emplace_back(spec, FormField(spec.path, own, inherited.isEmpty() ? spec.hint : inherited, spec.choices, spec.free))
                .second;
        // One word would lose a list's bounds.
        if (spec.kind == FieldKind::Word && nodeAt(m_own, path) != nullptr && !nodeAt(m_own, path)->children.empty()) {
            field.widget()->setEnabled(false);
            field.widget()->setToolTip("It has several parts. Change it in the project file.");
        }
        auto* label = new QLabel(spec.label);
        label->setBuddy(field.widget());
        m_grid->addWidget(label, row, column);
        m_grid->addWidget(field.widget(), row, column + 1, 1, specs.size() == 1 ? 3 : 1);
        column += 2;
    }
}

void BenchmarkForm::addMap(const QString& title, const QString& key, const Draft* draft)
{
    const auto mapIn = [&](const Node& parent) {
        const Node* found = parent.find(key);
        return found != nullptr && found->kind == Node::Kind::Map ? *found : Node{.kind = Node::Kind::Map, .key = key};
    };
    Node offers = draft != nullptr ? mapIn(entryOf(*draft)) : Node();
    for (const Node& inherited : mapIn(m_merged).children)
        offers.set(inherited);
    QMap<QString, QString> types;
    for (const DraftArgument& argument : draft != nullptr ? draft->arguments : std::vector<DraftArgument>())
        types[argument.name] = QString(argument.type).remove(" __restrict__");
    addHeading(title);
    m_grid->addWidget(m_maps.emplace_back(new MapEditor(mapIn(m_own), offers.children, types)), m_grid->rowCount(), 0, 1, 4);
}

void BenchmarkForm::write(Node& own, const Spec& spec, const FormField& field) const
{
    const QStringList path = spec.path.split('.');
    // A variant's check replaces the benchmark's, so it starts as a copy.
    const Node* group = own.find(path.first()) != nullptr ? own.find(path.first()) : m_merged.find(path.first());
    Node holder = path.size() == 1 ? own : group != nullptr ? *group : Node{.kind = Node::Kind::Map, .key = path.first()};
    if (field.text().isEmpty())
        holder.remove(path.last());
    else
        holder.set(fieldNode(field.text(), spec.kind, ownPath() + path));
    if (path.size() == 1)
        own = holder;
    else
        holder.children.empty() ? own.remove(path.first()) : own.set(holder);
}

Node BenchmarkForm::edited() const
{
    Node own = m_own;
    for (const auto& [spec, field] : m_fields)
        if (field.touched() && (m_variant.isEmpty() || &field != m_name))
            write(own, spec, field);
    for (const MapEditor* editor : m_maps) {
        const Node map = editor->edited(ownPath());
        if (const Node* before = own.find(map.key); !map.children.empty())
            own.set(map);
        else if (before != nullptr && !before->children.empty())
            own.remove(map.key);
    }
    if (m_variant.isEmpty())
        return own;
    Node entry = m_entry;
    Node variants = *entry.find("variants");
    variants.set(own);
    entry.set(variants);
    if (variant() != m_variant) {
        if (variant().isEmpty() || variants.find(variant()) != nullptr)
            throw InputError(placeOf(ownPath() + QStringList{"name"}), "each variant needs a name of its own");
        renameVariant(entry, m_variant, variant());
    }
    return entry;
}

const FormField* BenchmarkForm::fieldAt(const QStringList& path) const
{
    const QStringList own = path.mid(ownPath().size());
    for (const MapEditor* editor : m_maps)
        if (own.value(0) == editor->key())
            return editor->fieldAt(own.mid(1));
    const auto shared = [&](const std::pair<Spec, FormField>& each) {
        const QStringList keys = each.first.path.split('.');
        return std::ranges::mismatch(keys, own).in1 - keys.begin();
    };
    const auto nearest = std::ranges::max_element(m_fields, {}, shared);
    return shared(*nearest) > 0 || own.isEmpty() ? &nearest->second : nullptr;
}

} // namespace gpuci::views
