#include "core/kernels/build/binding.h"

#include "kernels/harness/elements.h"

#include <QRegularExpression>
#include <QtEndian>

namespace gpuci {
namespace {

using harness::Role;

constexpr quint64 assumedCount = 1 << 20;
constexpr quint64 mostElements = 1ULL << 48;

bool isCount(const FunctionParameter& parameter)
{
    return parameter.passing == Passing::Value && !parameter.isEnum && parameter.element >= Element::I32
        && parameter.element <= Element::U64 && parameter.bytes == sizeOf(parameter.element);
}

bool isBuffer(const FunctionParameter& parameter)
{
    return parameter.passing != Passing::Value && parameter.passing != Passing::Supplied;
}

QString elementName(Element element)
{
    return elementNames[static_cast<qsizetype>(element)];
}

quint64 scalarBits(const FunctionParameter& parameter, const Expression& expression, const Parameters& scope)
{
    const Element element = parameter.element;
    bool exact = false; // a double cannot hold every 64-bit integer
    const quint64 literal = expression.text.toULongLong(&exact);
    if (exact && !isFloat(element) && literal <= largest(element))
        return literal;
    const double value = expression.evaluate(scope);
    const quint64 bits = encode(element, value);
    if (isFloat(element) ? !std::isfinite(decode(element, &bits)) : decode(element, &bits) != value)
        throw InputError(
            expression.where, text("{} is {}, which does not fit its type, {}", parameter.name, numberText(value), parameter.type));
    return bits;
}

/// Something that the user has yet to say.
struct Gap {
    QString name;
    QString flag;
    QString yaml;
};

class Binder {
public:
    Binder(const Loaded& loaded, const Variant& variant, const Parameters& scope, const Payload& payload)
        : m_loaded(loaded)
        , m_parameters(loaded.function.parameters)
        , m_variant(variant)
        , m_spec(kernelOf(variant))
        , m_payload(payload)
        , m_isKernel(!m_spec.isCall())
    {
        m_bound.scope = scope;
    }

    Binding run()
    {
        using Kind = harness::Launch::Kind;
        harness::Launch& launch = m_bound.launch;
        launch.kind = m_isKernel ? Kind::Kernel : m_spec.subject == KernelSpec::Subject::Call ? Kind::Call : Kind::HostCall;
        launch.module = m_loaded.modulePath.toStdString();
        launch.entry = m_loaded.function.symbol.toStdString();
        launch.initArguments = m_loaded.initPositions;
        refuseStrayArguments();
        findCount();
        for (const FunctionParameter& parameter : m_parameters)
            launch.arguments.push_back(isBuffer(parameter) ? pointer(parameter) : value(parameter));
        for (size_t i = 0; i < m_loaded.symbols.size(); ++i)
            launch.symbols.push_back(symbol(m_loaded.symbols[i], m_spec.symbols.at(i)));
        if (m_isKernel)
            chooseGeometry(launch.geometry);
        refuseGaps();
        if (!m_sized.isEmpty())
            m_bound.assumptions << text("{} {} {} elements", m_sized.join(", "), m_sized.size() > 1 ? "hold" : "holds", m_countName);
        return std::move(m_bound);
    }

private:
    const ArgSpec* specFor(const QString& name) const
    {
        const auto found = std::ranges::find(m_spec.args, name, &ArgSpec::name);
        return found == m_spec.args.end() ? nullptr : &*found;
    }

    void refuseStrayArguments() const
    {
        QStringList names;
        for (const FunctionParameter& parameter : m_parameters)
            names << parameter.name;
        const std::vector<Expression> expressions = m_spec.expressions();
        for (const ArgSpec& spec : m_spec.args) {
            const bool usedAsName =
                std::ranges::any_of(expressions, [&](const Expression& each) { return each.names().contains(spec.name); });
            if (!spec.inherited && !usedAsName && !names.contains(spec.name))
                throw InputError(spec.where,
                    text("there is no parameter named {}.{} The parameters are: {}.", spec.name, suggestion(spec.name, names),
                        names.join(", ")));
        }
    }

    /// Puts the scalars in scope. A lone integer parameter is the number of elements.
    void findCount()
    {
        const auto define = [this](const QString& name, double value) {
            if (findParameter(m_bound.scope, name) == nullptr)
                m_bound.scope.push_back({name, numberText(value)});
        };
        const auto count = std::ranges::find_if(m_parameters, isCount);
        const bool lone = std::ranges::count_if(m_parameters, isCount) == 1 && !(m_loaded.usage.secondAxis && m_spec.grid.empty());
        if (lone && specFor(count->name) == nullptr) {
            const QString* fromMatrix = findParameter(m_bound.scope, count->name);
            m_bound.assumptions << text("{} = {}", count->name, fromMatrix != nullptr ? *fromMatrix : QString::number(assumedCount));
            define(count->name, assumedCount);
        }
        for (size_t pass = 0; pass < 2; ++pass) // a scalar may use one that is written after it
            for (const ArgSpec& spec : m_spec.args)
                if (spec.value.size() == 1 && known(spec.value.front()))
                    define(spec.name, spec.value.front().evaluate(m_bound.scope));
        if (lone) {
            const ArgSpec* spec = specFor(count->name);
            m_countName = count->name;
            m_count = spec != nullptr && spec->value.size() == 1 ? spec->value.front() : Expression{count->name, m_variant.where};
        }
    }

    bool known(const Expression& expression) const
    {
        return std::ranges::all_of(
            expression.names(), [this](const QString& name) { return findParameter(m_bound.scope, name) != nullptr; });
    }

    harness::Argument value(const FunctionParameter& parameter)
    {
        harness::Argument argument;
        if (parameter.passing == Passing::Supplied) {
            argument.bytes.resize(sizeof(void*));
            return argument;
        }
        static const QRegularExpression imageOrSampler(R"(\b(image[123]d\w*|sampler)_t$)");
        if (m_isKernel && traitsOf(m_variant.backend).compiledByDriver && parameter.type.contains(imageOrSampler))
            throw InputError(m_variant.where,
                text("cannot make a value for {} ({}): OpenCL images and samplers are not supported. Time a host program that makes "
                     "them, with run in gpuci.yml.",
                    parameter.name, parameter.type));
        if (parameter.element == Element::Opaque)
            throw InputError(m_variant.where,
                text("cannot make a value for {} ({}), which is passed by value. {}", parameter.name, parameter.type,
                    traitsOf(m_variant.backend).compiledByDriver
                        ? "Wrap the kernel in one that takes its fields."
                        : "Write a host function that builds it and launches the kernel, and time that: "
                          "{source: FILE, call: FUNCTION} in gpuci.yml."));
        const ArgSpec* spec = specFor(parameter.name);
        if (spec != nullptr && spec->value.empty())
            throw InputError(spec->where, text("{} is a scalar ({}), so it takes a number", parameter.name, parameter.type));
        std::vector<Expression> values = spec != nullptr ? spec->value : std::vector<Expression>();
        if (values.empty() && m_count && parameter.name == m_countName) {
            values = {*m_count};
        } else if (values.empty() && isFloat(parameter.element)) {
            values = {{"1"}};
            m_bound.assumptions << parameter.name + " = 1";
        } else if (values.empty()) {
            const QString example = isCount(parameter) ? "1024" : "0";
            m_gaps.push_back({parameter.name, text("--arg {}={}", parameter.name, example), text("{}: {}", parameter.name, example)});
            return argument;
        }

        const size_t size = sizeOf(parameter.element);
        const size_t lanes = parameter.bytes / size;
        if (values.size() > lanes || (values.size() > 1 && values.size() < std::min<size_t>(lanes, 3)))
            throw InputError(
                values.front().where, text("{} ({}) takes {} numbers, not {}", parameter.name, parameter.type, lanes, values.size()));
        QStringList shown;
        for (size_t lane = 0; lane < lanes; ++lane) {
            const quint64 bits = qToLittleEndian(scalarBits(parameter, values[std::min(lane, values.size() - 1)], m_bound.scope));
            argument.bytes.append(reinterpret_cast<const char*>(&bits), size);
            shown << numberText(values[std::min(lane, values.size() - 1)].evaluate(m_bound.scope));
        }
        m_bound.inputs.push_back({parameter.name, shown.join(',')});
        return argument;
    }

    harness::Argument pointer(const FunctionParameter& parameter)
    {
        const ArgSpec unwritten;
        const ArgSpec& spec = specFor(parameter.name) != nullptr ? *specFor(parameter.name) : unwritten;
        harness::Argument argument;
        if (spec.null) {
            argument.bytes.resize(sizeof(void*));
            m_bound.inputs.push_back({parameter.name, "null"});
            return argument;
        }
        if (!spec.value.empty())
            throw InputError(spec.where,
                text("{0} is a pointer ({1}). Write {0}: {{size: ...}}, or --arg {0}.size=...", parameter.name, parameter.type));
        if (parameter.passing == Passing::PointerToPointer)
            throw InputError(m_variant.where,
                text("cannot fill {} ({}) with pointers. Pass null, or time a host function that builds it, with call.", parameter.name,
                    parameter.type));

        const bool fromFile = spec.fill && spec.fill->kind == FillSpec::Kind::File;
        const bool local = parameter.passing == Passing::Local;
        if (!spec.size && !fromFile && (!m_count || local)) {
            const QString example = local ? "256" : sizeExample();
            m_gaps.push_back({parameter.name + "'s size", text("--arg '{}.size={}'", parameter.name, example),
                text("{}: {{size: {}}}", parameter.name, example)});
            return argument;
        }
        if (!spec.size && !fromFile)
            m_sized << parameter.name;
        if (!m_gaps.empty() && spec.size && !known(*spec.size))
            return argument; // it waits on a value that is already asked for
        const auto size = spec.size ? spec.size : fromFile ? std::nullopt : m_count;
        const quint64 count = size ? size->count(m_bound.scope, "the size of " + parameter.name, 1, mostElements) : 0;
        if (local)
            argument.localBytes = count * std::max<quint64>(parameter.bytes, 1);
        else
            argument.buffer = buffer(parameter, spec, count);
        return argument;
    }

    QString sizeExample() const
    {
        QStringList counts;
        for (const FunctionParameter& parameter : m_parameters)
            if (isCount(parameter))
                counts << parameter.name;
        return counts.isEmpty() ? "1048576" : counts.first() + '*' + counts.value(1, counts.first());
    }

    /// `count` is in units of what the parameter points to; 0 leaves it to the file.
    harness::Buffer buffer(const FunctionParameter& parameter, const ArgSpec& spec, quint64 count)
    {
        const FillSpec fill = spec.fill.value_or(FillSpec());
        const Role role = spec.role.value_or(parameter.passing == Passing::ConstPointer ? Role::In : Role::InOut);
        const Element element = spec.type.value_or(parameter.element);
        if (element == Element::Opaque && !spec.type && role != Role::Out && fill.kind != FillSpec::Kind::File && fill.low.text != "0")
            m_gaps.push_back({text("what {} ({}) holds", parameter.name, parameter.type), text("--arg {}.type=float", parameter.name),
                text("{}: {{type: float}}", parameter.name)});
        if (parameter.bytes % sizeOf(element) != 0)
            throw InputError(spec.where,
                text("{} points to {} bytes, which is no whole number of {}", parameter.name, parameter.bytes, elementName(element)));
        count *= std::max<quint64>(parameter.bytes / sizeOf(element), 1);

        harness::Buffer made{parameter.name.toStdString(), element, count, role, {}};
        QString recipe;
        if (fill.kind == FillSpec::Kind::File) {
            const DataFile& file = m_payload.data(fill.file);
            made = bufferFromFile(file, parameter.name, element, spec.where);
            if (count > made.count)
                throw InputError(spec.where, text("{} needs {} elements, but {} has {}", parameter.name, count, fill.file, made.count));
            made.count = count > 0 ? count : made.count;
            made.role = role;
            m_bound.data.push_back(&file.bundle);
            recipe = "from " + file.bundle.name();
        } else {
            recipe = generate(made, fill);
        }
        if (role == Role::In || role == Role::InOut)
            m_bound.inputs.push_back({parameter.name, text("{}[{}] {}", elementName(element), made.count, recipe)});
        return made;
    }

    QString generate(harness::Buffer& buffer, const FillSpec& spec) const
    {
        using Kind = harness::Fill::Kind;
        harness::Fill& fill = buffer.fill;
        if (!isFloat(buffer.element))
            fill.high = static_cast<double>(std::min<quint64>(buffer.count - 1, largest(buffer.element)));
        if (spec.kind == FillSpec::Kind::Random)
            return "random";
        if (spec.kind == FillSpec::Kind::Index) {
            fill.kind = Kind::Index;
            return "index";
        }
        const FunctionParameter fitting{
            QString::fromStdString(buffer.name) + "'s fill", elementName(buffer.element), Passing::Value, buffer.element};
        scalarBits(fitting, spec.low, m_bound.scope);
        fill.low = spec.low.evaluate(m_bound.scope);
        if (spec.kind == FillSpec::Kind::Constant) {
            fill.kind = Kind::Constant;
            return "all " + numberText(fill.low);
        }
        scalarBits(fitting, spec.high, m_bound.scope);
        fill.high = spec.high.evaluate(m_bound.scope);
        if (fill.high < fill.low)
            throw InputError(spec.low.where, "min is above max. Swap them.");
        return text("from {} to {}", numberText(fill.low), numberText(fill.high));
    }

    harness::Buffer symbol(FunctionParameter variable, ArgSpec spec)
    {
        const std::string symbol = variable.name.toStdString();
        if (spec.value.size() > 1 || spec.size)
            throw InputError(spec.where, text("{} takes one number or a fill; its size is the one it was declared with", spec.name));
        if (!spec.value.empty())
            spec.fill = FillSpec{.kind = FillSpec::Kind::Constant, .low = spec.value.front()};
        variable.name = spec.name;
        harness::Buffer made = buffer(variable, spec, 1);
        made.name = symbol;
        return made;
    }

    void chooseGeometry(harness::Geometry& geometry)
    {
        if (!m_gaps.empty() && !std::ranges::all_of(m_spec.grid, [this](const Expression& size) { return known(size); }))
            return;
        for (size_t axis = 0; axis < m_spec.grid.size(); ++axis)
            geometry.grid.at(axis) = static_cast<quint32>(m_spec.grid[axis].count(m_bound.scope, "grid", 1, INT_MAX));
        for (size_t axis = 0; axis < m_spec.block.size(); ++axis)
            geometry.block.at(axis) = static_cast<quint32>(m_spec.block[axis].count(m_bound.scope, "block", 1, 1 << 20));
        geometry.cooperative = m_spec.cooperative;
        if (m_spec.shared)
            geometry.sharedBytes = m_spec.shared->count(m_bound.scope, "shared", 0, INT_MAX);
        else if (m_loaded.usage.dynamicShared)
            m_gaps.push_back({"its bytes of dynamic shared memory", "--shared 1024", "shared: 1024"});

        if (m_spec.block.empty() && m_loaded.usage.secondAxis)
            m_gaps.push_back({"the block", "--block 16,16", "block: [16, 16]"});
        if (!m_spec.grid.empty()) {
            if (m_spec.block.empty())
                m_bound.assumptions << "up to 256 threads a block";
        } else if (m_count && m_spec.block.size() <= 1) {
            geometry.threads = m_count->count(m_bound.scope, m_countName, 1, 1ULL << 38);
            m_bound.assumptions << "one thread for each of " + m_countName;
        } else if (std::ranges::none_of(m_parameters, isBuffer)) {
            geometry.block[0] = std::max(geometry.block[0], 1U);
            m_bound.assumptions << (m_spec.block.empty() ? "one thread" : "one block");
        } else {
            const bool plane = m_loaded.usage.secondAxis || m_spec.block.size() > 1;
            m_gaps.push_back({"the grid", plane ? "--grid 64,64" : "--grid 4096", plane ? "grid: [64, 64]" : "grid: 4096"});
        }
    }

    void refuseGaps() const
    {
        if (m_gaps.empty())
            return;
        QStringList names;
        QStringList flags;
        QStringList args;
        QStringList keys;
        for (const Gap& gap : m_gaps) {
            names << gap.name;
            flags << gap.flag;
            (gap.flag.startsWith("--arg") ? args : keys) << gap.yaml;
        }
        if (!args.isEmpty())
            keys.prepend(text("args: {{{}}}", args.join(", ")));
        throw InputError(m_variant.where,
            text("cannot know {}. With your own numbers in place of these, add the flags\n    {}\nor, to its benchmark in gpuci.yml,\n    "
                 "{}",
                names.join(", "), flags.join(' '), keys.join("\n    ")));
    }

    const Loaded& m_loaded;
    const std::vector<FunctionParameter>& m_parameters;
    const Variant& m_variant;
    const KernelSpec& m_spec;
    const Payload& m_payload;
    bool m_isKernel;
    Binding m_bound;
    std::optional<Expression> m_count;
    QString m_countName;
    QStringList m_sized; ///< The buffers whose size was taken from the count.
    std::vector<Gap> m_gaps;
};

} // namespace

Binding bind(const Loaded& loaded, const Variant& variant, const Parameters& scope, const Payload& payload)
{
    return Binder(loaded, variant, scope, payload).run();
}

harness::Buffer bufferFromFile(const DataFile& file, const QString& name, Element element, const Location& where)
{
    if (!file.layout.onlyBytes.isEmpty() && element != Element::U8 && element != Element::I8)
        throw InputError(where, text("{} holds {}, but {}", name, elementName(element), file.layout.onlyBytes));
    const Element stored = element == Element::Opaque ? element : file.layout.element.value_or(element);
    if (file.layout.bytes == 0 || file.layout.bytes % sizeOf(stored) != 0)
        throw InputError(
            where, text("the file for {} has {} bytes, which is no whole number of {}", name, file.layout.bytes, elementName(stored)));
    const harness::Fill fill{
        harness::Fill::Kind::File, 0, 0, text("cache/{}/data", file.bundle.name()).toStdString(), stored, file.layout.offset};
    return {name.toStdString(), element, file.layout.bytes / sizeOf(stored), Role::In, fill};
}

QString describeLaunch(const harness::Geometry& geometry)
{
    const auto sizes = [](const std::array<quint32, 3>& axes) {
        return text("{}", fmt::join(axes.begin(), axes.begin() + (axes[2] > 1 ? 3 : axes[1] > 1 ? 2 : 1), "x"));
    };
    return text("grid {}, block {}{}{}", sizes(geometry.grid), sizes(geometry.block),
        geometry.sharedBytes > 0 ? text(", {} B shared", geometry.sharedBytes) : QString(), geometry.cooperative ? ", cooperative" : "");
}

} // namespace gpuci
