// The one file that includes CLI11, which is slow to compile.

#include "app/syntax/flags.h"

#include <CLI/CLI.hpp>

namespace gpuci {

void Flag::required() const
{
    m_option->required();
}

void Flag::needs(Flag other) const
{
    m_option->needs(other.m_option);
}

void Flag::excludes(Flag other) const
{
    m_option->excludes(other.m_option);
}

Flags Flags::command(const char* name, const char* help, std::function<void()> chosen) const
{
    return Flags(*m_app->add_subcommand(name, help)->footer("")->callback(std::move(chosen)));
}

Flags Flags::group(const char* name, const char* help) const
{
    return Flags(*m_app->add_subcommand(name, help)->footer("")->require_subcommand(1));
}

Flag Flags::flag(const char* names, bool& target, const char* help) const
{
    return Flag(m_app->add_flag(names, target, help));
}

Flag Flags::list(const char* names, const char* kind, QStringList& target, const char* help) const
{
    const auto store = [&target](const CLI::results_t& words) {
        for (const std::string& word : words)
            target << QString::fromStdString(word);
        return true;
    };
    CLI::Option* option = m_app->add_option(names, store, help)->type_name(kind)->take_all();
    return Flag(names[0] == '-' ? option : option->expected(-1)->allow_extra_args());
}

Flag Flags::option(const QString& names, const char* kind, const std::function<void(const Node&)>& store, const QString& help) const
{
    const auto read = [store, flag = names.section(',', -1)](const std::string& word) {
        store(Node{.kind = Node::Kind::Scalar, .key = flag, .value = QString::fromStdString(word)});
    };
    return Flag(m_app->add_option_function<std::string>(names.toStdString(), read, help.toStdString())->type_name(kind)->take_last());
}

Parser::Parser(const char* name, const char* version, const char* help, const char* footer)
    : m_app(std::make_unique<CLI::App>(help, name))
{
    m_app->set_version_flag("--version", std::string(name) + ' ' + version);
    m_app->require_subcommand(1)->footer(footer);
}

Parser::~Parser() = default;

QStringList Parser::commands() const
{
    QStringList names;
    for (const CLI::App* command : m_app->get_subcommands([](CLI::App*) { return true; }))
        names << QString::fromStdString(command->get_name());
    return names;
}

Parser::Parsed Parser::parse(const QStringList& arguments)
{
    std::vector<std::string> reversed;
    for (const QString& argument : arguments)
        reversed.insert(reversed.begin(), argument.toStdString());
    try {
        m_app->parse(reversed);
        return Parsed::Command;
    } catch (const CLI::ParseError& error) {
        return m_app->exit(error) == 0 ? Parsed::Answered : Parsed::Refused;
    }
}

} // namespace gpuci
