#pragma once

#include "core/project/fields.h"

#include <functional>
#include <memory>

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace gpuci {

/// A flag that has been declared, to which rules can be added.
class Flag {
public:
    explicit Flag(CLI::Option* option)
        : m_option(option)
    {
    }

    void required() const;
    void needs(Flag other) const;
    void excludes(Flag other) const;

private:
    CLI::Option* m_option;
};

/// Declares a command's flags, and the commands below it. Values are read by the project file's own rules.
class Flags {
public:
    explicit Flags(CLI::App& app)
        : m_app(&app)
    {
    }

    Flags command(const char* name, const char* help, std::function<void()> chosen) const;
    /// A command that needs one of its own after it.
    Flags group(const char* name, const char* help) const;

    Flag flag(const char* names, bool& target, const char* help) const;
    Flag list(const char* names, const char* kind, QStringList& target, const char* help) const;
    Flag option(const QString& names, const char* kind, const std::function<void(const Node&)>& store, const QString& help) const;

    template <class Target, class Convert>
    Flag value(const char* names, const char* kind, Target& target, Convert convert, const char* help) const
    {
        return option(names, kind, [&target, convert](const Node& node) { target = convert(node); }, help);
    }

    Flag text(const char* names, const char* kind, QString& target, const char* help) const
    {
        return value(names, kind, target, asText, help);
    }

    template <class Target> Flag count(const char* names, Target& target, int least, const char* help) const
    {
        return value(names, "N", target, [least](const Node& node) { return asCount(node, least); }, help);
    }

private:
    CLI::App* m_app;
};

class Parser {
public:
    enum class Parsed { Command, Answered, Refused };

    Parser(const char* name, const char* version, const char* help, const char* footer);
    Q_DISABLE_COPY_MOVE(Parser)
    ~Parser();

    Flags root() const { return Flags(*m_app); }
    QStringList commands() const;
    /// Prints the help, the version or the mistake, unless a command was chosen.
    Parsed parse(const QStringList& arguments);

private:
    std::unique_ptr<CLI::App> m_app;
};

} // namespace gpuci
